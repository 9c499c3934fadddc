"""Gaussian mixture regression, compiled. Every skill predicts through this.

A mixture is a table with a row for each component: its weight, its mean, and its covariance by rows.
"""

from math import exp, inf, isqrt, sqrt
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled


class Prediction(NamedTuple):
    mean: Array
    covariance: Array
    strangeness: float  # deviations from the input to the nearest component


def components(mixture: Array) -> tuple[Array, Array, Array]:
    """Weights (K,), means (K, D) and covariances (K, D, D)."""
    size = isqrt(mixture.shape[1] - 1)
    return mixture[:, 0], mixture[:, 1 : 1 + size], mixture[:, 1 + size :].reshape(len(mixture), size, size)


def columns(size: int) -> int:
    return 1 + size + size * size


def check(mixture: Array) -> None:
    weights, _, covariances = components(mixture)
    if (weights <= 0).any() or (np.linalg.eigvalsh(covariances) <= 0).any():
        raise ValueError("a mixture's weights or variances are not positive")


class Regression:
    """Of a mixture's other variables on its first few."""

    def __init__(self, mixture: Array, inputs: int) -> None:
        weights, means, covariances = components(mixture)
        given, rest = slice(0, inputs), slice(inputs, None)
        blocks = covariances.copy()  # the input's precision, the gain, and the covariance that is left
        blocks[:, given, given] = np.linalg.inv(covariances[:, given, given])
        blocks[:, rest, given] = covariances[:, rest, given] @ blocks[:, given, given]
        blocks[:, rest, rest] -= blocks[:, rest, given] @ covariances[:, given, rest]
        self._tables = np.log(weights) + 0.5 * np.linalg.slogdet(blocks[:, given, given])[1], means.copy(), blocks
        self._inputs = inputs
        self(means[0, given])  # compiles now, not in the loop

    def __call__(self, x: Array | list[float], within: float = inf) -> Prediction:
        """An input that is stranger than `within` is first drawn back to that, towards the nearest component."""
        return Prediction(*_regress(*self._tables, np.array(x, np.float64).reshape(self._inputs), within))


@compiled
def _distances(means: Array, blocks: Array, x: Array) -> Array:
    """Mahalanobis's, squared."""
    out = np.zeros(len(means))
    for k in range(len(means)):
        for i in range(len(x)):
            for j in range(len(x)):
                out[k] += (x[i] - means[k, i]) * blocks[k, i, j] * (x[j] - means[k, j])
    return out


@compiled
def _regress(log_scales: Array, means: Array, blocks: Array, x: Array, within: float) -> tuple[Array, Array, float]:
    inputs, outputs = len(x), means.shape[1] - len(x)
    distances, nearest = _distances(means, blocks, x), 0
    for k in range(len(means)):
        nearest = k if distances[k] < distances[nearest] else nearest
    strangeness = sqrt(distances[nearest])
    if strangeness > within:
        for i in range(inputs):
            x[i] = means[nearest, i] + within / strangeness * (x[i] - means[nearest, i])
        distances = _distances(means, blocks, x)
    greatest = -inf  # responsibilities are relative to it, so they never all underflow
    for k in range(len(means)):
        greatest = max(greatest, log_scales[k] - 0.5 * distances[k])
    mean, covariance, own, total = np.zeros(outputs), np.zeros((outputs, outputs)), np.empty(outputs), 0.0
    for k in range(len(means)):
        share = exp(log_scales[k] - 0.5 * distances[k] - greatest)
        total += share
        for i in range(outputs):
            own[i] = means[k, inputs + i]
            for j in range(inputs):
                own[i] += blocks[k, inputs + i, j] * (x[j] - means[k, j])
            mean[i] += share * own[i]
            for j in range(i + 1):
                covariance[i, j] += share * (blocks[k, inputs + i, inputs + j] + own[i] * own[j])
    for i in range(outputs):
        mean[i] /= total
        for j in range(i + 1):
            covariance[i, j] = covariance[j, i] = covariance[i, j] / total - mean[i] * mean[j]
    return mean, covariance, strangeness
