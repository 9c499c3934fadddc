"""Synthetic takes shaped like those in the paper's figures, whose own data is not published with it."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from asvm_ros import Take, read_demos
from asvm_ros.arrays import Array, lengths
from asvm_ros.demos.clean import clean
from asvm_ros.demos.take import Recording
from asvm_ros.teachers.reach import write_takes

CORNERS = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
# Of the four linear systems: how fast each axis decays, and how much the flow turns.
SYSTEMS = np.array([[1.0, 1.6, 0.15], [1.5, 1.0, -0.1], [1.0, 1.3, -0.2], [1.7, 1.0, 0.1]])
FOUR_DISTANCE = 2.0


def stroke(name: str, knots: Array) -> Take:
    """Through the knots, slowing towards the end."""
    times = np.linspace(0, 3, 150)
    path = CubicSpline(np.linspace(0, 1, len(knots)), knots, bc_type="natural")(1 - (1 - times / 3) ** 2)
    return clean(Recording(times, path, name), name)


def two_classes(hooks: list[list[list[float]]], spread: tuple[float, float]) -> list[Take]:
    fade = np.array([[1.0], [0.8], [0.5], [0.0]]) * spread
    return [
        stroke(str(n), np.array(knots) + shift * fade) for n, knots in enumerate(hooks, 1) for shift in (-0.12, 0, 0.12)
    ]


def converging() -> list[Take]:
    """Both classes head for the boundary before they turn to their attractors."""
    return two_classes(
        [[[0.2, 2.0], [0.6, 1.7], [0.9, 1.2], [1.0, 0.3]], [[2.0, 1.6], [1.6, 1.4], [1.35, 1.0], [1.3, 0.3]]], (0.3, 1)
    )


def opposed() -> list[Take]:
    return two_classes(
        [[[0.3, 2.2], [0.85, 1.7], [0.9, 1.0], [0.4, 0.5]], [[2.0, 0.3], [1.5, 0.7], [1.4, 1.4], [1.8, 2.0]]], (1, 1)
    )


def four_field(index: int, points: Array, distance: float = FOUR_DISTANCE) -> Array:
    x_rate, y_rate, turn = SYSTEMS[index]
    return (points - distance / 2 * CORNERS[index]) @ np.array([[-x_rate, turn], [-turn, -y_rate]])


def four_classes(distance: float = FOUR_DISTANCE) -> list[Take]:
    rng, takes = np.random.default_rng(0), []
    for index, corner in enumerate(CORNERS):
        for angle in rng.permutation(np.linspace(0.25, 1.3, 10)):
            path = [corner * (distance / 2 + rng.uniform(1.6, 2.0) * np.array([np.cos(angle), np.sin(angle)]))]
            while lengths(path[-1] - distance / 2 * corner) > 1e-3:
                path.append(path[-1] + 0.005 * four_field(index, path[-1], distance))
            times, points = 0.005 * np.arange(len(path)), np.array(path)
            takes.append(Take(str(index + 1), times, points, four_field(index, points, distance)))
    return takes


def eight_strokes() -> list[Take]:
    rng, takes = np.random.default_rng(0), []
    for index in range(8):
        knots = np.array([1.7, 1.35, 1.0, 0.7]) * np.exp(
            1j * (np.pi / 4 * index + np.append(rng.normal(0, 0.12, 3), 0))
        )
        for offset in (-0.12, 0.0, 0.12):
            varied = knots * np.exp(1j * offset * np.array([1, 0.8, 0.5, 0]))
            takes.append(stroke(str(index + 1), np.column_stack([varied.real, varied.imag])))
    return takes


def pitcher_takes() -> list[Take]:
    with tempfile.TemporaryDirectory() as folder:
        write_takes(Path(folder), takes_per_grasp=3)
        return read_demos(folder)
