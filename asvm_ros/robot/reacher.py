"""One control tick, with no ROS in it: poses in, a twist and a finger command out."""

from collections.abc import Iterable
from functools import cache
from math import inf, radians
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.errors import ModelError
from asvm_ros.motion import reach_law
from asvm_ros.motion.detour import NOWHERE, Detour
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.hand import Hand, taught_closure
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import IDENTITY, STILL, displacement
from asvm_ros.motion.reach_law import ALLOWED, MISSED_BY, SPEED_SCALE, WAYPOINT
from asvm_ros.motion.solids import NO_SOLIDS, OF_OBJECT
from asvm_ros.motion.stall import TURN_LENGTH, StallWatch, travel
from asvm_ros.robot.description import Robot

if TYPE_CHECKING:  # a Reacher with no kinematics needs no Pinocchio
    from asvm_ros.robot.kinematics import Kinematics

ARRIVED_DISTANCE, ARRIVED_ANGLE = 0.002, radians(1.0)  # arrival ends at 2.5 times these
WAY_IN = 0.08  # m of the takes' ends that give the direction of approach
MAX_SPAN = 10.0  # m; a longer take was recorded in other units
RETRY_TRAVEL = 0.1  # m that the object must move before a grasp that got the robot stuck is tried again
DOUBT_SHARE = 0.001
KEEPING_UP = 0.5  # of the motion asked: with less, a grasp is turning out of reach, and the hand lets it go
FAR = 0.7  # m from a grasp
GRIP_SPEED = 0.03  # m/s of the object, at most
ASIDE_WEIGHT = 4.0  # for the fingers, the hand is this much further from a grasp if it is beside the way in


class Command(NamedTuple):
    twist: Array  # (6,) m/s and rad/s of the tool's origin, along the world's axes
    closure: float  # of the fingers: 0 is open, 1 is shut
    grasp: int  # −1, with a zero twist, if none is allowed
    status: str  # "reaching", "arrived", or "stopped: " and why
    fingers: Array | None = None  # the position of each, in place of the closure
    torques: Array | None = None  # N·m of the arm's joints beyond their weight, in place of the twist


