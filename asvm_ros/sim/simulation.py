"""The control loop in simulated time, without ROS. The controller sees only what its topics would give it."""

from collections.abc import Callable

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.motion.reacher import Command, Reacher
from asvm_ros.motion.tracking import ObjectTracker
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics, along_base
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.sim import pitcher
from asvm_ros.sim.world import TIMESTEP, World

CAMERA_TICKS = 10  # between two poses of the object


class Simulation:
    def __init__(self, model: Model) -> None:
        self.model, self.robot = model, Robot()
        self.world = World(self.robot, with_pitcher=model.in_object_frame)
        self.kinematics = Kinematics(self.robot)
        self.reacher, self.ik = Reacher(model), InverseKinematics(self.kinematics)
        self.after_tick: Callable[[Command], None] = lambda command: None
        self.reset()

    def reset(self, q: Array | None = None, object_pose: Array = pitcher.START) -> None:
        self.world.reset(q, object_pose)
        self.reacher.reset()
        self.ik.reset()
        self._tracker, self._ticks = ObjectTracker(), 0
        self._mount = self.kinematics.pose(self.world.q, self.robot.mount_frame)

    @property
    def model_frame(self) -> Array:
        """Where the model's frame truly is, for scoring."""
        return self.world.object_pose if self.model.in_object_frame else self._mount

    def tick(self) -> Command:
        world, now = self.world, self._ticks * TIMESTEP
        frame = self._mount
        if self.model.in_object_frame:
            if self._ticks % CAMERA_TICKS == 0:
                self._tracker.update(world.object_pose, now)
            frame = self._tracker.pose_at(now)
        command = self.reacher.step(self.kinematics.pose(world.q), frame, self._tracker.twist)
        velocities = self.ik.step(world.q, command.twist, TIMESTEP)
        world.command_base(*along_base(velocities, world.q[2]))
        world.command_arm(velocities[3:])
        world.step()
        self._ticks += 1
        self.after_tick(command)
        return command

    def random_posture(self, rng: np.random.Generator, object_pose: Array = pitcher.START) -> Array:
        """Uniform over the arm's whole range, less the postures in which something touches."""
        while True:
            q = rng.uniform(self.kinematics.lower, self.kinematics.upper)
            q[:3] = 0.0
            self.world.reset(q, object_pose)
            if not self.world.in_contact:
                return q
