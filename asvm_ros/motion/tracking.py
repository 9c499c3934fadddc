"""The object's pose and velocity now, from poses that come slowly, late and with noise."""

from math import exp, inf

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import IDENTITY, advanced, displacement
from asvm_ros.motion.vectors import norm, vector_at

SMOOTHING = 0.06  # s, the time constant of a critically damped α-β filter
JUMP_DISTANCE, JUMP_ANGLE = 0.1, 0.5  # m, rad: a pose this far from the prediction is a new place, not a motion
MAX_EXTRAPOLATION, LOST_AFTER = 0.1, 1.0  # s


class ObjectTracker:
    def __init__(self) -> None:
        self.twist = np.zeros(6)
        self.time = -inf  # s, at which the last pose was measured
        self._pose = _corrected(IDENTITY, self.twist, IDENTITY, inf)  # compiles now, not in the loop
        self.pose_at(0.0)

    @property
    def seen(self) -> bool:
        return self.time > -inf

    def update(self, pose: Array, time: float) -> None:
        """A pose that is out of order is dropped, unless the clock itself went back."""
        if time > self.time or time < self.time - LOST_AFTER:
            self._pose, self.time = _corrected(self._pose, self.twist, pose, abs(time - self.time)), time

    def pose_at(self, time: float) -> Array:
        return advanced(self._pose, self.twist, min(time - self.time, MAX_EXTRAPOLATION))


@compiled
def _corrected(estimate: Array, twist: Array, measured: Array, interval: float) -> Array:
    """The new estimate; the twist is updated in place."""
    predicted = advanced(estimate, twist, min(interval, LOST_AFTER))
    surprise = displacement(predicted, measured)
    if interval > LOST_AFTER or norm(vector_at(surprise, 0)) > JUMP_DISTANCE or norm(vector_at(surprise, 3)) > JUMP_ANGLE:
        twist[:] = 0.0
        return measured.copy()
    memory = exp(-interval / SMOOTHING)
    for axis in range(6):
        twist[axis] += (1 - memory) ** 2 / interval * surprise[axis]
    return advanced(predicted, surprise, 1 - memory * memory)
