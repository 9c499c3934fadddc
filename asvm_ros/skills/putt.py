"""Hitting, learned from a few successful shots (Kronander, Khansari-Zadeh and Billard, 2011)."""

from dataclasses import dataclass
from math import atan2, dist, pi, remainder, sqrt
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, interpolate, lengths
from asvm_ros.demos.roles import OBJECT
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion import mixture
from asvm_ros.motion.archive import ArrayShape
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.skills.driver import Driver
from asvm_ros.skills.skill import Skill, TooFewTakes, each_usable, for_display

MIN_SHOTS, SHOTS_PER_COMPONENT = 4, 12
ROLLING = 0.03, 0.15  # m from the ball's rest, between which its track leads back to the instant of the hit
RESTING_TIME, RESTING_WITHIN = 0.3, 0.008  # s, m
HOLE_RADIUS = 0.08  # m from the usual end, within which a ball is in the hole
FITTED_TIME, MIN_SWING = 0.08, 0.05  # s before the hit, over which the hand's velocity is measured; m
SWING_POINTS = 30


class _Shot(NamedTuple):
    source: str
    ball: Array  # (3,) at rest
    end: Array  # (3,) where it stops
    speed: float
    direction: float  # rad about z
    address: Array  # (3,) of the hand from the ball at the hit, along the shot's axes
    turn: Rotation  # of the hand then, in those axes
    length: float  # m, of the swing
    swing: Array  # (SWING_POINTS, 4): the share of it to go; left and up of its line, in m; the share of the speed
    path: Array  # (P, 3) of the ball