class Reacher:
    """Follows a model towards the best grasp. Poses are (7,): position, then a unit quaternion in ROS order."""

    def __init__(self, model: Model, kinematics: "Kinematics | None" = None) -> None:
        """Their robot gives the hand's size, the workspace and the speed scale; by default it is the simulated one."""
        check_for_robot(model, "the model")
        self.model, self._kinematics, robot = model, kinematics, kinematics.robot if kinematics else Robot()
        low, high = robot.corners
        self._settings = np.array([robot.speed_scale, robot.hand_length, robot.hand_radius, *low, *high, *NOWHERE])
        self._grasps = np.array([[*part.pose, *_way_back(part), True, 0.0] for part in model.parts], float)
        self._closings = [
            None if part.closing is None else part.closing / [[1], [robot.finger_travel]] for part in model.parts
        ]
        self.hand, self.closes_hand, self.lift = Hand(), True, 0.0  # m, by which a held object is raised
        self._grasp: int = -1
        compile_tick()
        self.reset()

    def reset(self, twist: Array = STILL) -> None:
        """Start afresh, from this twist of the tool. The hand stays as it is."""
        self._arrived, self.twist = False, twist.copy()
        self._grasp = self._grasp if self.hand.holds else -1
        self._stall = StallWatch()
        self._forget_stalls(IDENTITY)

    def succeed(self, other: "Reacher") -> None:
        """Go on from where another model's reacher is. A held object stays in the hand: nothing else may hold it."""
        self.reset(other.twist)
        self.hand, self._grasp = other.hand, -1
        if self.hand.holds:
            self._grasp = int(self._grasps[:, ALLOWED].argmax())
            self.prefer(other.model.grasps[other._grasp])
        else:
            self.hand.let_go()

    def set_speed_scale(self, scale: float) -> None:
        self._settings[SPEED_SCALE] = scale

    def restrict(self, pinned: str = "", disabled: Iterable[str] = ()) -> None:
        self._grasps[:, ALLOWED] = self.model.allowed(pinned, disabled)
        self._grasps[:, MISSED_BY] = 0.0

    def prefer(self, name: str) -> None:
        """Keep to this grasp, as if it were the last one chosen, until another is clearly better."""
        if name in self.model.grasps:
            self._grasp = self.model.grasps.index(name)

    @property
    def has_alternative(self) -> bool:
        """Whether the robot has a choice of grasps that it has not missed."""
        return bool(self._grasps[self._grasps[:, MISSED_BY] == 0, ALLOWED].sum() > 1)

    def missed_by(self, grasp: int) -> float:
        """How far from a grasp the robot got stuck, in m; zero if it did not."""
        return float(self._grasps[grasp, MISSED_BY])

    def doubt(self, grasp: int, miss: float) -> None:
        """Pass over a grasp that looks out of reach. It is still tried before one at which the robot got stuck."""
        self._grasps[grasp, MISSED_BY] = max(self.missed_by(grasp), DOUBT_SHARE * miss)

    def step(
        self,
        tool_pose: Array,
        object_pose: Array,
        interval: float,
        object_twist: Array = STILL,
        solids: Array = NO_SOLIDS,
        q: Array | None = None,
    ) -> Command:
        """`interval` is the time in s since the last step. A Scene gives the object's twist and the solids.

        With the joint positions `q`, the wrist turns the way that it has room for, and a wedged robot backs off.
        """
        if self.hand.holds:
            unwanted = not (self._grasps[self._grasp, ALLOWED] or self.hand.carries)
            if not (unwanted or (self.model.in_object_frame and self.hand.has_lost(tool_pose, object_pose, interval))):
                self.twist = self.twist.copy()
                self.hand.hold(tool_pose, self.lift, float(self._settings[SPEED_SCALE]), interval, self.twist)
                return Command(self.twist, self.hand.closure, self._grasp, "arrived")
            self.hand.let_go()
        constants, terms, nominal = self.model.field
        roll_room = (-inf, inf) if q is None or not self._kinematics else self._kinematics.roll_room(q)
        before, self.twist = self._grasp, self.twist.copy()
        self._grasp, distance, angle, aside = reach_law.reach(
            constants, terms, nominal, self._grasps, self._settings, before,
            tool_pose, object_pose, object_twist, solids, roll_room, interval, self.twist,
        )  # fmt: skip
        if self._grasp < 0:
            self.hand.follow(0.0, False, tool_pose, object_pose, interval)
            return Command(self.twist, self.hand.closure, self._grasp, "stopped: no grasp is allowed")
        slack = 2.5 if self._arrived else 1.0
        arrived = distance < slack * ARRIVED_DISTANCE and angle < slack * ARRIVED_ANGLE
        if arrived and not self._arrived:
            self._detour = Detour()
        self._arrived = arrived
        if self._detour.under_way:
            self._settings[WAYPOINT:] = self._detour.waypoint(tool_pose[:3], interval * self._settings[SPEED_SCALE])
        elif arrived or self._grasp != before:
            self._stall.restart()
        elif self._stall.judged(tool_pose, self.twist, interval):
            left = distance + TURN_LENGTH * angle
            self._note_progress(tool_pose, object_pose, solids, q, left)
            if self._stall.share < KEEPING_UP and left < FAR and object_twist.any() and self.has_alternative:
                self.doubt(self._grasp, left)
        status = "arrived" if arrived else "stopped: no grasp can be reached" if self._stall.repeated else "reaching"
        # A grip on an object in motion would tug at whoever moves it. Once begun, the grip itself stirs the object.
        gripping = arrived and (self.hand.gripping or travel(object_twist) < GRIP_SPEED)
        self._move_fingers(
            distance + ASIDE_WEIGHT * aside + TURN_LENGTH * angle, gripping, tool_pose, object_pose, interval
        )
        return Command(self.twist, self.hand.closure, self._grasp, status)

    def _move_fingers(self, left: float, gripping: bool, tool_pose: Array, object_pose: Array, interval: float) -> None:
        closing = self._closings[self._grasp] if self.closes_hand else None
        if closing is None:
            if self.hand.closure:
                self.hand.follow(0.0, False, tool_pose, object_pose, interval)
        else:
            wanted = float(closing[1, 0]) if gripping else taught_closure(closing, left)
            self.hand.follow(wanted, gripping, tool_pose, object_pose, interval)

    def _note_progress(self, tool_pose: Array, object_pose: Array, solids: Array, q: Array | None, left: float) -> None:
        if travel(displacement(self._stuck_at, object_pose)) > RETRY_TRAVEL:
            self._forget_stalls(object_pose)
        misses = self._grasps[:, MISSED_BY]
        misses[misses > left + FAR] = 0.0  # what stopped the robot so far out was not the grasp
        if not self._stall.stalls:
            return
        wedged = misses.any() or left > FAR
        if wedged and self._back_off(tool_pose, object_pose, solids, q):
            misses[:] = 0.0
            self._stall.restart()
        else:  # the miss only grows, so the robot tries each grasp a few times at most
            misses[self._grasp] = max(misses[self._grasp], left)

    def _back_off(self, tool_pose: Array, object_pose: Array, solids: Array, q: Array | None) -> bool:
        if q is None or not (self._kinematics and self._kinematics.robot.base_joints):
            return False
        mount = self._kinematics.pose(q, self._kinematics.robot.mount_frame)
        return self._detour.begin(tool_pose[:3], mount[:3], object_pose[:3], solids[solids[:, OF_OBJECT] == 0, :3])

    def _forget_stalls(self, object_pose: Array) -> None:
        self._grasps[:, MISSED_BY], self._stuck_at = 0.0, object_pose.copy()
        self._detour, self._settings[WAYPOINT:] = Detour(), NOWHERE


@cache
def compile_tick() -> None:
    """So that nothing compiles inside the control loop, even when the first model comes later."""
    table, stack = np.zeros((0, 0)), np.zeros((0, 0, 0))
    reach_law.reach(
        table, stack, stack, table, STILL, -1, IDENTITY, IDENTITY, STILL, NO_SOLIDS, (0.0, 0.0), 0.0, np.zeros(6)
    )
    hand = Hand()
    taught_closure(np.eye(2), 1.0)
    hand.follow(1.0, True, IDENTITY, IDENTITY, 1.0)
    hand.has_lost(IDENTITY, IDENTITY, 0.0)
    hand.hold(IDENTITY, 0.0, 1.0, 0.0, np.zeros(6))
    stall = StallWatch()
    while not stall.judged(IDENTITY, np.ones(6), 1.0):
        pass


def _way_back(grasp: Grasp) -> Array:
    """The mean direction from each take's end to where it was a little before."""
    offsets = grasp.takes[:, ::-1] - grasp.takes[:, -1:]
    distances = lengths(offsets)
    earlier = (distances >= np.minimum(WAY_IN, distances.max(axis=1, keepdims=True))).argmax(axis=1)
    return unit(unit(offsets[np.arange(len(offsets)), earlier]).sum(axis=0))


def check_for_robot(model: Model, name: str) -> None:
    if model.dimension != 3:
        raise ModelError(f"{name}: is a 2-D model, and the robot needs takes with x, y and z")
    if (span := max(np.ptp(part.takes, axis=1).max() for part in model.parts)) > MAX_SPAN:
        raise ModelError(f"{name}: a take spans {span:.0f} m; positions must be in metres")
