"""Fit the local regression that serves as a grasp's nominal dynamics."""

import numpy as np

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.compiled import compiled
from asvm_ros.learning.samples import Samples
from asvm_ros.motion.grasp import Guide
from asvm_ros.motion.nominal import HEADING, PACE, POSITION, regress, steered
from asvm_ros.motion.vectors import Vector, column, direction, minus, scaled, store, vector_at

MAX_NODES = 448
# Shares of a usual take's length.
WIDTH, REACH, LOOKAHEAD = 0.046, 0.2, 0.45
FINAL_GAIN = 20.0  # over a usual take's duration


def fit_guide(samples: Samples) -> Guide:
    velocities = samples.velocities.reshape(-1, 3)
    mean_speed = samples.length / samples.duration
    paces = 1 / np.maximum(lengths(velocities), 0.1 * mean_speed)
    table = np.column_stack([samples.points, unit(velocities), paces])
    weights = np.repeat(samples.weights, samples.positions.shape[1])
    rows, weights = _merged(table, weights, samples.attractor, samples.length / 100)
    nodes = np.vstack([rows.T, weights]).copy(order="C")
    width, lookahead = WIDTH * samples.length, LOOKAHEAD * samples.length
    nodes[HEADING:PACE] += _shortfall(nodes, tuple(samples.attractor), width, lookahead).T
    return Guide(
        nodes=nodes,
        width=width,
        reach=REACH * samples.length,
        lookahead=lookahead,
        cruise_speed=mean_speed,
        final_gain=FINAL_GAIN / samples.duration,
    )


def _merged(table: Array, weights: Array, origin: Array, cell: float) -> tuple[Array, Array]:
    """Average rows that share a grid cell until few enough are left, so that a query's cost has a bound."""
    groups = np.arange(len(table))
    while groups.max() >= MAX_NODES:
        cells = np.round((table[:, :3] - origin) / cell).astype(int)
        groups = np.unique((cells - cells.min(axis=0)) @ [1 << 40, 1 << 20, 1], return_inverse=True)[1]
        cell *= 1.15
    totals = np.bincount(groups, weights)
    return np.column_stack([np.bincount(groups, weights * values) for values in table.T]) / totals[:, None], totals


@compiled
def _shortfall(nodes: Array, attractor: Vector, width: float, lookahead: float) -> Array:
    """Each node's heading less the fitted one. Smoothing cuts corners; adding this once undoes most of that."""
    out = np.empty((nodes.shape[1], 3))
    for index in range(len(out)):
        x = column(nodes, POSITION, index)
        weight, heading, offset, _ = regress(nodes, len(out), width, x)
        fitted = direction(steered(weight, heading, offset, minus(attractor, x), width, lookahead))
        store(out[index], 0, minus(column(nodes, HEADING, index), fitted))
    return out


@compiled
def consensus(nodes: Array, width: float, points: Array) -> Array:
    """The takes' mean heading at each point. It is short where they disagree."""
    out = np.empty_like(points)
    for index in range(len(out)):
        weight, heading, _, _ = regress(nodes, nodes.shape[1], width, vector_at(points[index], 0))
        store(out[index], 0, scaled(1.0 / weight, heading))
    return out
