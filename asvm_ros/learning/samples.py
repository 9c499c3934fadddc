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
    paths: Array  # (takes, points + 1, 3) m, as taught
    positions: Array  # (takes, points, 3) m
    velocities: Array  # (takes, points, 3) m/s
    attractor: Array  # (3,) m
    orientation: Array | None  # (4,)
    length: float  # m, of a usual take
    duration: float  # s, of a usual take
    weights: Array  # (takes,), with a sum of one

    @property
    def points(self) -> Array:
        return self.positions.reshape(-1, 3)


def sample_grasps(takes: list[Take], points_per_take: int = POINTS_PER_TAKE) -> list[Samples]:
    """In the order of the grasps' names."""
    names = sorted({take.grasp for take in takes})
    groups = [[take for take in takes if take.grasp == name] for name in names]
    attractors = _attractors([in_3d(np.array([take.positions[-1] for take in group])) for group in groups])
    return [_sample(*grasp, points_per_take) for grasp in zip(names, groups, attractors, strict=True)]


def _attractors(ends: list[Array]) -> list[Array]:
    """The median end. Grasps whose ends are closer than their own scatter were meant to share one point."""
    medians = np.array([np.median(own, axis=0) for own in ends])
    scatter = np.array([np.median(lengths(own - median)) for own, median in zip(ends, medians, strict=True)])
    same = lengths(medians - medians[:, None]) <= np.minimum(scatter, scatter[:, None])
    return [medians[row].mean(axis=0) for row in same]


def _sample(name: str, takes: list[Take], attractor: Array, points_per_take: int) -> Samples:
    paths, positions, velocities = zip(*(_along(take, attractor, points_per_take) for take in takes), strict=True)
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
        weights=np.array([take.weight for take in takes]) / sum(take.weight for take in takes),
    )


def _along(take: Take, attractor: Array, count: int) -> tuple[Array, Array, Array]:
    travelled = arc_length(take.positions)
    stations = np.linspace(0, travelled[-1], count + 1)
    path = interpolate(stations, travelled, in_3d(take.positions))
    # People end a little off each time. Bend the tail, gently, so that every take ends at the attractor.
    miss = attractor - path[-1]
    tail = np.clip(6 * lengths(miss), 0.2 * travelled[-1], travelled[-1])
    bent = path + miss * np.clip(1 - (travelled[-1] - stations) / tail, 0, 1)[:, None] ** 2
    longest = (take.times[-1] - take.times[0]) / count / MIN_SPEED_SHARE
    intervals = np.minimum(np.diff(np.interp(stations, travelled, take.times)), longest)
    return path, (bent[1:] + bent[:-1]) / 2, np.diff(bent, axis=0) / intervals[:, None]