@dataclass(frozen=True, eq=False)
class Putt(Skill):
    """A shot's axes are x along it, and z up."""

    name = "putt"
    shapes: ClassVar[dict[str, ArrayShape]] = {
        "hole": (3,),
        "facing": (),
        "taught": (None, 2),
        "shots": (None, mixture.columns(4)),
        "address": (3,),
        "orientation": (4,),
        "length": (),
        "swing": (None, mixture.columns(4)),
    }

    hole: Array
    facing: float  # rad, the usual bearing of the hole from the ball
    taught: Array  # each take's speed and direction
    shots: Array  # a mixture over the situation, the hand's speed, and its direction less the hole's bearing
    address: Array
    orientation: Array
    length: float
    swing: Array  # a mixture over the columns of a shot's

    def __post_init__(self) -> None:
        mixture.check(self.shots)
        mixture.check(self.swing)
        if len(self.taught) != len(self.takes):
            raise ValueError("its shots and its takes differ in number")
        if self.length < MIN_SWING:
            raise ValueError(f"its swing is {self.length} m long")

    @classmethod
    def learn(cls, recordings: list[Recording], left_out: list[BadTake]) -> Self:
        shots = _holed(each_usable(recordings, left_out, _shot), left_out)
        if len(shots) < MIN_SHOTS:
            raise TooFewTakes(f"holds {len(shots)} successful shots; at least {MIN_SHOTS} are needed")
        hole = np.median([shot.end for shot in shots], axis=0)
        x, y, _ = hole - np.mean([shot.ball for shot in shots], axis=0)
        facing, rows = atan2(y, x), []
        for shot in shots:
            seen = situation(shot.ball, hole, facing)
            rows.append([*seen, shot.speed, remainder(shot.direction - facing - seen[1], 2 * pi)])
        return cls(
            takes=for_display([shot.path for shot in shots]),
            hole=hole,
            facing=facing,
            taught=np.array([[shot.speed, shot.direction] for shot in shots]),
            shots=fit_mixture(np.array(rows), max(len(shots) // SHOTS_PER_COMPONENT, 1), [0.01, 0.01, 1e-3, 1e-3]),
            address=np.median([shot.address for shot in shots], axis=0),
            orientation=Rotation.concatenate([shot.turn for shot in shots]).mean().as_quat(),
            length=float(np.median([shot.length for shot in shots])),
            swing=fit_mixture(np.vstack([shot.swing for shot in shots]), 3, [0.02, 1e-3, 1e-3, 0.01]),
        )

    def driver(self, kinematics: Kinematics) -> Driver:
        from asvm_ros.skills.putter import Putter

        return Putter(self, kinematics)

    def facts(self) -> dict[str, Any]:
        weights, means, _ = mixture.components(self.shots)
        return {
            "hole_m": self.hole.round(3).tolist(),
            "usual_speed_m_s": round(float(weights @ means[:, 2]), 3),
            "usual_aim_beside_the_hole_deg": round(float(np.degrees(weights @ means[:, 3])), 1),
            "swing_m": round(self.length, 3),
        }


def situation(ball: Array, hole: Array, facing: float) -> list[float]:
    """The root of the distance, in which the speed is nearly linear, and the hole's bearing from the usual one."""
    return [sqrt(dist(ball[:2], hole[:2])), remainder(atan2(hole[1] - ball[1], hole[0] - ball[0]) - facing, 2 * pi)]


def _shot(recording: Recording) -> _Shot:
    if OBJECT not in recording.channels:
        raise DemoError(f"{recording.source}: holds no ball; it needs an object's pose, or the columns object_x, y, z")
    seen = np.isfinite(recording.channels[OBJECT]).all(axis=1)
    hit, track = _hit(recording.source, recording.times[seen], recording.channels[OBJECT][seen])
    times, poses, *_ = recording.only(recording.times <= hit)
    fitted = slice(-max(int((times > hit - FITTED_TIME).sum()), 5), None)
    if len(times) < 5:
        raise BadTake(f"{recording.source}: it starts too late to show the swing")
    _, velocity, place = np.polyfit(times[fitted] - hit, poses[fitted, :3], 2)
    direction = atan2(velocity[1], velocity[0])
    to_shot = Rotation.from_rotvec([0.0, 0.0, -direction])
    offsets = to_shot.apply(poses[:, :3] - place)
    # The swing starts where the hand last was furthest back.
    back = np.maximum.accumulate(-offsets[::-1, 0])[::-1]
    start = np.flatnonzero(np.append(True, back + offsets[:, 0] > MIN_SWING / 5))[-1]
    if (length := float(back[min(start, len(back) - 1)])) < MIN_SWING:
        raise BadTake(f"{recording.source}: the ball moves, though the hand does not swing at it")
    to_go = np.linspace(0, 0.97, SWING_POINTS)
    along = interpolate(to_go * length, back[start:][::-1], np.column_stack([offsets[:, 1:], times])[start:][::-1])
    speed = float(lengths(velocity[:2]))
    shares = np.clip(length * to_go[1] / np.maximum(-np.gradient(along[:, 2]), 1e-6) / speed, 0, 1.5)
    turn, swing = to_shot * Rotation.from_quat(poses[-1, 3:]), np.column_stack([to_go, along[:, :2], shares])
    address = to_shot.apply(place - track[0])
    return _Shot(recording.source, track[0], track[-1], speed, direction, address, turn, length, swing, track)


def _hit(source: str, times: Array, ball: Array) -> tuple[float, Array]:
    """When it was, and the ball's track from its rest before to its rest after."""
    rest = np.median(ball[: 1 + (times < times[:1] + RESTING_TIME / 2).sum()], axis=0) if len(ball) else np.zeros(3)
    away = lengths(ball - rest)
    if not (away > ROLLING[1]).any():
        raise BadTake(f"{source}: the ball is never hit")
    last = int(np.argmax(away > ROLLING[1]))
    first = min(np.flatnonzero(np.append(True, away[:last] < ROLLING[0]))[-1], last - 1)
    if first < 1:
        raise BadTake(f"{source}: the ball is not at rest at the start")
    hit = float(np.polyfit(away[first : last + 1], times[first : last + 1], 1)[1])
    resting = lengths(interpolate(times[last:] + RESTING_TIME, times, ball) - ball[last:]) < RESTING_WITHIN
    return hit, np.vstack([rest, ball[first : last + 1 + int(np.argmax(resting))]])


def _holed(shots: list[_Shot], left_out: list[BadTake]) -> list[_Shot]:
    """The hole is where most balls end."""
    ends = np.reshape([shot.end[:2] for shot in shots], (-1, 2))
    misses = lengths(ends - np.median(ends, axis=0)) if shots else np.zeros(0)
    for shot, miss in zip(shots, misses, strict=True):
        if miss > HOLE_RADIUS:
            left_out.append(BadTake(f"{shot.source}: the ball ends {100 * miss:.0f} cm from where the others do"))
    return [shot for shot, miss in zip(shots, misses, strict=True) if miss <= HOLE_RADIUS]
