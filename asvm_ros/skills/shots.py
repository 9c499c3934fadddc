"""What one recorded putt shows: when the ball was hit, how the hand moved then, and where the ball ended."""

from itertools import pairwise
from math import atan2
from typing import NamedTuple

import numpy as np
from scipy.ndimage import find_objects, label
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, interpolate, lengths
from asvm_ros.demos.glitches import repeats, spikes
from asvm_ros.demos.roles import OBJECT
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.robot.ik_law import MAX_GOAL
from asvm_ros.skills.timing import steadied, window_for

ROLLING = 0.03, 0.15  # m from the ball's rest, between which its track leads back to the instant of the hit
RESTING_TIME, RESTING_WITHIN = 0.3, 0.008  # s, m
LOST = 0.15  # s without the ball
LAG, AFTER, JOLT = 0.08, 0.04, 30.0  # s by which the ball may be seen late; s that are fitted; F of a jolt that counts
LEAST_SHARE = 0.3  # of the fastest shot's speed: with a slower hand, the ball was moved by something else
MIN_SWING, SWING_POINTS = 0.05, 30  # m


class Shot(NamedTuple):
    source: str
    track: Array  # (P, 3) of the ball, from rest to rest
    speed: float
    direction: float  # rad about z
    address: Array  # (3,) of the hand from the ball at the hit, along the shot's axes
    turn: Rotation  # of the hand then, in those axes
    length: float  # m, of the swing
    swing: Array  # (SWING_POINTS, 4): the share of it to go; left and up of its line, in m; the share of the speed


class _Roll(NamedTuple):
    """A motion of the ball from rest, by the indices of its samples."""

    hand: float  # m that the hand moved just before
    first: int
    last: int  # these two span ROLLING
    stop: int
    place: Array  # of the rest


def one_shot_each(recording: Recording) -> list[Recording]:
    """A take may run on over several shots. The ball's next motion after a shot is its way to a new place."""
    times, _, rolls = _rolls(recording)
    fastest, ends, fetched = max(roll.hand for roll in rolls), [], True
    for roll in rolls:
        if is_shot := roll.hand == fastest or (fetched and roll.hand > LEAST_SHARE * fastest):
            ends.append(times[roll.stop] + RESTING_TIME)
        fetched = not is_shot
    if len(ends) == 1:
        return [recording]
    return [
        recording.only(slice(start, stop))._replace(source=f"{recording.source}, shot {number}")
        for number, (start, stop) in enumerate(pairwise([0, *np.searchsorted(recording.times, ends)]), 1)
    ]


def read_shot(recording: Recording) -> Shot:
    seen, track = _departure(recording)
    if seen - recording.times[0] < 2 * LAG:
        raise BadTake(f"{recording.source}: it starts too late to show the swing")
    hit, place, velocity = _impact(recording.times, recording.poses[:, :3], seen)
    speed, direction = float(lengths(velocity[:2])), atan2(velocity[1], velocity[0])
    if speed > MAX_GOAL:
        raise BadTake(f"{recording.source}: the hand hits at {speed:.2f} m/s, and the robot at {MAX_GOAL} at most")
    to_shot, count = Rotation.from_rotvec([0.0, 0.0, -direction]), int((recording.times <= hit).sum())
    offsets = to_shot.apply(steadied(recording.times, recording.poses[:, :3])[:count] - place)
    # The swing starts where the hand last was furthest back.
    back = np.maximum.accumulate(-offsets[::-1, 0])[::-1]
    start = min(np.flatnonzero(np.append(True, back + offsets[:, 0] > MIN_SWING / 5))[-1], count - 1)
    if (length := float(back[start])) < MIN_SWING:
        raise BadTake(f"{recording.source}: the ball moves, though the hand does not swing at it")
    to_go, rows = np.linspace(0, 0.97, SWING_POINTS), np.column_stack([offsets[:, 1:], recording.times[:count]])
    along = interpolate(to_go * length, back[start:][::-1], rows[start:][::-1])
    shares = np.clip(length * to_go[1] / np.maximum(-np.gradient(along[:, 2]), 1e-6) / speed, 0, 1.5)
    turn = to_shot * Rotation.from_quat(recording.poses[count - 1, 3:])
    swing = np.column_stack([to_go, along[:, :2], shares])
    return Shot(recording.source, track, speed, direction, to_shot.apply(place - track[0]), turn, length, swing)


