"""One grasp's takes, as the learner sees them: ending at one attractor, and evenly spaced along the path."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, arc_length, in_3d, interpolate, lengths
from asvm_ros.demos.take import Take

POINTS_PER_TAKE = 64
MIN_SPEED_SHARE = 0.25  # of the mean speed: a start from rest, or a pause, must not stop the robot


class Samples(NamedTuple):
    name: str
    paths: Array  # (takes, POINTS_PER_TAKE + 1, 3) m, as taught
    positions: Array  # (takes, POINTS_PER_TAKE, 3) m
    velocities: Array  # (takes, POINTS_PER_TAKE, 3) m/s
    attractor: Array  # (3,) m
    orientation: Array | None  # (4,)
    length: float  # m, of a usual take
    duration: float  # s, of a usual take

    @property
    def points(self) -> Array:
        return self.positions.reshape(-1, 3)


def sample(name: str, takes: list[Take]) -> Samples:
    attractor = np.median([in_3d(take.positions[-1]) for take in takes], axis=0)
    paths, positions, velocities = zip(*(_along(take, attractor) for take in takes), strict=True)
    known = [take.orientation for take in takes if take.orientation is not None]
    return Samples(
        name,
        np.array(paths),
        np.array(positions),
        np.array(velocities),
        attractor,
        Rotation.from_quat(known).mean().as_quat() if known else None,
        length=float(np.median([arc_length(path)[-1] for path in paths])),
        duration=float(np.median([take.times[-1] - take.times[0] for take in takes])),
    )


def _along(take: Take, attractor: Array) -> tuple[Array, Array, Array]:
    travelled = arc_length(take.positions)
    stations = np.linspace(0, travelled[-1], POINTS_PER_TAKE + 1)
    path = interpolate(stations, travelled, in_3d(take.positions))
    # People end a little off each time. Bend the tail, gently, so that every take ends at the attractor.
    miss = attractor - path[-1]
    tail = np.clip(6 * lengths(miss), 0.2 * travelled[-1], travelled[-1])
    bent = path + miss * np.clip(1 - (travelled[-1] - stations) / tail, 0, 1)[:, None] ** 2
    longest = (take.times[-1] - take.times[0]) / POINTS_PER_TAKE / MIN_SPEED_SHARE
    intervals = np.minimum(np.diff(np.interp(stations, travelled, take.times)), longest)
    return path, (bent[1:] + bent[:-1]) / 2, np.diff(bent, axis=0) / intervals[:, None]
