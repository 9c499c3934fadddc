"""One tick of learning from failure: go to a throw's start, throw, return, and wait to be told how it went."""

import numpy as np

from asvm_ros.arrays import minimum_jerk
from asvm_ros.errors import RobotError
from asvm_ros.motion.poses import IDENTITY, STILL, compose, turned
from asvm_ros.motion.reach_law import approach
from asvm_ros.motion.transit import go_to, tracking
from asvm_ros.motion.vectors import ZERO
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command
from asvm_ros.skills.basket import KNOTS, Basket
from asvm_ros.skills.driver import SUCCESS, TRANSIT_SPEED, Driver, Percept, is_there, moving
from asvm_ros.skills.timing import at, poses_of, twists_of

GRIP_TIME, FOLLOW_THROUGH = 0.3, 0.05  # s for the fingers to close; for them to clear the ball
BRAKING = 6.0  # m/s²
EASING = 6  # knots in which a throw starts from rest


class Lobber(Driver):
    """Its first throw follows activation; each later one, word that the last failed. The ball is back by then."""

    needs = (SUCCESS,)

    def __init__(self, skill: Basket, kinematics: Kinematics) -> None:
        if not kinematics.robot.finger_commands:
            raise RobotError("the skill basket needs a hand, and the robot file has no finger_commands")
        self.skill, self._grip = skill, skill.grip / kinematics.robot.finger_travel
        self._step, self._twist = skill.duration / (KNOTS - 1), STILL.copy()
        go_to(IDENTITY, IDENTITY, 1.0, 0.0, self._twist)  # compiles now, not in the loop
        approach(self._twist, 0, ZERO, 0.0)
        self._robot, self._slowed, self._has_ball = kinematics.robot, False, False
        self.prepare(skill.next_offset())

    @property
    def hand_state(self) -> str:
        return "holding"  # or the ball, which passes between the fingers, would be an obstacle

    @property
    def carries(self) -> bool:
        return self._has_ball

    def succeed(self, before: Driver) -> None:
        """Training sets off no throw: someone's hand may be at the fingers, with the ball."""
        if isinstance(before, Lobber):
            self._has_ball = before.carries
        else:
            super().succeed(before)
        self.state = "new"

    def release(self) -> None:
        self._has_ball = False

    def prepare(self, offset: float) -> None:
        table = self.skill.mean + offset * self.skill.deviation
        velocities = table[:-1] * minimum_jerk(np.minimum(np.arange(KNOTS) / EASING, 1.0))[:, None]
        steps = self._step * (velocities[1:] + velocities[:-1]) / 2
        rows = table[-1] - np.vstack([np.cumsum(steps[::-1], axis=0)[::-1], np.zeros(6)])
        self.path = poses_of(rows, self.skill.orientation)
        self._twists, self.offset = twists_of(self.path, self._step), offset
        self.state, self._clock, self._fits = "gripping", 0.0, not self._robot.workspace

    def activate(self) -> None:
        if self.state in ("done", "new"):
            self.prepare(self.skill.next_offset())

    def reset(self) -> None:
        self._twist = STILL.copy()
        if self.state in ("throwing", "braking"):
            self.state = "gripping" if self._has_ball else "returning"

    def hear(self, success: bool) -> None:
        if self.state in ("returning", "waiting"):
            if not self._slowed:  # or it was a rehearsal
                self.skill = self.learned = self.skill.after(self.offset, success)
            self.prepare(self.skill.next_offset())
            self.state = "done" if success else self.state

    def step(self, percept: Percept) -> Command:
        self._clock += percept.interval * (self._speed_scale if self.state == "throwing" else 1.0)
        if self.state == "new":
            return moving(STILL, "stopped: the model is new; hold, then activate, to throw")
        if self.state == "throwing":
            return self._throw(percept)
        if self.state == "braking":
            approach(self._twist, 0, ZERO, BRAKING * percept.interval)
            approach(self._twist, 3, ZERO, 4 * BRAKING * percept.interval)
            self.state = "braking" if self._twist.any() else "returning"
            return moving(self._twist, closure=0.0)
        if self.state == "gripping" and not self._fits:
            self._fits, self._clock = self._robot.may_visit(compose(percept.fixed_frame, row) for row in self.path), 0.0
            if not self._fits:  # the IK would bend it, and the trial would teach a falsehood
                return moving(STILL, "stopped: the throw would leave the workspace")
        start, speed = compose(percept.fixed_frame, self.path[0]), self._speed_scale * TRANSIT_SPEED
        settling = self.state == "gripping" and self._clock < GRIP_TIME
        there = is_there(go_to(percept.tool, percept.tool if settling else start, speed, percept.interval, self._twist))
        if self.state == "gripping":
            self._has_ball = True
            if there and not settling:
                self.state, self._clock, self._slowed = "throwing", 0.0, False
            return moving(self._twist, closure=self._grip)
        if not there:
            return moving(self._twist, closure=0.0)
        self.state, self._twist = "done" if self.state == "done" else "waiting", STILL.copy()
        return moving(STILL, "arrived" if self.state == "done" else "stopped: waiting for word on success", 0.0)

    def _throw(self, percept: Percept) -> Command:
        place, frame = self._clock / self._step, percept.fixed_frame
        self._slowed |= self._speed_scale < 1
        twist = turned(frame, self._speed_scale * at(self._twists, place))
        if place < KNOTS - 1:
            self._twist = tracking(percept.tool, compose(frame, at(self.path, place)), twist)
            return moving(self._twist, closure=self._grip)
        self._has_ball = False
        if self._clock > self.skill.duration + FOLLOW_THROUGH:
            self.state = "braking"
        return moving(self._twist, closure=0.0)
