"""A body's pose and velocity now, from poses that come slowly, late and with noise."""

from math import exp, inf

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import IDENTITY, advanced, displacement
from asvm_ros.motion.vectors import minus, norm, plus, scaled, store, vector_at

SMOOTHING = 0.06  # s, the time constant of a critically damped α-β filter
RESTING, FOLLOWING = 2.0, 0.2  # s, those of the mean pose while the body rests and while it moves
NOISE_MEMORY = 1.0  # s
JUMP_DISTANCE, JUMP_ANGLE = 0.1, 0.5  # m, rad: a pose this far from the prediction is a new place, not a motion
LOST_AFTER = 1.0  # s
# Slices of the filter's state.
FAST, FAST_TWIST, MEAN, LAST, LAST_STEP, NOISE, AGE, STATE_SIZE = 0, 7, 13, 20, 27, 33, 35, 37


class Tracker:
    """A quick filter follows a moving body. One that only seems to move, by noise, rests at its mean pose."""

    def __init__(self) -> None:
        self.estimate = np.zeros(13)  # pose and twist
        self.time = -inf  # s, at which the last pose was measured
        self._state = np.zeros(STATE_SIZE)
        _update(self._state, IDENTITY, inf, self.estimate)  # compiles now, not in the loop

    @property
    def seen(self) -> bool:
        return self.time > -inf

    def update(self, pose: Array, time: float) -> None:
        """A pose that is out of order is dropped, unless the clock itself went back."""
        if time > self.time + 1e-4 or time < self.time - LOST_AFTER:
            _update(self._state, pose, abs(time - self.time), self.estimate)
            self.time = time


@compiled
def _put(target: Array, start: int, values: Array) -> None:
    for index in range(len(values)):
        target[start + index] = values[index]


@compiled
def _update(state: Array, measured: Array, interval: float, estimate: Array) -> None:
    fast, twist, mean = state[FAST:FAST_TWIST], state[FAST_TWIST:MEAN], state[MEAN:LAST]
    predicted = advanced(fast, twist, min(interval, LOST_AFTER))
    surprise = displacement(predicted, measured)
    if (
        interval > LOST_AFTER
        or norm(vector_at(surprise, 0)) > JUMP_DISTANCE
        or norm(vector_at(surprise, 3)) > JUMP_ANGLE
    ):
        state[:NOISE], state[AGE:], estimate[:] = 0.0, 0.0, 0.0
        for start in (FAST, MEAN, LAST):
            _put(state, start, measured)
        _put(estimate, 0, measured)
        return
    memory = exp(-interval / SMOOTHING)
    for axis in range(6):
        twist[axis] += (1 - memory) ** 2 / interval * surprise[axis]
    _put(state, FAST, advanced(predicted, surprise, 1 - memory * memory))

    step, bend, away = displacement(state[LAST:LAST_STEP], measured), state[LAST_STEP:NOISE], displacement(mean, fast)
    ahead, catch_up = np.empty(6), np.empty(6)
    for part in range(2):  # moving, then turning
        start, age = 3 * part, state[AGE + part] + interval
        # Smooth motion has next to no second difference; that of noise is √6 times the noise.
        noise = norm(minus(vector_at(step, start), vector_at(bend, start))) / 2.45
        state[NOISE + part] += (noise - state[NOISE + part]) * min(interval / min(age, NOISE_MEMORY), 1.0)
        moving = min(max(norm(vector_at(away, start)) / (state[NOISE + part] + 1e-6) - 1.8, 0.0), 1.0)
        # After a motion the mean starts afresh, so that it soon stands where the body came to rest.
        state[AGE + part] = min(age, RESTING - moving * (RESTING - FOLLOWING))
        store(ahead, start, scaled(moving, vector_at(away, start)))
        store(catch_up, start, scaled(min(interval / state[AGE + part], 1.0), vector_at(away, start)))
        # The filter's twist lags; its corrections to the pose are the rest of the motion.
        velocity = plus(vector_at(twist, start), (1 - memory * memory) / interval, vector_at(surprise, start))
        store(estimate, 7 + start, scaled(moving, velocity))
    _put(estimate, 0, advanced(mean, ahead, 1.0))
    _put(state, MEAN, advanced(mean, catch_up, 1.0))
    _put(state, LAST, measured)
    _put(state, LAST_STEP, step)
