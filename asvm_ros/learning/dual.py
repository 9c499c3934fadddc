"""The A-SVM dual (eq. 6 to 8): min ½wᵀKw − cᵀw, with lower ≤ w ≤ upper and aᵀw = 0.

Each constraint a·h(z) + d·∇h(z) ≥ c has one multiplier w. K is the Gram matrix of these functionals, so the
problem is convex.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import lengthy
from asvm_ros.motion.kernel import CENTRE, SLOPE, VALUE, kernel_sum, term
from asvm_ros.motion.vectors import column, dot

RIDGE = 1e-8  # on K's diagonal, which is 1: neighbouring samples make K singular to rounding


class Dual(NamedTuple):
    functionals: Array  # (7, P), laid out as in motion.kernel
    targets: Array  # (P,) c
    lower: Array  # (P,) 0 for an inequality
    upper: Array  # (P,) the price of slack
    sigma: float


class Solution(NamedTuple):
    multipliers: Array  # (P,)
    bias: float


Solver = Callable[[Dual, Solution | None], Solution]  # from where an earlier solution left off, if one is given


def joined(*duals: Dual) -> Dual:
    functionals, targets, lower, upper, sigmas = zip(*duals, strict=True)
    return Dual(np.hstack(functionals), np.hstack(targets), np.hstack(lower), np.hstack(upper), sigmas[0])


def chosen(functionals: Array, indices: Array) -> Array:
    return functionals.take(indices, axis=1)


def support_terms(dual: Dual, multipliers: Array) -> Array:
    """The terms of eq. 9."""
    support = np.flatnonzero(multipliers)
    terms = chosen(dual.functionals, support)
    terms[VALUE:] *= multipliers[support]
    return terms


def objective(dual: Dual, multipliers: Array) -> float:
    """The dual's value with its sign turned; at the optimum, ½|w|² plus the price of all slack."""
    terms = support_terms(dual, multipliers)
    return float(dual.targets @ multipliers - 0.5 * applied(terms, terms, dual.sigma).sum())


@lengthy
def applied(functionals: Array, terms: Array, sigma: float) -> Array:
    """Each functional applied to the sum of the terms."""
    out = np.empty(functionals.shape[1])
    for index in range(len(out)):
        value, gradient = kernel_sum(terms, terms.shape[1], sigma, column(functionals, CENTRE, index))
        out[index] = functionals[VALUE, index] * value + dot(column(functionals, SLOPE, index), gradient)
    return out


@lengthy
def gram(functionals: Array, sigma: float) -> Array:
    """All six blocks of eq. 8, and the ridge."""
    count = functionals.shape[1]
    out = np.empty((count, count))
    for row in range(count):
        x, a, d = column(functionals, CENTRE, row), functionals[VALUE, row], column(functionals, SLOPE, row)
        for index in range(count):
            value, gradient = term(functionals, index, 1.0 / (sigma * sigma), x)
            out[row, index] = a * value + dot(d, gradient)
        out[row, row] += RIDGE
    return out
