"""The scenario `catch`. The controller sees only the camera's poses and the joints; MuJoCo's contacts judge it."""

from collections.abc import Callable
from functools import partial
from math import dist, inf
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import compose, to_local, to_world
from asvm_ros.motion.reacher import Command, load_for_robot
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.sim.batches import success_rates
from asvm_ros.sim.camera import FAST_CAMERA, Feed
from asvm_ros.sim.example import example_flights, example_model
from asvm_ros.sim.lifting import HOLD_TIME
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.things import PITCHER, THINGS, Thing
from asvm_ros.sim.throws import READY, Throw, distribution, draw_throw
from asvm_ros.sim.world import World
from asvm_ros.skills.ballistics import learn_ballistics
from asvm_ros.skills.catcher import Catcher
from asvm_ros.skills.flight import Ballistics

RELEASE, LAST_TICK = 200, 3500  # ticks
FALLEN = 0.5  # m above the floor
MET, TRAVEL = 0.02, 0.2  # m


class Catch(NamedTuple):
    kind: str
    held: bool
    met: bool  # the hand's grip came within MET of a true grasp point
    travel: float  # m, of the hand's grip up to then
    changes: int  # of grasp

    @property
    def succeeded(self) -> bool:
        return self.held and self.travel >= TRAVEL


class Kit(NamedTuple):
    """An object, and what was learned of it."""

    thing: Thing
    model: Model
    ballistics: Ballistics


def example_kits(pitcher_model: str | None = None) -> list[Kit]:
    """Learned from synthetic takes and flights."""
    kits = []
    for thing in map(THINGS.__getitem__, distribution()["objects"]):
        path = pitcher_model if pitcher_model and thing is PITCHER else example_model(thing)
        kits.append(Kit(thing, load_for_robot(path), learn_ballistics(example_flights(thing))))
    return kits


class Catching:
    hand_state = "catching"

    def __init__(self, thing: Thing, model: Model, ballistics: Ballistics) -> None:
        self.robot, self.thing, self.model, self._ballistics = Robot(), thing, model, ballistics
        self.world, self._kinematics = World(self.robot, thing, with_table=False), Kinematics(self.robot)
        self._ik, self._grip = InverseKinematics(self._kinematics), tuple(self._kinematics.offset("grip")[:3])
        self._points = [to_world(pose, self._grip) for pose in thing.true_grasps.values()]
        self.after_tick: Callable[[Command], None] = lambda command: None

    @property
    def model_frame(self) -> Array:
        return self.world.object_pose

    def shapes(self) -> list[Shape]:
        return [shape._replace(pose=compose(self.model_frame, shape.pose)) for shape in self.thing.shapes]

    def run(self, rng: Generator, single_grasp: bool = False) -> Catch:
        """The baseline has the one grasp whose region the hand starts in."""
        world, throw = self.world, draw_throw(rng)
        world.reset(READY, throw.pose)
        self._ik.reset()
        catcher, feed = (
            Catcher(self.model, self._ballistics, self._kinematics),
            Feed[Array](FAST_CAMERA, int(rng.integers(2**32))),
        )
        if single_grasp:
            first = self.model.select(to_local(throw.pose, tuple(world.tool_pose[:3])))
            catcher.restrict(np.arange(len(self.model.grasps)) == first, 1.0)
        start, nearest, grasps, held_since = to_world(world.tool_pose, self._grip), (inf, 0.0), [-1], 0
        for tick in range(LAST_TICK):
            command = self._tick(tick, throw, catcher, feed)
            grasps += [command.grasp] * (command.grasp not in (-1, grasps[-1]))
            if command.closure and tick - held_since < 100:
                grip = to_world(world.tool_pose, self._grip)
                nearest = min(
                    nearest, *((dist(grip, to_world(world.object_pose, p)), dist(grip, start)) for p in self._points)
                )
            held_since = held_since if world.object_is_held else tick
            if (tick - held_since) * TIMESTEP >= HOLD_TIME or world.object_pose[2] < FALLEN:
                break
        held = (tick - held_since) * TIMESTEP >= HOLD_TIME
        return Catch(f"{self.thing.name}, {throw.kind}", held, nearest[0] < MET, nearest[1], max(len(grasps) - 2, 0))

    def _tick(self, tick: int, throw: Throw, catcher: Catcher, feed: Feed[Array]) -> Command:
        world = self.world
        if tick == RELEASE:
            world.let_object_go(throw.twist)
        if frame := feed.frame(tick, lambda: feed.noisy(world.object_pose)):
            catcher.see(frame[1], frame[0] * TIMESTEP)
        command = catcher.step(world.q, self._kinematics.pose(world.q), tick * TIMESTEP, TIMESTEP)
        world.command(
            self._ik.step(world.q, command.twist, TIMESTEP) if command.twist.any() else self._ik.brake(TIMESTEP)
        )
        world.command_fingers(command.closure * self.robot.finger_travel)
        world.step()
        self.after_tick(command)
        return command


def run_catches(
    kits: list[Kit],
    seed: int,
    baseline: bool,
    numbers: range,
    after_tick: Callable[[Catching, Command], None] | None = None,
) -> list[Catch]:
    stages, catches = [Catching(*kit) for kit in kits], []
    if after_tick:
        for stage in stages:
            stage.after_tick = partial(after_tick, stage)
    for number in numbers:
        rng = np.random.default_rng([seed, number])
        catches.append(stages[rng.integers(len(stages))].run(rng, baseline))
    return catches


def summarise(catches: list[Catch], baseline: list[Catch]) -> dict[str, Any]:
    travels = [catch.travel for catch in catches if catch.held] or [0.0]
    return success_rates(catches, baseline) | {
        "held_rate": round(float(np.mean([catch.held for catch in catches])), 4),
        "met_within_2_cm": round(float(np.mean([catch.met for catch in catches])), 4),
        "changed_grasp": round(float(np.mean([catch.changes > 0 for catch in catches])), 4),
        "median_travel_m": round(float(np.median(travels)), 3),
    }
