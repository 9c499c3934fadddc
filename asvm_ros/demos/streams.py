"""Poses over time, and the pose of one frame in another along a chain of them."""

from array import array
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from asvm_ros.arrays import Array, interpolate, lengths, signed_like
from asvm_ros.demos.clocks import common_times
from asvm_ros.demos.glitches import dropouts, spikes
from asvm_ros.errors import DemoError

RECEIVED, STAMP, POSITION, QUATERNION, COLUMNS = 0, 1, 2, 5, 9
MIN_SAMPLES_OF_NOISE = 10
MAX_GAP = 0.25  # s between two samples of a channel


class Stream:
    """The poses of one topic, or of one frame of TF. A quaternion of zeros is an unknown orientation."""

    def __init__(self, name: str) -> None:
        self.name, self.values = name, array("d")  # rows of COLUMNS
        self.others = array("d")  # rows of a table's further columns
        self.frames: set[str] = set()
        self.children: set[str] = set()

    @cached_property
    def table(self) -> Array:
        table = np.frombuffer(self.values).reshape(-1, COLUMNS)
        table[~np.isfinite(table[:, QUATERNION:]).all(axis=1), QUATERNION:] = 0.0
        table[dropouts(table[:, POSITION:QUATERNION]), POSITION:QUATERNION] = np.nan
        return table

    @cached_property
    def placed(self) -> Array:
        """Which samples can serve as a frame."""
        placed = np.isfinite(self.table).all(axis=1) & (lengths(self.table[:, QUATERNION:]) > 0.5)
        if placed.sum() >= MIN_SAMPLES_OF_NOISE:
            poses = self.table[placed, POSITION:]
            turns = Rotation.from_quat(poses[:, 3:]).as_matrix().reshape(-1, 9)  # these have no sign to flip
            placed[placed] = ~(spikes(poses[:, :3]) | spikes(turns))
        return placed

    def with_poses(self, poses: Array, frame: str) -> "Stream":
        """At the same times."""
        stream = Stream(self.name)
        stream.values.frombytes(np.hstack([self.table[:, :POSITION], poses]).tobytes())
        stream.frames.add(frame)
        return stream

    @cached_property
    def resting_pose(self) -> Array | None:
        """The median pose, if the body strays from it no more than by its own noise, which would shake every take."""
        poses = self.table[self.placed, POSITION:]
        if not len(poses):
            return None
        poses[:, 3:] = signed_like(poses[0, 3:], poses[:, 3:])
        middle = np.median(poses, axis=0)
        for part in (slice(0, 3), slice(3, 7)):
            enough = len(poses) >= MIN_SAMPLES_OF_NOISE
            noise = np.median(lengths(np.diff(poses[:, part], axis=0))) if enough else 0.0
            if np.quantile(lengths(poses[:, part] - middle[part]), 0.98) > 2 * noise + 1e-6:
                return None
        return middle

    def frame(self, source: str) -> str:
        """The one frame that the poses are in; empty if they name none."""
        for names, verb in ((self.frames - {""}, "mix frames"), (self.children, "are of several frames")):
            if len(names) > 1:
                raise DemoError(f"{source}: the poses of {self.name} {verb}: {', '.join(sorted(names))}")
        return max(self.frames, default="")


class Link(NamedTuple):
    stream: Stream
    inverted: bool = False


def chained(source: str, links: Sequence[Link], hand: Stream) -> tuple[Array, Array, list[str]]:
    """The product of the links and the hand's pose at each of the hand's times, and notes on the clocks."""
    for stream, _ in links:
        if not stream.placed.any():
            raise DemoError(f"{source}: no pose of {stream.name} is finite and has a unit quaternion")
    moving = [hand, *(stream for stream, _ in links if stream.resting_pose is None)]
    clocks, notes = common_times([(stream.table[:, RECEIVED], stream.table[:, STAMP]) for stream in moving])
    times, poses = clocks[0], hand.table[:, POSITION:].copy()
    turned = lengths(poses[:, 3:]) > 0.5
    for stream, inverted in reversed(links):
        if stream.resting_pose is None:
            place, turn = _at(source, stream, clocks[moving.index(stream)], np.nan_to_num(times))
        else:
            place, turn = stream.resting_pose[:3], Rotation.from_quat(np.tile(stream.resting_pose[3:], (len(times), 1)))
        turn = turn.inv() if inverted else turn
        poses[:, :3] = turn.apply(poses[:, :3] - place) if inverted else turn.apply(poses[:, :3]) + place
        if turned.any():
            poses[turned, 3:] = (turn[turned] * Rotation.from_quat(poses[turned, 3:])).as_quat()
    return times, poses, notes


def beside(hand: Stream, received: Array, stamps: Array, values: Array) -> Array:
    """Another topic's values (S, K) at each of the hand's samples; NaN where it was silent."""
    (times, own), _ = common_times([(hand.table[:, RECEIVED], hand.table[:, STAMP]), (received, stamps)])
    known = np.isfinite(own) & np.isfinite(values).all(axis=1)
    knots, first = np.unique(own[known], return_index=True)
    if len(knots) < 2:
        return np.full((len(times), values.shape[1]), np.nan)
    gaps = np.diff(knots, prepend=-np.inf, append=np.inf)[np.searchsorted(knots, times, "right")]
    return np.where(gaps[:, None] > MAX_GAP, np.nan, interpolate(times, knots, values[known][first]))


def _at(source: str, stream: Stream, own_times: Array, times: Array) -> tuple[Array, Rotation]:
    usable = stream.placed & np.isfinite(own_times)
    knots, first = np.unique(own_times[usable], return_index=True)
    if len(knots) < 2:
        raise DemoError(f"{source}: {stream.name} moves, and all its poses have one time")
    poses = stream.table[usable][first, POSITION:]
    turns = Slerp(knots, Rotation.from_quat(poses[:, 3:]))(np.clip(times, knots[0], knots[-1]))
    return interpolate(times, knots, poses[:, :3]), turns
