"""Synthetic takes of strokes over a plane."""

from pathlib import Path

import numpy as np

from asvm_ros.arrays import minimum_jerk
from asvm_ros.demos.write import write_bag

END, TILT = np.array([0.62, 0.15, 0.25]), 0.2  # m from the mount; the plane's rise per m of x
DOWN = np.array([0.0, 1.0, 0.0, 0.0])


def write_takes(folder: Path, seed: int = 0, count: int = 8) -> None:
    """Each on a curve and at a pace of its own, and all within a millimetre of one plane."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        start, bend = rng.uniform([0.35, -0.35], [0.5, -0.1]), rng.normal(0, 0.05, 2)
        times = np.arange(0, (seconds := rng.uniform(1.5, 3.0)) + 0.6, 0.01)
        done = minimum_jerk(np.clip((times - 0.3) / seconds, 0, 1))[:, None]
        flat = start + done * (END[:2] - start) + np.sin(np.pi * done) * bend
        height = END[2] + TILT * (flat[:, :1] - END[0]) + np.sin(2 * np.pi * done) * rng.normal(0, 5e-4)
        poses = np.hstack([rng.normal(np.hstack([flat, height]), 1e-4), np.tile(DOWN, (len(times), 1))])
        write_bag(folder / "wipe" / f"take{number:02d}", {"/asvm/ee_pose": (1 + times, poses)})
