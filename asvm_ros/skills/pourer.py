"""One tick of a motion with a taught stiffness: go to its start, weigh the hand's load, and follow it on springs."""

from math import dist, log

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array, lengths
from asvm_ros.errors import RobotError
from asvm_ros.motion.poses import IDENTITY, STILL, compose
from asvm_ros.motion.transit import go_to
from asvm_ros.robot.impedance import Impedance
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command
from asvm_ros.skills.driver import (
    BEFORE_THE_RUN,
    TRANSIT_SPEED,
    UNCHANGED,
    VELOCITIES,
    Driver,
    Percept,
    is_there,
    moving,
)
from asvm_ros.skills.pour import KNOTS, STIFF, Pour
from asvm_ros.skills.timing import at, twists_of

WEIGHING_TIME, MAX_LOAD = 0.6, 30.0  # s, N: the hand's load would stretch a soft spring by centimetres
LEAST_LOAD = 0.5  # N
LEAD = 0.3  # s by which the stiffness is looked up ahead, since it takes time to change
HELD_BACK = 0.12  # m from the reference, which then waits
MAX_SPEED, MAX_TURN_RATE, EASING = 0.6, 1.5, 0.3  # m/s and rad/s of the reference; s in which its pace changes


class Pourer(Driver):
    needs = (VELOCITIES,)

    def __init__(self, skill: Pour, kinematics: Kinematics) -> None:
        if not kinematics.robot.takes_torques:
            raise RobotError("the skill pour commands torques, which only the simulated robot takes")
        self._path, self.impedance = skill.path, Impedance(kinematics)
        self._step = skill.duration / (KNOTS - 1)
        twists = twists_of(skill.path, self._step)
        self._motion = np.stack([twists, np.gradient(twists, self._step, axis=0)], axis=1).reshape(KNOTS, 4, 3)
        self._fastest = 1 / max(lengths(twists / np.repeat([MAX_SPEED, MAX_TURN_RATE], 3)).max(), 1.0)
        self.log_stiffnesses, self._place = skill.log_stiffnesses(), 0.0
        self._load = 0.0  # N
        self._twist: Array = STILL.copy()
        self.reset()
        go_to(IDENTITY, IDENTITY, 1.0, 0.0, self._twist)  # compiles now, not in the loop

    @property
    def carries(self) -> bool:
        return self._load > LEAST_LOAD

    def release(self) -> None:
        self._load = 0.0

    def succeed(self, before: Driver) -> None:
        """Training must not set a finished run off again: the teacher's hands may still be on the arm."""
        if isinstance(before, Pourer):
            self._place, self._load, self._twist = before._place, before._load, before._twist.copy()
        else:
            super().succeed(before)

    def reset(self) -> None:
        """It goes on from the same stage: back at the start, a tilted pitcher would be swung across the table."""
        self.stage, self._twist, self._pace = None, STILL.copy(), 0.0
        self._on_springs_for = -1.0

    def activate(self) -> None:
        if self._place >= KNOTS - 1:
            self._place = 0.0

    def step(self, percept: Percept) -> Command:
        self.reference = compose(percept.fixed_frame, at(self._path, self._place))
        if self._on_springs_for < 0:
            self.stage = BEFORE_THE_RUN
            speed = self._speed_scale * TRANSIT_SPEED
            if not is_there(go_to(percept.tool, self.reference, speed, percept.interval, self._twist)):
                return moving(self._twist)
            self.impedance.begin(percept.q, log(STIFF) * np.eye(3))
            self._axes, self._on_springs_for = pin.XYZQUATToSE3(percept.fixed_frame).rotation, 0.0
        weighing = self._on_springs_for < WEIGHING_TIME
        self._on_springs_for += percept.interval
        twist, acceleration = (STILL, STILL) if weighing else self._advance(percept)
        torques = self.impedance.torques(
            percept.q, percept.velocities, percept.tool, self.reference, twist, acceleration
        )
        if weighing and self._on_springs_for >= WEIGHING_TIME:
            self.impedance.load[2] = self._load = min(max(float(self.impedance.spring[2]), 0.0), MAX_LOAD)
        return Command(STILL, UNCHANGED, -1, "arrived" if self._place >= KNOTS - 1 else "reaching", torques=torques)

    def _advance(self, percept: Percept) -> tuple[Array, Array]:
        """Returns the reference's twist and acceleration."""
        free = dist(percept.tool[:3], self.reference[:3]) < HELD_BACK and self._place < KNOTS - 1
        change = (free * self._speed_scale * self._fastest - self._pace) / EASING
        self._pace += change * percept.interval
        self._place = min(self._place + self._pace * percept.interval / self._step, KNOTS - 1.0)
        self.stage, axes = self._place / (KNOTS - 1), self._axes
        ahead = at(self.log_stiffnesses, self._place + self._pace * LEAD / self._step)
        self.impedance.tend_to(axes @ ahead @ axes.T, percept.interval)
        twist, acceleration = (at(self._motion, self._place) @ axes.T).reshape(2, 6) * (self.stage < 1.0)
        return self._pace * twist, self._pace**2 * acceleration + change * twist