def _rolls(recording: Recording) -> tuple[Array, Array, list[_Roll]]:
    """The times at which the ball is seen, its places, and its motions."""
    if OBJECT not in recording.channels:
        raise DemoError(f"{recording.source}: holds no ball; it needs an object's pose, or the columns object_x, y, z")
    ball = recording.channels[OBJECT]
    known = np.isfinite(ball).all(axis=1) & ball.any(axis=1)  # a tracker that has lost it may write zeros
    times, ball = recording.times[known], ball[known]
    if len(times) < 10:
        raise BadTake(f"{recording.source}: the ball is hardly seen")
    for wrong in (repeats, spikes):
        times, ball = times[kept := ~wrong(ball)], ball[kept]
    smooth = steadied(times, ball)
    resting = lengths(interpolate(times + RESTING_TIME / 2, times, smooth) - smooth) < RESTING_WITHIN / 2
    rests, rolls = [rest for (rest,) in find_objects(label(resting)[0])], []
    for rest, stop in zip(rests, [*(each.start for each in rests[1:]), len(times) - 1], strict=False):
        away = lengths(ball[rest.stop - 1 : stop + 1] - (place := np.median(ball[rest], axis=0)))
        if len(away) > 1 and away[-1] > 2 * ROLLING[1]:
            last = rest.stop - 1 + int(np.argmax(away > ROLLING[1]))
            first = min(rest.stop - 1 + int(np.argmax(away > ROLLING[0])), last - 1)
            hand = interpolate(times[first] + np.array([-2 * LAG, 0]), recording.times, recording.poses[:, :3])
            rolls.append(_Roll(float(lengths(hand[1] - hand[0])), first, last, stop, place))
    if not rolls:
        raise BadTake(f"{recording.source}: the ball is never hit from rest")
    return times, ball, rolls


def _departure(recording: Recording) -> tuple[float, Array]:
    """When the ball is seen to leave, and its track. Of its motions, the shot is that with the fastest hand."""
    times, ball, rolls = _rolls(recording)
    _, first, last, stop, place = max(rolls, key=lambda roll: roll.hand)
    if np.diff(times[max(first - 1, 0) : last + 1]).max() > LOST:
        raise BadTake(f"{recording.source}: the ball is lost from sight as it is hit")
    left = np.polyfit(lengths(ball[first : last + 1] - place), times[first : last + 1], 1)[1]
    return float(left), np.vstack([place, ball[first : stop + 1]])


def _impact(times: Array, places: Array, seen: float) -> tuple[float, Array, Array]:
    """Its time, and the hand's place and velocity just before. A jolt of the hand beats the ball, which may lag."""
    window = window_for(times, places)

    def fit(instant: float, start: float) -> tuple[float, Array]:
        """A parabola, which may change its slope and its bend at that instant."""
        used = (times >= start) & (times <= seen + AFTER)
        since, after = times[used] - instant, np.maximum(times[used] - instant, 0)
        terms = np.column_stack([since**0, since, since**2, after, after**2])
        parts = np.linalg.lstsq(terms, places[used], rcond=None)[0]
        return float(((terms @ parts - places[used]) ** 2).sum() / max(used.sum() - 5, 1)), parts

    instants = seen - np.arange(0, LAG, 0.002)
    misfits = np.array([fit(instant, seen - LAG - window / 2)[0] for instant in instants])
    freedom = 3 * ((times >= seen - LAG - window / 2) & (times <= seen + AFTER)).sum()
    jolted = misfits[0] > misfits.min() * max(1 + JOLT / freedom, 1.5)
    instant = float(instants[misfits.argmin()]) if jolted else seen
    place, velocity, *_ = fit(instant, instant - window)[1]
    return instant, place, velocity
