"""A motion, and a stiffness along it that is taught by shaking (Kronander and Billard, 2012)."""

from dataclasses import dataclass
from math import log
from typing import Any, ClassVar, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter, uniform_filter1d
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, arc_length, interpolate, lengths
from asvm_ros.demos.roles import STAGE
from asvm_ros.demos.take import MIN_STAGES, Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion import mixture
from asvm_ros.motion.archive import ArrayShape
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.skills.driver import Driver
from asvm_ros.skills.skill import Skill, TooFewTakes, each_usable, for_display
from asvm_ros.skills.timing import AS_LENGTHS, coordinates, moving_part, poses_of, steadied

STIFF, SOFT = 5000.0, 25.0  # N/m; the first is the most that an LWR takes
STILL, SHAKEN = 0.0015, 0.005  # m, the deviations of the displacement at which the arm is stiff, and soft
WINDOW, RATE = 1.0, 100  # s, Hz
KNOTS, SMOOTHING, COMPONENTS = 200, 0.12, 8  # of the path; s; of the stiffness
MAX_GAP, DAWDLING = 0.2, 0.005  # m between two takes, on average; m of way that a second of pause counts for
UPPER = np.triu_indices(3)


@dataclass(frozen=True, eq=False)
class Pour(Skill):
    name = "pour"
    shapes: ClassVar[dict[str, ArrayShape]] = {
        "path": (KNOTS, 7),
        "duration": (),
        "stiffness": (None, mixture.columns(7)),
    }

    path: Array  # poses, evenly timed
    duration: float  # s
    stiffness: Array  # a mixture over the stage, from 0 to 1, and the upper triangle of log K

    def __post_init__(self) -> None:
        mixture.check(self.stiffness)
        if self.duration <= 0 or np.abs(lengths(self.path[:, 3:]) - 1).max() > 1e-6:
            raise ValueError("its path is not one of timed poses")

    @classmethod
    def learn(cls, recordings: list[Recording], left_out: list[BadTake]) -> Self:
        """The robot's own runs, which hold their stage, give the stiffness. The other takes give the path."""
        guided = each_usable([each for each in recordings if not each.is_a_run], left_out, _trimmed)
        if not guided:
            raise TooFewTakes("holds no take of the motion itself, with the arm guided by hand")
        (path, duration), runs = _mean_path(guided), [each for each in recordings if each.is_a_run]
        shaking = sum(each_usable(runs, left_out, lambda run: _shaking(run, path)), np.zeros((KNOTS, 3, 3)))
        variances, axes = np.linalg.eigh(shaking)
        logarithms = np.interp(np.sqrt(variances.clip(0)), [STILL, SHAKEN], [log(STIFF), log(SOFT)])
        matrices = axes * logarithms[:, None] @ axes.swapaxes(1, 2)
        table = np.column_stack([np.linspace(0, 1, KNOTS), matrices[:, *UPPER]])
        stiffness = fit_mixture(table, COMPONENTS, [0.01] + [0.1] * 6)
        return cls(for_display([each.poses for each in guided]), path, duration, stiffness)

    def driver(self, kinematics: Kinematics) -> Driver:
        from asvm_ros.skills.pourer import Pourer

        return Pourer(self, kinematics)

    def log_stiffnesses(self) -> Array:
        """(KNOTS, 3, 3), along the path."""
        regression, matrices = mixture.Regression(self.stiffness, 1), np.empty((KNOTS, 3, 3))
        matrices[:, *UPPER] = matrices[:, *UPPER[::-1]] = [regression([x]).mean for x in np.linspace(0, 1, KNOTS)]
        values, axes = np.linalg.eigh(matrices)
        return np.array(axes * values.clip(log(SOFT), log(STIFF))[:, None] @ axes.swapaxes(1, 2))

    def facts(self) -> dict[str, Any]:
        values = np.exp(np.linalg.eigvalsh(self.log_stiffnesses()[KNOTS // 20 :: KNOTS // 10])).round().astype(int)
        return {
            "duration_s": round(self.duration, 2),
            "least_stiffness_by_tenth_N_m": values[:, 0].tolist(),
            "greatest_stiffness_by_tenth_N_m": values[:, 2].tolist(),
        }


def _trimmed(recording: Recording) -> Recording:
    return recording.only(moving_part(recording))


def _mean_path(takes: list[Recording]) -> tuple[Array, float]:
    """The takes are matched by the share of their way, so that pauses and paces may differ."""
    origin, aligned = Rotation.from_quat(takes[0].poses[:, 3:]).mean().as_quat(), []
    for take in takes:
        rows = steadied(take.times, coordinates(take.poses, origin))
        along = arc_length(rows * AS_LENGTHS) + DAWDLING * (take.times - take.times[0])
        timed = np.column_stack([rows, take.times - take.times[0]])
        aligned.append(interpolate(np.linspace(0, along[-1], 5 * KNOTS), along, timed))
    ways = np.array(aligned)[..., :6] * AS_LENGTHS
    gaps = lengths(ways - ways[:, None]).mean(axis=2)
    if gaps[usual := gaps.sum(axis=1).argmin()].max() > MAX_GAP:
        odd = takes[gaps[usual].argmax()]
        raise DemoError(f"{odd.source}: is another motion than {takes[usual].source}; remove the wrong one")
    mean = np.mean(aligned, axis=0)
    duration = float(mean[-1, 6])
    rows = interpolate(np.linspace(0, duration, KNOTS), mean[:, 6], mean[:, :6])
    # Mirrored ends start and finish at rest.
    return poses_of(gaussian_filter1d(rows, SMOOTHING * KNOTS / duration, axis=0, mode="mirror"), origin), duration


def _shaking(run: Recording, path: Array) -> Array:
    """(KNOTS, 3, 3): the covariance of the displacement that was imposed at each stage."""
    run = run.only(run.channels[STAGE][:, 0] >= 0)
    if len(run.times) < MIN_STAGES:
        raise BadTake(f"{run.source}: it ends before the robot's run begins")
    times, knots = np.arange(run.times[0], run.times[-1], 1 / RATE), np.arange(KNOTS)
    places = (KNOTS - 1) * np.interp(times, run.times, run.channels[STAGE][:, 0]).clip(0, 1)
    imposed = interpolate(times, run.times, run.poses[:, :3]) - interpolate(places, knots, path[:, :3])
    # A running median follows a steady push, its onset and its end, so that only a to-and-fro is left.
    size = round(WINDOW * RATE) + 1
    shake = imposed - median_filter(imposed, (size, 1), mode="nearest")
    products = uniform_filter1d(shake[:, :, None] * shake[:, None], size, axis=0)
    covariances, nearest = np.zeros((KNOTS, 3, 3)), places.round().astype(int)
    np.add.at(covariances, nearest, products)
    passed, counts = np.unique(nearest, return_counts=True)
    inside = (knots >= passed[0]) & (knots <= passed[-1])
    means = covariances[passed].reshape(-1, 9) / counts[:, None]
    return np.array(interpolate(knots, passed, means).reshape(-1, 3, 3) * inside[:, None, None])
