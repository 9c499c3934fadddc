"""Array types and the few operations on paths that several parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def lengths(vectors: Array) -> Array:
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors: Array) -> Array:
    """Scale to length one; a zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


def angle_between(first: Array, second: Array) -> Array:
    """In rad, between unit quaternions of either sign."""
    return 2 * np.arccos(np.clip(np.abs((first * second).sum(axis=-1)), 0, 1))


def signed_like(one: Array, quaternions: Array) -> Array:
    """The same rotations, on that one's side of the sphere, so that they can be averaged."""
    return quaternions * np.where(quaternions @ one < 0, -1.0, 1.0)[:, None]


def arc_length(path: Array) -> Array:
    """Distance travelled up to each point."""
    return np.concatenate([[0.0], np.cumsum(lengths(np.diff(path, axis=0)))])


def noise_of(positions: Array) -> float:
    """Sensor noise in m, from third differences, in which smooth motion all but vanishes."""
    return float(np.median(lengths(np.diff(positions, 3, axis=0)))) / 3 if len(positions) > 50 else 0.0


def without_idle_ends(rows: Array, idle: float) -> slice:
    """From the last sample before the rows first stray this far from the start, to the like at the end."""
    first = np.argmax(lengths(rows - rows[0]) > idle)
    after_last = len(rows) - np.argmax(lengths(rows[::-1] - rows[-1]) > idle)
    return slice(max(int(first) - 1, 0), min(int(after_last) + 1, len(rows)))


def interpolate(at: Array, knots: Array, rows: Array) -> Array:
    return np.column_stack([np.interp(at, knots, column) for column in rows.T])


def evenly_spaced(path: Array, count: int) -> Array:
    travelled = arc_length(path)
    return interpolate(np.linspace(0, travelled[-1], count), travelled, path)


def minimum_jerk(phase: Array) -> Array:
    """The share of a motion from rest to rest that is done at each share of its time."""
    return phase**3 * (10 - 15 * phase + 6 * phase**2)


def in_3d(points: Array) -> Array:
    """Planar data lies at z = 0, so that compiled code has one case."""
    return np.concatenate([points, np.zeros((*points.shape[:-1], 3 - points.shape[-1]))], axis=-1)
