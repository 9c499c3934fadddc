"""One control tick, with no ROS in it: poses in, a twist and a finger command out."""

from collections.abc import Iterable
from functools import cache
from math import inf, radians
from os import PathLike
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.errors import ModelError
from asvm_ros.motion import reach_law
from asvm_ros.motion.grasp import Grasp
from asvm_ros.motion.model import Model, load
from asvm_ros.motion.poses import IDENTITY, displacement
from asvm_ros.motion.reach_law import ALLOWED, MISSED_BY, SPEED_SCALE
from asvm_ros.motion.solids import NO_SOLIDS
from asvm_ros.motion.stall import TURN_LENGTH, StallWatch, travel

ARRIVED_DISTANCE, ARRIVED_ANGLE = 0.002, radians(1.0)  # arrival ends at 2.5 times these
WAY_IN = 0.08  # m of the takes' ends that give the direction of approach
MAX_SPAN = 10.0  # m; a longer take was recorded in other units
RETRY_TRAVEL = 0.1  # m that the object must move before a grasp that got the robot stuck is tried again
STILL = np.zeros(6)
OPEN = 0.0


class Command(NamedTuple):
    twist: Array  # (6,) m/s and rad/s of the tool's origin, along the world's axes
    closure: float  # of the fingers: 0 is open, 1 is shut
    grasp: int  # −1, with a zero twist, if none is allowed
    status: str  # "reaching", "arrived", or "stopped: " and why


class Reacher:
    """Follows a model towards the best grasp. Poses are (7,): position, then a unit quaternion in ROS order."""

    def __init__(
        self,
        model: Model,
        speed_scale: float = 1.0,
        hand_length: float = 0.17,
        hand_radius: float = 0.08,
        workspace: tuple[Iterable[float], Iterable[float]] | None = None,
    ) -> None:
        if model.dimension != 3:
            raise ModelError("the model is 2-D, and the robot needs takes with x, y and z")
        self.model = model
        low, high = workspace or ([-inf] * 3, [inf] * 3)
        self._settings = np.array([speed_scale, hand_length, hand_radius, *low, *high], float)
        self._grasps = np.array([[*part.pose, *_way_back(part), True, 0.0] for part in model.parts], float)
        compile_tick()
        self.reset()

    def reset(self, twist: Array = STILL) -> None:
        """Start afresh, from this twist of the tool."""
        self._arrived, self._grasp, self.twist = False, -1, twist.copy()
        self._grasps[:, MISSED_BY], self._stuck_at, self._stall = 0.0, IDENTITY, StallWatch()

    def set_speed_scale(self, scale: float) -> None:
        self._settings[SPEED_SCALE] = scale

    def restrict(self, pinned: str = "", disabled: Iterable[str] = ()) -> None:
        """Use only the pinned grasp, if one is named, and none of the disabled ones."""
        names, disabled = self.model.grasps, set(disabled)
        if unknown := sorted((disabled | {pinned}) - {"", *names}):
            raise ModelError(f"no grasp {unknown[0]!r}; the model has {', '.join(names)}")
        self._grasps[:, ALLOWED] = [name not in disabled and pinned in ("", name) for name in names]
        self._grasps[:, MISSED_BY] = 0.0

    def step(
        self,
        tool_pose: Array,
        object_pose: Array,
        interval: float,
        object_twist: Array = STILL,
        solids: Array = NO_SOLIDS,
        roll_room: tuple[float, float] = (-inf, inf),
    ) -> Command:
        """`interval` is the time in s since the last step. A Scene gives the object's twist and the solids.

        `roll_room` is how far, in rad, the wrist can turn each way about the tool's z axis.
        """
        constants, terms, nominal = self.model.field
        before, self.twist = self._grasp, self.twist.copy()
        self._grasp, distance, angle = reach_law.reach(
            constants, terms, nominal, self._grasps, self._settings, before,
            tool_pose, object_pose, object_twist, solids, roll_room, interval, self.twist,
        )  # fmt: skip
        if self._grasp < 0:
            return Command(self.twist, OPEN, self._grasp, "stopped: no grasp is allowed")
        slack = 2.5 if self._arrived else 1.0
        self._arrived = distance < slack * ARRIVED_DISTANCE and angle < slack * ARRIVED_ANGLE
        if self._arrived or self._grasp != before:
            self._stall.restart()
        elif self._stall.judged(tool_pose, self.twist, interval):
            self._note_progress(object_pose, distance + TURN_LENGTH * angle)
        status = (
            "arrived" if self._arrived else "stopped: no grasp can be reached" if self._stall.repeated else "reaching"
        )
        return Command(self.twist, OPEN, self._grasp, status)

    def _note_progress(self, object_pose: Array, left: float) -> None:
        if travel(displacement(self._stuck_at, object_pose)) > RETRY_TRAVEL:
            self._grasps[:, MISSED_BY], self._stuck_at = 0.0, object_pose.copy()
        if self._stall.stalls:  # the miss only grows, so the robot tries each grasp a few times at most
            self._grasps[self._grasp, MISSED_BY] = max(self._grasps[self._grasp, MISSED_BY], left)


@cache
def compile_tick() -> None:
    """So that nothing compiles inside the control loop, even when the first model comes later."""
    table, stack = np.zeros((0, 0)), np.zeros((0, 0, 0))
    reach_law.reach(
        table, stack, stack, table, STILL, -1, IDENTITY, IDENTITY, STILL, NO_SOLIDS, (0.0, 0.0), 0.0, np.zeros(6)
    )
    stall = StallWatch()
    while not stall.judged(IDENTITY, np.ones(6), 1.0):
        pass


def _way_back(grasp: Grasp) -> Array:
    """The mean direction from each take's end to where it was a little before."""
    offsets = grasp.takes[:, ::-1] - grasp.takes[:, -1:]
    distances = lengths(offsets)
    earlier = (distances >= np.minimum(WAY_IN, distances.max(axis=1, keepdims=True))).argmax(axis=1)
    return unit(unit(offsets[np.arange(len(offsets)), earlier]).sum(axis=0))


def load_for_robot(path: str | PathLike[str]) -> Model:
    model = load(path)
    if model.dimension != 3:
        raise ModelError(f"{path}: is a 2-D model, and the robot needs takes with x, y and z")
    if (span := max(np.ptp(part.takes, axis=1).max() for part in model.parts)) > MAX_SPAN:
        raise ModelError(f"{path}: a take spans {span:.0f} m; positions must be in metres")
    return model
