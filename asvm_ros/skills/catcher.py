"""One tick of catching, with no ROS in it: the object's poses and the joints in, a twist and a finger command out."""

from math import dist, inf

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.errors import ModelError
from asvm_ros.motion.hand import DOUBT_TIME
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import IDENTITY, STILL, displacement, to_local, to_world
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command
from asvm_ros.skills import catch_law
from asvm_ros.skills.catch_law import ALLOWED, POSITION, SPEED, VELOCITY
from asvm_ros.skills.driver import OBJECT, Driver, Percept, Settings
from asvm_ros.skills.flight import LOST_AFTER, Ballistics, Flight, Lookout
from asvm_ros.skills.flight_law import VELOCITY as FLIGHT_VELOCITY

SURE_AFTER, FLYING = 0.02, 0.25  # s of poses; m/s
FIRST_TIMES, NEXT_TIMES = np.arange(0.1, 1.2, 0.04), np.arange(-2, 3) * 0.01  # s from now; from the last plan's time
COMMITTED = 0.15  # s before the meeting, from which its grasp stays
FINGERS_LATE, SQUEEZE = 0.005, 0.25  # s after the meeting, when they touch; of their travel, past the taught grip
FOLLOW_THROUGH = 0.01  # s after the meeting, when the arm brakes
DEEPER = 0.03  # m by which the object is let further into the hand than in the takes
IN_HAND = 0.2  # m from the grip to one of the object's grasp points
RETURN_GAIN, RETURN_SHARE = 4.0, 0.4  # 1/s; of the speed limits


