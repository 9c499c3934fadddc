"""Noticing that the robot does not do what it is asked: it is at a limit, out of reach, or against something."""

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import displacement
from asvm_ros.motion.vectors import norm, vector_at

TURN_LENGTH = 0.15  # m per rad
# A stall: over at least this time and this commanded travel, the tool makes less than this share of it.
WINDOW, MIN_TRAVEL, MIN_SHARE = 0.3, 0.015, 0.2
GRACE = 0.3  # s after a start or a change of grasp, for the drives to get going


class StallWatch:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.stalls, self.share, self._elapsed = 0, 1.0, -GRACE
        self._start: Array | None = None

    @property
    def repeated(self) -> bool:
        """A second stall in a row on the way to one grasp: there was no better one to change to."""
        return self.stalls > 1

    def judged(self, tool_pose: Array, twist: Array, interval: float) -> bool:
        """Whether a window ended with this tick; `share` of its motion was made, and `stalls` came in a row."""
        self._elapsed += interval
        if self._start is None:
            if self._elapsed >= 0.0:
                self._start, self._asked, self._elapsed = tool_pose.copy(), np.zeros(6), 0.0
            return False
        asked = _accumulate(self._asked, twist, interval)
        if self._elapsed < WINDOW or asked < MIN_TRAVEL:
            return False
        self.share = travel(displacement(self._start, tool_pose)) / asked
        self.stalls = self.stalls + 1 if self.share < MIN_SHARE else 0
        self._start = None
        return True


@compiled
def travel(motion: Array) -> float:
    """One length for a motion and its turn."""
    return norm(vector_at(motion, 0)) + TURN_LENGTH * norm(vector_at(motion, 3))


@compiled
def _accumulate(asked: Array, twist: Array, interval: float) -> float:
    for axis in range(6):
        asked[axis] += interval * twist[axis]
    return travel(asked)
