"""Where a flying object will be, from the poses seen so far."""

from collections import deque
from dataclasses import dataclass
from math import dist

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import IDENTITY, quaternion_at, rotated, to_world
from asvm_ros.motion.vectors import minus, store, vector_at
from asvm_ros.skills.flight_law import AIR, PATH_STATE, TUMBLE_STATE, VELOCITY, fly, follow_path, follow_tumble, turn

UNKNOWN_SPEED, UNKNOWN_SPIN = 10.0, 10.0  # m/s, rad/s
AT_REST, TOUCHED = 5.5, 40.0  # deviations of the noise; surprise
LOOK_BACK, LOST_AFTER = 7, 0.3  # poses; s
MAX_STEP = 0.01  # s
FORECAST_VELOCITY, FORECAST_COLUMNS = 7, 10  # a row of a forecast is a pose, then the velocity of the centre of mass


@dataclass(frozen=True, eq=False)
class Ballistics:
    """What recorded flights say of one object."""

    air: Array  # (3 KNOTS,) 1/m: the mean coefficients of drag, side force and lift
    air_covariance: Array  # (3 KNOTS, 3 KNOTS) between flights
    duration: float  # s from the first knot to the last
    centre_of_mass: Array  # (3,) m in the object's frame
    inverse_inertia: Array  # (3, 3) in the object's frame, for an inertia whose eigenvalues have a mean of 1
    noise: float  # m per axis, of the tracker
    angle_noise: float  # rad per axis


class Flight:
    """One flight, from its release. Poses are (7,), or (3,) where the tracker gives no orientation."""

    def __init__(self, ballistics: Ballistics, time: float, pose: Array) -> None:
        self.ballistics, self.start, self.time = ballistics, time, time
        pose = _whole(pose)
        self.path = np.concatenate([to_world(pose, tuple(ballistics.centre_of_mass)), np.zeros(3), ballistics.air])
        self.tumble = np.append(pose, np.zeros(TUMBLE_STATE - len(pose)))
        self._path_covariance = np.zeros((PATH_STATE, PATH_STATE))
        self._path_covariance[:AIR, :AIR] = np.diag(np.repeat([ballistics.noise, UNKNOWN_SPEED], 3) ** 2)
        self._path_covariance[AIR:, AIR:] = ballistics.air_covariance
        self._tumble_covariance = np.diag(np.repeat([ballistics.angle_noise, UNKNOWN_SPIN], 3) ** 2)

    def see(self, time: float, pose: Array) -> float:
        """Returns the surprise: about 6 in free flight, and far more once something has touched the object."""
        known, pose, interval = self.ballistics, _whole(pose), time - self.time
        phase, self.time = (self.time + interval / 2 - self.start) / known.duration, time
        surprise = follow_tumble(
            self.tumble, self._tumble_covariance, known.inverse_inertia, interval, pose, known.angle_noise
        )
        centre = to_world(pose, vector_at(known.centre_of_mass, 0))
        return surprise + follow_path(self.path, self._path_covariance, phase, interval, centre, known.noise)

    def forecast(self, times: Array) -> Array:
        """(T, 10) for rising times from the last pose's on: the pose, then the velocity of the centre of mass."""
        known = self.ballistics
        since_start = np.asarray(times, float) - self.start
        arguments = known.centre_of_mass, known.inverse_inertia, known.duration, self.time - self.start, since_start
        return _forecast(self.path.copy(), self.tumble.copy(), *arguments)


class Lookout:
    """Finds flights in a stream of poses: one starts when the object leaves its rest, and again when it is touched."""

    def __init__(self, ballistics: Ballistics) -> None:
        self.ballistics = ballistics
        self.flight: Flight | None = None
        self._recent, self._rest = deque[tuple[float, Array]](maxlen=LOOK_BACK), np.full(3, np.inf)

    def see(self, time: float, pose: Array) -> None:
        if self._recent and 0 <= self._recent[-1][0] - time < LOST_AFTER:
            return
        self._recent.append((time, pose))
        if dist(pose[:3], self._rest) < AT_REST * self.ballistics.noise:
            self.flight = None
            return
        # A fall has begun before it shows, so the last few poses may belong to it.
        for seen in [self._recent[-1]] if self.flight else self._recent:
            if not (self.flight and 0 < seen[0] - self.flight.time < LOST_AFTER and self.flight.see(*seen) < TOUCHED):
                self.flight, self._rest = Flight(self.ballistics, *seen), seen[1][:3]


def _whole(pose: Array) -> Array:
    return pose if len(pose) == 7 else np.append(pose, IDENTITY[3:])


@compiled
def _forecast(
    path: Array, tumble: Array, centre: Array, inverse_inertia: Array, duration: float, now: float, times: Array
) -> Array:
    out = np.empty((len(times), FORECAST_COLUMNS))
    for index, time in enumerate(times):
        steps = int(abs(time - now) / MAX_STEP - 1e-6) + 1
        interval = (time - now) / steps
        for _ in range(steps):
            fly(path, (now + interval / 2) / duration, interval)
            turn(tumble, inverse_inertia, interval)
            now += interval
        store(out[index], 0, minus(vector_at(path, 0), rotated(quaternion_at(tumble, 3), vector_at(centre, 0))))
        for entry in range(3, 7):
            out[index, entry] = tumble[entry]
        store(out[index], FORECAST_VELOCITY, vector_at(path, VELOCITY))
    return out
