"""Fit a Gaussian mixture by expectation-maximisation."""

import numpy as np
from numpy.typing import ArrayLike

from asvm_ros.arrays import Array

MAX_ROUNDS, SETTLED = 30, 1e-2  # of the mean log-likelihood


def fit_mixture(samples: Array, count: int, blur: ArrayLike, order: Array | None = None) -> Array:
    """The table of motion.mixture, for samples (P, D). `blur` is the least deviation of each variable.

    The components start as equal stretches of `order`, by default the first variable, so nothing is random.
    """
    ranks = np.argsort(np.argsort(samples[:, 0] if order is None else order, kind="stable"))
    shares = 1.0 * (ranks * count // len(samples) == np.arange(count)[:, None])
    floor, before = np.diag(np.broadcast_to(np.square(blur), samples.shape[1])), -np.inf
    for _ in range(MAX_ROUNDS):
        shares = shares[shares.sum(axis=1) > 0.5]
        weights = shares.sum(axis=1)
        means = shares @ samples / weights[:, None]
        offsets = samples - means[:, None]
        covariances = (shares[..., None] * offsets).swapaxes(1, 2) @ offsets / weights[:, None, None] + floor
        roots = np.linalg.cholesky(np.linalg.inv(covariances))
        logits = (np.log(weights) + np.linalg.slogdet(roots)[1])[:, None] - 0.5 * ((offsets @ roots) ** 2).sum(axis=2)
        totals = np.logaddexp.reduce(logits, axis=0)
        if totals.mean() - before < SETTLED:
            break
        shares, before = np.exp(logits - totals), totals.mean()
    return np.column_stack([weights / weights.sum(), means, covariances.reshape(len(means), -1)])
