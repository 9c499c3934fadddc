"""β constraints that drain a trap: h is made to rise along a line that leads out of it."""

import numpy as np

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.learning.constraints import HARD, Prior
from asvm_ros.learning.dual import Dual
from asvm_ros.motion.field import potential_at
from asvm_ros.motion.grasp import Potential

SLOPE_SHARE = 0.2  # of the cone's
EXITS, STATIONS = 32, 10


def drains(prior: Prior, h: Potential, traps: Array, taught: Array, price: float) -> Dual:
    """Lead each trap to the higher point on the takes, or the attractor, that needs the least change in h."""
    exits = np.vstack([taught[np.linspace(0, len(taught) - 1, EXITS).astype(int)], prior.attractor])
    lines = exits - traps[:, None]  # (trap, exit, 3)
    stations = traps[:, None, None] + np.linspace(0, 1, STATIONS)[:, None] * lines[:, :, None]
    rises = np.diff(potential_at(h, stations), axis=2)
    wanted = SLOPE_SHARE * prior.steepness * lengths(lines)[..., None] / (STATIONS - 1)
    lacking = np.maximum(wanted - rises, 0).sum(axis=2)
    lacking[:, :-1][
        (rises.sum(axis=2) < wanted.sum(axis=2) * STATIONS / 2)[:, :-1] | (lengths(lines) < prior.sigma)[:, :-1]
    ] = np.inf
    best = lines[np.arange(len(traps)), lacking.argmin(axis=1)]
    return _along(prior, traps, best, price)


def straight_drains(prior: Prior, traps: Array) -> Dual:
    """Lead straight to the attractor. The bare cone meets all such constraints, so they can be hard."""
    return _along(prior, traps, prior.attractor - traps, HARD)


def _along(prior: Prior, starts: Array, lines: Array, price: float) -> Dual:
    steps = prior.sigma * np.arange(-0.25, 2.0, 0.25)
    headings = np.repeat(unit(lines), len(steps), axis=0)
    points = (starts[:, None] + steps[:, None] * unit(lines)[:, None]).reshape(-1, 3)
    kept = (steps < lengths(lines)[:, None]).ravel() & (lengths(points - prior.attractor) > prior.tip / 2)
    return prior.ascent(points[kept], headings[kept], SLOPE_SHARE * prior.steepness, price)