class Catcher(Driver):
    """The arm waits where it is at the first step, and returns there when its hand is empty again."""

    needs = (OBJECT,)

    def __init__(self, model: Model, ballistics: Ballistics, kinematics: Kinematics) -> None:
        check_for_catching(model)
        robot, self.grasps = kinematics.robot, model.grasps
        self.model, self._kinematics, self._lookout = model, kinematics, Lookout(ballistics)
        self._base, self._grip = len(robot.base_joints), robot.grip
        self._grasps = np.array([[*to_world(part.pose, self._grip), True] for part in model.parts])
        self._grips = [float(part.closing[1, 0]) for part in model.parts if part.closing is not None]
        robot.check_grip(max(self._grips))
        long_axis = np.linalg.eigh(ballistics.inverse_inertia)[1][:, -1]
        self._body = np.array([*ballistics.centre_of_mass, *long_axis, self._grip[2] - DEEPER])
        limits = kinematics.lower, kinematics.upper, kinematics.speed_limits, robot.accelerations
        self._joints = np.array([*limits, *np.zeros((2, len(robot.joints)))])[:, self._base :].copy()
        self._ready: Array | None = None
        self._goal, self._seen, self.closure = IDENTITY.copy(), IDENTITY, 0.0
        self._missed_for = 0.0
        self._compile()
        self.reset()

    @property
    def hand_state(self) -> str:
        return "catching"

    @property
    def carries(self) -> bool:
        return self.closure > 0

    def release(self) -> None:
        self.closure = self._missed_for = 0.0
        self.reset()

    def reset(self) -> None:
        """Give up the flight. The hand stays as it is."""
        self._meeting, self._planned_for, self._joints[VELOCITY] = -inf if self.closure else inf, -inf, 0.0
        self.grasp: int = self.grasp if self.closure else -1

    def activate(self) -> None:
        """Take the posture of the next step as the one to return to."""
        self._ready = None

    def configure(self, settings: Settings) -> None:
        self._grasps[:, ALLOWED] = self.model.allowed(settings.grasp, settings.disabled_grasps)
        self._joints[SPEED] = settings.speed_scale * self._kinematics.speed_limits[self._base :]

    def see(self, pose: Array, time: float) -> None:
        self._seen = pose
        if not self.closure:
            self._lookout.see(time, pose)

    def step(self, percept: Percept) -> Command:
        q, tool, now = percept.q, percept.tool, percept.now
        self._joints[POSITION] = q[self._base :]
        self._ready = self._joints[POSITION].copy() if self._ready is None else self._ready
        if self.closure and now > self._meeting and self._is_empty(tool, percept.interval):
            self.release()
        if self.closure and now > self._meeting + FOLLOW_THROUGH:
            return Command(STILL, self.closure, self.grasp, "arrived")
        jacobian, rates = catch_law.linearise(self._kinematics.joint_twists(q), tool, self._joints)
        if not self.closure:
            self._plan(self._lookout.flight, rates, tool, now)
        if self.grasp < 0:
            most = RETURN_SHARE * self._joints[SPEED]
            back = np.clip(RETURN_GAIN * (self._ready - self._joints[POSITION]), -most, most)
            looking = abs(now - self._planned_for) < LOST_AFTER  # for a meeting, which the next pose may bring
            return Command(back @ jacobian, 0.0, -1, "reaching" if looking else "stopped: nothing is in flight")
        robot, grip = self._kinematics.robot, self._grips[self.grasp]
        # Any part of the object may come between the fingers first, so they must leave room for the widest until then.
        if now > self._meeting - min(self._grips) / robot.finger_speed + FINGERS_LATE:
            self.closure = min(grip / robot.finger_travel + SQUEEZE, 1.0)
        change = displacement(tool, self._goal)
        twist = catch_law.hurry(jacobian, rates, self._joints, change, self._meeting - now, percept.interval)
        return Command(twist, self.closure, self.grasp, "reaching")

    def _is_empty(self, tool: Array, interval: float) -> bool:
        grip = to_local(self._seen, to_world(tool, self._grip))
        in_hand = any(dist(grip, point) < IN_HAND for point in self._grasps[:, :3].tolist())
        self._missed_for = 0.0 if in_hand else self._missed_for + interval
        return self._missed_for > DOUBT_TIME

    def _plan(self, flight: Flight | None, rates: Array, tool: Array, now: float) -> None:
        """Once for each new pose."""
        if flight is None or flight.time - flight.start < SURE_AFTER or abs(now - flight.time) > LOST_AFTER:
            self.reset()
        elif flight.time != self._planned_for and dist(flight.path[FLIGHT_VELOCITY:][:3], STILL[:3]) > FLYING:
            self._planned_for, grasps = flight.time, self._grasps
            times = now + FIRST_TIMES if self.grasp < 0 else self._meeting + NEXT_TIMES
            if self._meeting - now < COMMITTED:
                grasps = grasps.copy()
                grasps[:, ALLOWED] = np.arange(len(grasps)) == self.grasp
            constants, terms, _ = self.model.field
            row, self.grasp = catch_law.choose_meeting(
                constants, terms, grasps, self._body, self._joints, rates, tool,
                flight.forecast(times), times - now, self.grasp, self._goal,
            )  # fmt: skip
            self._meeting = float(times[row]) if row >= 0 else inf

    def _compile(self) -> None:
        """Now, not in the loop."""
        flight, q = Flight(self._lookout.ballistics, 0.0, IDENTITY), np.zeros(self._base + self._joints.shape[1])
        flight.see(2 * SURE_AFTER, IDENTITY - 0.1 * np.eye(7)[2])
        self.reset()
        jacobian, rates = catch_law.linearise(self._kinematics.joint_twists(q), IDENTITY, self._joints)
        self._plan(flight, rates, IDENTITY, flight.time)
        catch_law.hurry(jacobian, rates, self._joints, displacement(IDENTITY, IDENTITY), 1.0, 0.0)
        self._is_empty(IDENTITY, 0.0)


def check_for_catching(model: Model, path: str = "") -> None:
    if not model.in_object_frame or any(part.closing is None or part.orientation is None for part in model.parts):
        needs = "to catch, the model needs takes that hold the object, the hand's orientation and the fingers"
        raise ModelError(f"{path}: {needs}" if path else needs)
