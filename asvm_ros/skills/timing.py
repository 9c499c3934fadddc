"""Takes as poses over time, for the skills that replay a motion."""

import numpy as np
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, interpolate, lengths
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake
from asvm_ros.motion.stall import TURN_LENGTH

IDLE, LEAST_MOTION = 0.003, 0.02  # m, with turning counted as a length


def coordinates(poses: Array, origin: Array) -> Array:
    """(P, 6): positions, and rotation vectors from the origin's quaternion, in which motions can be averaged."""
    return np.hstack([poses[:, :3], (Rotation.from_quat(poses[:, 3:]) * Rotation.from_quat(origin).inv()).as_rotvec()])


def poses_of(rows: Array, origin: Array) -> Array:
    return np.hstack([rows[:, :3], (Rotation.from_rotvec(rows[:, 3:]) * Rotation.from_quat(origin)).as_quat()])


def twists_of(poses: Array, interval: float) -> Array:
    """(P, 6) of evenly timed poses."""
    turns = Rotation.from_quat(poses[:, 3:])
    steps = np.hstack([np.diff(poses[:, :3], axis=0), (turns[1:] * turns[:-1].inv()).as_rotvec()]) / interval
    return interpolate(np.arange(len(poses)) - 0.5, np.arange(len(steps)), steps)


def without_idle_ends(recording: Recording) -> Recording:
    def away(end: int) -> Array:
        rows = coordinates(recording.poses, recording.poses[end, 3:])
        return lengths((rows - rows[end]) * np.repeat([1.0, TURN_LENGTH], 3))

    from_start, from_end = away(0), away(-1)
    if from_start.max() < LEAST_MOTION:
        raise BadTake(f"{recording.source}: the hand never moves")
    first, last = np.argmax(from_start > IDLE), np.flatnonzero(from_end > IDLE)[-1]
    moving = recording.only(slice(max(first - 1, 0), last + 2))
    return moving._replace(times=moving.times - moving.times[0])


def at(table: Array, place: float) -> Array:
    """Between two rows, by a fractional index."""
    place = min(max(place, 0.0), len(table) - 1.0)
    row = min(int(place), len(table) - 2)
    return np.array(table[row] + (place - row) * (table[row + 1] - table[row]))
