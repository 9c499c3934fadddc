"""The control loop in simulated time, without ROS. The controller sees only what its topics would give it."""

from collections.abc import Callable, Iterator

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.hand import Hand
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import STILL
from asvm_ros.motion.reacher import Command, Reacher
from asvm_ros.motion.scene import Scene
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.scout import Scout
from asvm_ros.sim import things
from asvm_ros.sim.camera import Camera, Feed
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.world import World


class Simulation:
    def __init__(self, model: Model) -> None:
        self.model, self.robot = model, Robot()
        self.world = World(self.robot, things.PITCHER if model.in_object_frame else None)
        self.kinematics = Kinematics(self.robot)
        self.reacher, self.ik = Reacher(model, self.kinematics), InverseKinematics(self.kinematics)
        self._scout = Scout(self.kinematics)
        self._scout.serve(self.reacher)
        self.after_tick: Callable[[Command], None] = lambda command: None
        self.reset()

    def reset(
        self, q: Array | None = None, object_pose: Array = things.START, camera: Camera | None = None, seed: int = 0
    ) -> None:
        self.world.reset(q, object_pose)
        self.reacher.hand, self.reacher.closes_hand = Hand(), False  # a scenario that grasps says so
        self.fingers_by_clock: Iterator[float] | None = None  # for a baseline, in place of the controller's
        self.reacher.reset()
        self.reacher.restrict()
        self.ik.reset()
        self._scout.reset()
        self.command = Command(STILL, 0.0, -1, "")
        self._feed = Feed[tuple[dict[str, Shape], Array]](camera or Camera(), seed)
        self.scene, self._ticks = Scene(), 0
        for index, shape in enumerate(things.PITCHER.shapes if self.world.thing else []):
            self.scene.see_object_part(index, shape, 0.0)
        self._mount = self.kinematics.pose(self.world.q, self.robot.mount_frame)

    @property
    def model_frame(self) -> Array:
        """Where the model's frame truly is, for scoring."""
        return self.world.object_pose if self.world.thing else self._mount

    @property
    def hand_state(self) -> str:
        return self.reacher.hand.state

    def shapes(self) -> list[Shape]:
        """As the controller sees them."""
        self.scene.at(self._ticks * TIMESTEP)
        return self.scene.shapes()

    def tick(self) -> None:
        world = self.world
        if world.thing:
            self._perceive()
        if self.scene.object.seen or not world.thing:
            frame, twist, solids = seen = self.scene.at(self._ticks * TIMESTEP, None if world.thing else self._mount)
            self.command = self.reacher.step(self.kinematics.pose(world.q), frame, TIMESTEP, twist, solids, world.q)
            if self.command.grasp < 0:
                velocities = self.ik.brake(TIMESTEP)
            else:
                velocities = self.ik.step(world.q, self.command.twist, TIMESTEP, solids, self.reacher.hand.holds)
            world.command(velocities)
            self._scout.look_ahead(self.command, world.q, seen)
            if not self.fingers_by_clock:
                world.command_fingers(self.command.closure * self.robot.finger_travel)
        if self.fingers_by_clock and (closure := next(self.fingers_by_clock, None)) is not None:
            world.command_fingers(closure * self.robot.finger_travel)
        world.step()
        self._ticks += 1
        self.after_tick(self.command)

    def _perceive(self) -> None:
        if frame := self._feed.frame(self._ticks, self._capture):
            tick, (obstacles, object_pose) = frame
            self.scene.object.update(object_pose, tick * TIMESTEP)
            for name, shape in obstacles.items():
                self.scene.see_obstacle(name, shape, tick * TIMESTEP)

    def _capture(self) -> tuple[dict[str, Shape], Array]:
        noisy = self._feed.noisy
        obstacles = {name: shape._replace(pose=noisy(shape.pose)) for name, shape in self.world.obstacles.items()}
        return obstacles, noisy(self.world.object_pose)

    def random_posture(
        self, rng: np.random.Generator, base: Array = STILL[:3], object_pose: Array = things.START
    ) -> Array:
        """Uniform over the arm's whole range, less the postures in which something touches."""
        while True:
            q = rng.uniform(self.kinematics.lower, self.kinematics.upper)
            q[:3] = base
            self.world.reset(q, object_pose)
            if not self.world.in_contact:
                return q
