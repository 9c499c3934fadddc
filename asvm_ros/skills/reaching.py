"""Reaching, as the control loop runs it."""

from math import dist

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.motion.hand import Hand
from asvm_ros.motion.mixture import Regression
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import to_world
from asvm_ros.motion.scene import Snapshot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command, Reacher
from asvm_ros.robot.scout import Scout
from asvm_ros.skills.driver import OBJECT, UNCHANGED, Driver, Percept, Settings


class Reaching(Driver):
    def __init__(self, model: Model, kinematics: Kinematics) -> None:
        self.model, self.grasps, self.reacher = model, model.grasps, Reacher(model, kinematics)
        self.needs = (OBJECT,) if model.in_object_frame else ()
        self._scout, self._has_hand = Scout(kinematics, self.reacher), kinematics.robot.finger_commands > 0
        self._spreads = [None if part.spread is None else Regression(part.spread, 1) for part in model.parts]
        self._grasp, self.certified = -1, model.certified
        self._uses_fingers = any(part.closing is not None for part in model.parts)

    @property
    def hand_state(self) -> str:
        return self.reacher.hand.state

    @property
    def carries(self) -> bool:
        return self.reacher.hand.holds

    def step(self, percept: Percept) -> Command:
        frame, twist, solids = self._seen = self._look(percept)
        command = self.reacher.step(percept.tool, frame, percept.interval, twist, solids, percept.q)
        return command if self._uses_fingers else command._replace(closure=UNCHANGED)  # they may hold a tool

    def _look(self, percept: Percept) -> Snapshot:
        return percept.scene.at(percept.now, None if self.model.in_object_frame else percept.fixed_frame)

    def after_step(self, percept: Percept, command: Command) -> None:
        self._grasp = command.grasp
        self._scout.look_ahead(command, percept.q, self._seen)

    def variance(self, percept: Percept) -> Array | None:
        if self._grasp < 0 or (spread := self._spreads[self._grasp]) is None:
            return None
        frame = self._seen.object_pose
        left = dist(percept.tool[:3], to_world(frame, tuple(self.model.attractors[self._grasp])))
        axes = pin.XYZQUATToSE3(frame).rotation
        return np.array(axes @ spread([left], within=2.0).covariance @ axes.T)

    def configure(self, settings: Settings) -> None:
        reacher = self.reacher
        reacher.restrict(settings.grasp, settings.disabled_grasps)
        reacher.set_speed_scale(settings.speed_scale)
        reacher.closes_hand, reacher.lift = settings.close_hand and self._has_hand, settings.lift
        self._scout.reset()

    def succeed(self, before: Driver) -> None:
        if not isinstance(before, Reaching):
            super().succeed(before)
            return
        if self.model.in_object_frame and not before.model.in_object_frame:
            before.check_may_end()  # where the object sits in the hand is not known, so it would seem lost
        self.reacher.succeed(before.reacher)
        self._uses_fingers |= before.reacher.hand.closure > 0

    def reset(self) -> None:
        self.reacher.reset()
        self._scout.reset()
        self._grasp = -1

    def release(self) -> None:
        self.reacher.hand = Hand()
