"""The control loop in simulated time, without ROS. The controller sees only what its topics would give it."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.hand import Hand
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import STILL, advanced
from asvm_ros.motion.reacher import Command, Reacher
from asvm_ros.motion.scene import Scene
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics, along_base
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.scout import Scout
from asvm_ros.sim import pitcher
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.world import World


class Camera(NamedTuple):
    ticks: int = 10  # between two frames
    delay: int = 0  # ticks
    noise: float = 0.0  # m per axis
    angle_noise: float = 0.0  # rad per axis


class _Frame(NamedTuple):
    tick: int
    object_pose: Array
    obstacles: dict[str, Shape]


class Simulation:
    def __init__(self, model: Model) -> None:
        self.model, self.robot = model, Robot()
        self.world = World(self.robot, with_pitcher=model.in_object_frame)
        self.kinematics = Kinematics(self.robot)
        self.reacher, self.ik = Reacher(model, self.kinematics), InverseKinematics(self.kinematics)
        self._scout = Scout(self.kinematics)
        self._scout.serve(self.reacher)
        self.after_tick: Callable[[Command], None] = lambda command: None
        self.reset()

    def reset(
        self, q: Array | None = None, object_pose: Array = pitcher.START, camera: Camera | None = None, seed: int = 0
    ) -> None:
        self.world.reset(q, object_pose)
        self.reacher.hand, self.reacher.closes_hand = Hand(), False  # a scenario that grasps says so
        self.fingers_by_clock: Iterator[float] | None = None  # for a baseline, in place of the controller's
        self.reacher.reset()
        self.reacher.restrict()
        self.ik.reset()
        self._scout.reset()
        self.command = Command(STILL, 0.0, -1, "")
        self._camera, self._rng, self._frames = camera or Camera(), np.random.default_rng(seed), deque[_Frame]()
        self.scene, self._ticks = Scene(), 0
        for index, shape in enumerate(pitcher.shapes() if self.world.with_pitcher else []):
            self.scene.see_object_part(index, shape, 0.0)
        self._mount = self.kinematics.pose(self.world.q, self.robot.mount_frame)

    @property
    def model_frame(self) -> Array:
        """Where the model's frame truly is, for scoring."""
        return self.world.object_pose if self.world.with_pitcher else self._mount

    def tick(self) -> None:
        world = self.world
        if world.with_pitcher:
            self._perceive()
        if self.scene.object.seen or not world.with_pitcher:
            frame, twist, solids = seen = self.scene.at(
                self._ticks * TIMESTEP, None if world.with_pitcher else self._mount
            )
            self.command = self.reacher.step(self.kinematics.pose(world.q), frame, TIMESTEP, twist, solids, world.q)
            if self.command.grasp < 0:
                velocities = self.ik.brake(TIMESTEP)
            else:
                velocities = self.ik.step(world.q, self.command.twist, TIMESTEP, solids, self.reacher.hand.holds)
            world.command_base(*along_base(velocities, world.q[2]))
            world.command_arm(velocities[3:])
            self._scout.look_ahead(self.command, world.q, seen)
            if not self.fingers_by_clock:
                world.command_fingers(self.command.closure * self.robot.finger_travel)
        if self.fingers_by_clock and (closure := next(self.fingers_by_clock, None)) is not None:
            world.command_fingers(closure * self.robot.finger_travel)
        world.step()
        self._ticks += 1
        self.after_tick(self.command)

    def _perceive(self) -> None:
        camera = self._camera
        if self._ticks % camera.ticks == 0:
            obstacles = {
                name: shape._replace(pose=self._noisy(shape.pose)) for name, shape in self.world.obstacles.items()
            }
            self._frames.append(_Frame(self._ticks, self._noisy(self.world.object_pose), obstacles))
        if self._frames and self._frames[0].tick + camera.delay <= self._ticks:
            frame = self._frames.popleft()
            self.scene.object.update(frame.object_pose, frame.tick * TIMESTEP)
            for name, shape in frame.obstacles.items():
                self.scene.see_obstacle(name, shape, frame.tick * TIMESTEP)

    def _noisy(self, pose: Array) -> Array:
        return advanced(pose, self._rng.normal(0.0, [self._camera.noise] * 3 + [self._camera.angle_noise] * 3), 1.0)

    def random_posture(
        self, rng: np.random.Generator, base: Array = STILL[:3], object_pose: Array = pitcher.START
    ) -> Array:
        """Uniform over the arm's whole range, less the postures in which something touches."""
        while True:
            q = rng.uniform(self.kinematics.lower, self.kinematics.upper)
            q[:3] = base
            self.world.reset(q, object_pose)
            if not self.world.in_contact:
                return q
