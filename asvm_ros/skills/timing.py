"""Takes as poses over time, for the skills that replay a motion."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, interpolate, lengths, noise_of, unit, without_idle_ends
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake
from asvm_ros.motion.stall import TURN_LENGTH

AS_LENGTHS = np.repeat([1.0, TURN_LENGTH], 3)
IDLE, LEAST_MOTION = 0.003, 0.02  # m, with turning counted as a length
FINE_NOISE, SHORTEST_WINDOW, LONGEST_WINDOW = 1e-4, 0.07, 0.25  # m; s for that noise; s


def coordinates(poses: Array, origin: Array) -> Array:
    """(P, 6): positions, and rotation vectors from the origin's quaternion, in which motions can be averaged.

    These run on past half a turn, with no jump.
    """
    turns = with_no_flips((Rotation.from_quat(poses[:, 3:]) * Rotation.from_quat(origin).inv()).as_quat())
    turns *= np.sign(turns[:, 3].mean() + 1e-12)
    return np.hstack([poses[:, :3], 2 * np.arctan2(lengths(turns[:, :3]), turns[:, 3])[:, None] * unit(turns[:, :3])])


def with_no_flips(quaternions: Array) -> Array:
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1.0, 1.0)
    return quaternions * np.cumprod(np.append(1.0, flips))[:, None]


def poses_of(rows: Array, origin: Array) -> Array:
    turns = Rotation.from_rotvec(rows[:, 3:]) * Rotation.from_quat(origin)
    return np.hstack([rows[:, :3], with_no_flips(turns.as_quat())])


def twists_of(poses: Array, interval: float) -> Array:
    """(P, 6) of evenly timed poses."""
    turns = Rotation.from_quat(poses[:, 3:])
    steps = np.hstack([np.diff(poses[:, :3], axis=0), (turns[1:] * turns[:-1].inv()).as_rotvec()]) / interval
    return interpolate(np.arange(len(poses)) - 0.5, np.arange(len(steps)), steps)


def window_for(times: Array, rows: Array) -> float:
    """The time over which to fit or average: longer for more noise, and five samples at least."""
    seconds = SHORTEST_WINDOW * max(noise_of(rows) / FINE_NOISE, 1.0) ** 0.25
    return max(min(seconds, LONGEST_WINDOW), 5 * float(np.median(np.diff(times))))


def steadied(times: Array, rows: Array) -> Array:
    return uniform_filter1d(rows, round(window_for(times, rows) / np.median(np.diff(times))) | 1, axis=0)


def moving_part(recording: Recording) -> slice:
    rows = steadied(recording.times, coordinates(recording.poses, recording.poses[0, 3:]) * AS_LENGTHS)
    if lengths(rows - rows[0]).max() < LEAST_MOTION:
        raise BadTake(f"{recording.source}: the hand never moves")
    return without_idle_ends(rows, IDLE)


def at(table: Array, place: float) -> Array:
    """Between two rows, by a fractional index."""
    place = min(max(place, 0.0), len(table) - 1.0)
    row = min(int(place), len(table) - 2)
    return np.array(table[row] + (place - row) * (table[row + 1] - table[row]))
