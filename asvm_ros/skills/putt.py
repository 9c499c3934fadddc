"""Hitting, learned from a few successful shots (Kronander, Khansari-Zadeh and Billard, 2011)."""

from dataclasses import dataclass
from math import atan2, dist, pi, remainder, sqrt
from typing import Any, ClassVar, Self

import numpy as np
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, lengths
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion import mixture
from asvm_ros.motion.archive import ArrayShape
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.skills.driver import Driver
from asvm_ros.skills.shots import MIN_SWING, Shot, one_shot_each, read_shot
from asvm_ros.skills.skill import Skill, TooFewTakes, each_usable, for_display

MIN_SHOTS, SHOTS_PER_COMPONENT = 4, 12
HOLE_RADIUS = 0.08  # m from the usual end, within which a ball is in the hole
SHORTEST_SWING = 0.3  # m, in which the arm gets up to speed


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
        single = [shot for take in each_usable(recordings, left_out, one_shot_each) for shot in take]
        shots = _holed(each_usable(single, left_out, read_shot), left_out)
        if len(shots) < MIN_SHOTS:
            raise TooFewTakes(f"holds {len(shots)} of the {MIN_SHOTS} successful shots that are needed")
        hole = np.median([shot.track[-1] for shot in shots], axis=0)
        x, y, _ = hole - np.mean([shot.track[0] for shot in shots], axis=0)
        facing, rows = atan2(y, x), []
        for shot in shots:
            seen = situation(shot.track[0], hole, facing)
            rows.append([*seen, shot.speed, remainder(shot.direction - facing - seen[1], 2 * pi)])
        return cls(
            takes=for_display([shot.track for shot in shots]),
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
            "swing_m": round(max(self.length, SHORTEST_SWING), 3),
        }


def situation(ball: Array, hole: Array, facing: float) -> list[float]:
    """The root of the distance, in which the speed is nearly linear, and the hole's bearing from the usual one."""
    return [sqrt(dist(ball[:2], hole[:2])), remainder(atan2(hole[1] - ball[1], hole[0] - ball[0]) - facing, 2 * pi)]


def _holed(shots: list[Shot], left_out: list[BadTake]) -> list[Shot]:
    """The hole is where most balls end."""
    ends = np.reshape([shot.track[-1, :2] for shot in shots], (-1, 2))
    misses = lengths(ends - np.median(ends, axis=0)) if shots else np.zeros(0)
    for shot, miss in zip(shots, misses, strict=True):
        if miss > HOLE_RADIUS:
            left_out.append(BadTake(f"{shot.source}: the ball ends {100 * miss:.0f} cm from where the others do"))
    return [shot for shot, miss in zip(shots, misses, strict=True) if miss <= HOLE_RADIUS]
