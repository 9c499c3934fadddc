"""The scenario `catch`. The controller sees only the camera's poses and the joints; MuJoCo's contacts judge it."""

from functools import partial
from math import dist, inf
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import to_local, to_world
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.lifting import HOLD_TIME
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.things import PITCHER, THINGS, Thing
from asvm_ros.sim.throws import distribution, draw_throw, setting_for
from asvm_ros.skills.ballistics import learn_ballistics
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.skills.catcher import Catcher
from asvm_ros.skills.driver import Settings
from asvm_ros.skills.flight import Ballistics
from asvm_ros.teachers.example import example_flights, example_model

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
        path = pitcher_model if pitcher_model and thing is PITCHER else example_model(thing.name)
        kits.append(Kit(thing, load_for_robot(path, ""), learn_ballistics(example_flights(thing.name))))
    return kits


def catch(loop: Loop, kit: Kit, rng: Generator, single_grasp: bool = False) -> Catch:
    """The baseline has the one grasp whose region the hand starts in."""
    world, throw, model = loop.world, draw_throw(rng), kit.model
    loop.driver = Catcher(model, kit.ballistics, loop.kinematics)
    loop.reset(None, throw.pose, seed=int(rng.integers(2**32)))
    if single_grasp:
        loop.driver.configure(Settings(model.grasps[model.select(to_local(throw.pose, tuple(world.tool_pose[:3])))]))
    points = [to_world(pose, loop.robot.grip) for pose in kit.thing.true_grasps.values()]
    start, nearest, grasps, held_since = to_world(world.tool_pose, loop.robot.grip), (inf, 0.0), [-1], 0
    for tick in range(LAST_TICK):
        if tick == RELEASE:
            world.let_object_go(throw.twist)
        loop.tick()
        grasps += [loop.command.grasp] * (loop.command.grasp not in (-1, grasps[-1]))
        if loop.command.closure > 0 and tick - held_since < 100:
            grip = to_world(world.tool_pose, loop.robot.grip)
            nearest = min(nearest, *((dist(grip, to_world(world.object_pose, p)), dist(grip, start)) for p in points))
        held_since = held_since if world.object_is_held else tick
        if (tick - held_since) * TIMESTEP >= HOLD_TIME or world.object_pose[2] < FALLEN:
            break
    held = (tick - held_since) * TIMESTEP >= HOLD_TIME
    return Catch(f"{kit.thing.name}, {throw.kind}", held, nearest[0] < MET, nearest[1], max(len(grasps) - 2, 0))


def run_catches(kits: list[Kit], seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Catch]:
    loops, catches = [Loop(setting_for(kit.thing), watch, kit.model) for kit in kits], []
    for number in numbers:
        rng = np.random.default_rng([seed, number])
        index = rng.integers(len(kits))
        catches.append(catch(loops[index], kits[index], rng, bool(baseline)))
    return catches


def _summarise(catches: list[Catch], baseline: list[Catch]) -> dict[str, Any]:
    travels = [each.travel for each in catches if each.held] or [0.0]
    return success_rates(catches, baseline) | {
        "held_rate": round(float(np.mean([each.held for each in catches])), 4),
        "met_within_2_cm": round(float(np.mean([each.met for each in catches])), 4),
        "changed_grasp": round(float(np.mean([each.changes > 0 for each in catches])), 4),
        "median_travel_m": round(float(np.median(travels)), 3),
    }


def scenario(name: str, model: str | None) -> Scenario:
    return Scenario(partial(run_catches, example_kits(model)), _summarise)
