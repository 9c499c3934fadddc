"""SEDS (Khansari-Zadeh and Billard, 2011): a mixture of linear systems that all approach one attractor.

A_k = (S − Sᵀ) − (RRᵀ + εI) is stable by construction, so the fit needs no constraints.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from asvm_ros.arrays import Array, lengths
from asvm_ros.learning.samples import Samples
from asvm_ros.motion.grasp import Seds

OBJECTIVES = ("likelihood", "mse")
# In units in which positions and velocities have an RMS of one.
LEAST_DECAY, BLUR = 0.05, 2e-3
MIN_CLIMB_SHARE = 0.01  # of the mean speed


class Parameters(NamedTuple):
    log_priors: Array  # (K,)
    means: Array  # (K, N)
    position_roots: Array  # (K, N, N): L, with LLᵀ the precision of x
    velocity_roots: Array  # (K, N, N): the same for ẋ given x
    skews: Array  # (K, N, N): S
    decay_roots: Array  # (K, N, N): R

    @property
    def matrices(self) -> Array:
        decay = self.decay_roots @ self.decay_roots.swapaxes(1, 2) + LEAST_DECAY * np.eye(self.means.shape[1])
        return self.skews - self.skews.swapaxes(1, 2) - decay

    def flat(self) -> Array:
        return np.concatenate([part.ravel() for part in self])

    def like(self, flat: Array) -> "Parameters":
        pieces = np.split(flat, np.cumsum([part.size for part in self])[:-1])
        return Parameters(*(piece.reshape(part.shape) for piece, part in zip(pieces, self, strict=True)))


def fit_seds(samples: Samples, dimension: int, objective: str = "mse", components: int = 5) -> Seds:
    from scipy.optimize import minimize  # slow to import, and the default method does without

    x, v = (samples.positions - samples.attractor)[..., :dimension], samples.velocities[..., :dimension]
    length, speed = np.sqrt(np.mean(lengths(x) ** 2)), np.sqrt(np.mean(lengths(v) ** 2))
    start = _initial(x / length, v / speed, components)
    x, v = x.reshape(-1, dimension) / length, v.reshape(-1, dimension) / speed

    def flat_cost(flat: Array) -> tuple[float, Array]:
        value, gradient = cost(start.like(flat), x, v, objective)
        return value, gradient.flat()

    best = start.like(minimize(flat_cost, start.flat(), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x)
    roots = best.position_roots
    log_scales = best.log_priors + _log_density(np.zeros((1, 1, dimension)), roots)[:, 0]
    blocks = [best.means * length, roots @ roots.swapaxes(1, 2) / length**2, best.matrices * speed / length]
    padded = [np.pad(block, [(0, 0)] + [(0, 3 - dimension)] * (block.ndim - 1)) for block in blocks]
    table = np.column_stack([log_scales, *(block.reshape(components, -1) for block in padded)])
    return Seds(table.T.copy(), MIN_CLIMB_SHARE * samples.length / samples.duration)


def _initial(x: Array, v: Array, components: int) -> Parameters:
    """One component per stretch of the takes, so that the fit needs no random start."""
    identity = np.eye(x.shape[-1])
    rows = []
    for xs, vs in zip(np.array_split(x, components, axis=1), np.array_split(v, components, axis=1), strict=True):
        xs, vs = xs.reshape(-1, len(identity)), vs.reshape(-1, len(identity))
        matrix = np.linalg.solve(xs.T @ xs + 0.01 * len(xs) * identity, xs.T @ vs).T
        rates, axes = np.linalg.eigh(-(matrix + matrix.T) / 2)
        root = np.linalg.cholesky(np.linalg.inv(np.cov(xs.T) + 0.01 * identity))
        rows.append((0.0, xs.mean(axis=0), root, 3 * identity, matrix / 2, axes * np.sqrt(np.maximum(rates, 0.05))))
    return Parameters(*(np.array(part) for part in zip(*rows, strict=True)))


def cost(p: Parameters, x: Array, v: Array, objective: str) -> tuple[float, Parameters]:
    """The mean squared velocity error or the mean negative log-likelihood, and its gradient."""
    offsets, predicted = x - p.means[:, None], x @ p.matrices.swapaxes(1, 2)  # (K, P, N)
    logits = (p.log_priors - logsumexp(p.log_priors))[:, None] + _log_density(offsets, p.position_roots)
    if objective == "mse":
        shares = softmax(logits, axis=0)
        mixed = (shares[..., None] * predicted).sum(axis=0)
        value, by_mixed = 0.5 * np.mean(lengths(mixed - v) ** 2), (mixed - v) / len(x)
        by_logit, by_predicted = shares * ((predicted - mixed) * by_mixed).sum(axis=2), shares[..., None] * by_mixed
        by_velocity_root = np.zeros_like(p.velocity_roots)
    else:
        logits = logits + _log_density(predicted - v, p.velocity_roots)
        value, by_logit = -logsumexp(logits, axis=0).mean(), -softmax(logits, axis=0) / len(x)
        by_predicted, by_velocity_root = _log_density_gradient(predicted - v, p.velocity_roots, by_logit)
    by_offset, by_position_root = _log_density_gradient(offsets, p.position_roots, by_logit)
    by_matrix = by_predicted.swapaxes(1, 2) @ x
    return float(value), Parameters(
        by_logit.sum(axis=1) - softmax(p.log_priors) * by_logit.sum(),
        -by_offset.sum(axis=1),
        by_position_root,
        by_velocity_root,
        by_matrix - by_matrix.swapaxes(1, 2),
        -(by_matrix + by_matrix.swapaxes(1, 2)) @ p.decay_roots,
    )


def _log_density(offsets: Array, roots: Array) -> Array:
    """Of a Gaussian, with the data blurred a little, so that straight or planar takes do not collapse it."""
    constant = np.linalg.slogdet(roots)[1] - 0.5 * BLUR * (roots**2).sum(axis=(1, 2))
    return constant[:, None] - 0.5 * ((offsets @ roots) ** 2).sum(axis=2)


def _log_density_gradient(offsets: Array, roots: Array, weights: Array) -> tuple[Array, Array]:
    whitened = weights[..., None] * (offsets @ roots)
    by_constant = np.linalg.inv(roots).swapaxes(1, 2) - BLUR * roots
    by_root = weights.sum(axis=1)[:, None, None] * by_constant - offsets.swapaxes(1, 2) @ whitened
    return -whitened @ roots.swapaxes(1, 2), by_root
