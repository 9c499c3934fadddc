"""A throw, learned from takes that all failed (Grollman and Billard, 2011).

A throw is the takes' mean plus an offset, in deviations, along the way in which they differ most.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from asvm_ros.arrays import Array, interpolate, lengths, minimum_jerk, unit
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion.archive import ArrayShape
from asvm_ros.motion.mixture import Regression
from asvm_ros.robot.ik_law import MAX_GOAL, TURN_LENGTH
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.skills.driver import Driver
from asvm_ros.skills.skill import Skill, TooFewTakes, each_usable, for_display
from asvm_ros.skills.timing import AS_LENGTHS, coordinates, moving_part, steadied, window_for

MIN_TAKES, KNOTS, COMPONENT_TIME = 2, 60, 0.07  # s
LONGEST, SLOWEST = 1.5, 0.2  # s before the release that count; m/s at it
TREMOR = 0.01  # m or m/s: a smaller difference between the takes is no disagreement
SEARCHED = 3.0  # deviations to each side
MAX_SPEED = MAX_GOAL - 0.05  # m/s: the IK would slow a faster throw
BROAD, HOLE = 6.0, 0.35  # deviations: the widths of a donut's two Gaussians


class _Throw(NamedTuple):
    times: Array  # s, zero at the release
    poses: Array
    release: Array  # the pose then
    grip: float


@dataclass(frozen=True, eq=False)
class Basket(Skill):
    name = "basket"
    shapes: ClassVar[dict[str, ArrayShape]] = {
        "orientation": (4,),
        "duration": (),
        "grip": (),
        "mean": (KNOTS + 1, 6),
        "deviation": (KNOTS + 1, 6),
        "trials": (None, 2),
    }

    orientation: Array  # from which the hand's turns are counted
    duration: float  # s from the start to the release
    grip: float  # the fingers' position on the ball
    mean: Array  # the velocities up to the release, then the place of it
    deviation: Array  # the same, for an offset of one
    trials: Array  # the offset of each, the takes first, and whether it succeeded

    def __post_init__(self) -> None:
        if self.duration <= 0 or self.grip <= 0:
            raise ValueError("its duration or its grip is not positive")

    @classmethod
    def learn(cls, recordings: list[Recording], left_out: list[BadTake]) -> Self:
        throws = each_usable(recordings, left_out, _throw)
        if len(throws) < MIN_TAKES:
            raise TooFewTakes(f"holds {len(throws)} throws; at least {MIN_TAKES} that differ are needed")
        orientation, duration = throws[0].release[3:], min(max(-throw.times[0] for throw in throws), LONGEST)
        tables = np.array([_table(throw, orientation, duration) for throw in throws])
        mean = tables.mean(axis=0)
        # The ball's flight depends on the release alone, so that decides in which way the takes differ.
        offsets = np.linalg.svd(((tables - mean)[:, -2:] * AS_LENGTHS).reshape(len(throws), -1))[0][:, 0]
        offsets *= np.sign(offsets[-1] - offsets[0] + 1e-12) / offsets.std()
        deviation = np.tensordot(offsets, tables - mean, 1) / len(throws)
        for part in (slice(0, 3), slice(3, 6)):
            sizes = lengths((deviation * AS_LENGTHS)[:, part])[:, None]
            deviation[:, part] *= 1 - np.exp(-((sizes / TREMOR) ** 4))
        if lengths(deviation[-2:] * AS_LENGTHS).max() < TREMOR:
            raise TooFewTakes("the throws are all alike at the release, so they show nothing to explore")
        grip, trials = float(np.median([throw.grip for throw in throws])), np.column_stack([offsets, 0 * offsets])
        skill = cls(for_display([t.poses for t in throws]), orientation, duration, grip, mean, deviation, trials)
        if not len(skill.candidates):
            raise TooFewTakes(f"no throw like these is between {SLOWEST} m/s and the robot's {MAX_SPEED}")
        return skill

    def driver(self, kinematics: Kinematics) -> Driver:
        from asvm_ros.skills.lobber import Lobber

        return Lobber(self, kinematics)

    @property
    def candidates(self) -> Array:
        """The offsets that are searched, less those that would be too fast, or would let go too slowly."""
        offsets = np.linspace(-SEARCHED, SEARCHED, 241)
        twists = self.mean[:-1] + offsets[:, None, None] * self.deviation[:-1]
        speeds = lengths(twists * np.repeat([1.0, TURN_LENGTH], 3))
        forward = (self.mean[-2, :3] + offsets[:, None] * self.deviation[-2, :3]) @ unit(self.mean[-2, :3])
        return offsets[(speeds.max(axis=1) <= MAX_SPEED) & (forward >= SLOWEST)]

    @property
    def solved(self) -> bool:
        return bool(self.trials[-1, 1])

    def next_offset(self) -> float:
        """The last one, if it succeeded; or else the peak of a broad Gaussian with a hole at each failure.

        That is the donut distribution. The holes multiply: added up, each donut's rim would fill its neighbours' holes.
        """
        if self.solved:
            return float(self.trials[-1, 0])
        offsets, failures = self.candidates, self.trials[self.trials[:, 1] == 0, 0]
        # The range's ends are holes too: a trial right at one would test only half of its surroundings.
        holes = np.concatenate([failures, offsets[[0, -1]] + np.array([-HOLE, HOLE]) / 2])
        width = min(HOLE, np.ptp(offsets) / len(holes) + 1e-3)
        density = np.log1p(1e-12 - np.exp(-0.5 * ((offsets[:, None] - holes) / width) ** 2)).sum(axis=1)
        return float(offsets[np.argmax(density - 0.5 * ((offsets - failures.mean()) / BROAD) ** 2)])

    def after(self, offset: float, success: bool) -> Self:
        return replace(self, trials=np.vstack([self.trials, [offset, success]]))

    def facts(self) -> dict[str, Any]:
        return {
            "release_velocity_m_s": self.mean[-2, :3].round(3).tolist(),
            "its_deviation_m_s": self.deviation[-2, :3].round(3).tolist(),
            "trials": len(self.trials) - len(self.takes),
            "solved": self.solved,
        }


def _throw(recording: Recording) -> _Throw:
    """Of the times at which closed fingers open, the release is that with the fastest hand."""
    if recording.fingers is None:
        raise DemoError(f"{recording.source}: holds no fingers, which show when the ball is let go")
    times, fingers = recording.times, recording.fingers
    grip = float(np.median(fingers[fingers >= (fingers.max() + fingers.min()) / 2]))
    closed = fingers > grip - 0.15 * (grip - fingers.min())
    openings = 1 + np.flatnonzero(closed[:-1] & ~closed[1:])
    if not len(openings) or grip <= 0:
        raise BadTake(f"{recording.source}: the fingers never open")
    speeds = lengths(np.gradient(steadied(times, recording.poses[:, :3]), times, axis=0))[openings]
    release, start = openings[speeds.argmax()], moving_part(recording).start
    if speeds.max() < SLOWEST or release - start < 3:
        raise BadTake(f"{recording.source}: the hand hardly moves when the fingers open")
    return _Throw(times[start:] - times[release], recording.poses[start:], recording.poses[release], grip)


def _table(throw: _Throw, orientation: Array, duration: float) -> Array:
    rows, times = coordinates(throw.poses, orientation), np.linspace(-duration, 0, KNOTS)
    samples = np.column_stack([times, np.gradient(interpolate(times, throw.times, rows), times, axis=0)])
    count = int(np.clip(duration / COMPONENT_TIME, 3, KNOTS // 5))
    smoothed = Regression(fit_mixture(samples, count, [duration / KNOTS / 2] + [0.03] * 6), 1)
    velocities = np.array([smoothed([time]).mean for time in times])
    # The release decides the flight, and is where the regression is worst, so it gets a fit of its own.
    near = np.abs(throw.times) <= window_for(throw.times, rows) * 0.6
    _, velocity, place = np.polyfit(throw.times[near], rows[near], 2)
    velocities += minimum_jerk(np.clip(1 + times / (2 * COMPONENT_TIME), 0, 1))[:, None] * (velocity - velocities[-1])
    return np.vstack([velocities, place])
