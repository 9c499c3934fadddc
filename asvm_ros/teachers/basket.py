"""Synthetic takes of a script that lobs a ball twice, and misses."""

from math import cos, pi, sin
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, minimum_jerk
from asvm_ros.demos.write import write_bag
from asvm_ros.sim.venues.basket import (
    GRIP,
)

RELEASE, ELEVATION = np.array([0.6, 0.0, 0.55]), 0.35  # m from the mount; rad
DOWN = Rotation.from_euler("xz", [pi, pi / 2]).as_quat()  # the hand is open towards the throw
SPEED, BEARING = (0.8, 0.95), (1.4, 1.75)  # m/s and rad, of the takes' mean
DIFFERENCE, SIDEWAYS = (0.1, 0.13), 1.0  # m/s of each take from that; rad by which the difference is not along it


def write_takes(folder: Path, rng: Generator | None = None) -> None:
    """Two lobs, which differ in their speed and bearing, and a little in their timing and place."""
    rng = rng or np.random.default_rng(0)
    bearing, beside = rng.uniform(*BEARING), rng.uniform(-SIDEWAYS, SIDEWAYS)
    mean, difference = rng.uniform(*SPEED) * _heading(bearing), rng.uniform(*DIFFERENCE) * _heading(bearing + beside)
    for number, velocity in enumerate([mean - difference, mean + difference]):
        times, seconds = np.arange(-1.0, 0.8, 0.005), rng.uniform(0.42, 0.48)
        speeds = minimum_jerk(np.clip(1 - np.abs(times) / seconds, 0, 1))
        travelled = 0.005 * (np.cumsum(speeds) - speeds[times <= 0].sum())
        places = rng.normal(RELEASE + rng.normal(0, 0.003, 3) + travelled[:, None] * velocity, 1e-4)
        topics = {
            "/asvm/ee_pose": (2 + times, np.hstack([places, np.tile(DOWN, (len(times), 1))])),
            "/asvm/hand_controller/commands": (2 + times, GRIP * (times[:, None] < 0)),
        }
        write_bag(folder / f"miss{number}", topics)


def _heading(bearing: float) -> Array:
    return np.array([cos(ELEVATION) * cos(bearing), cos(ELEVATION) * sin(bearing), sin(ELEVATION)])
