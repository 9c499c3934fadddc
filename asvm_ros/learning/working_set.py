"""The default solver. Few constraints are active: solve on those, add the worst violators, repeat."""

import daqp
import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.errors import TrainingError
from asvm_ros.learning.dual import RIDGE, Dual, Solution, applied, chosen, gram, support_terms
from asvm_ros.motion.kernel import VALUE

TOLERANCE = 1e-4  # on a constraint, where the margin is 1
MAX_ROUNDS = 2000
MIN_ADDED = 24
EQUALITY = 5  # DAQP's code
DAQP_SETTINGS = {
    "primal_tol": 1e-6,
    "sing_tol": 1e-18,
    "zero_tol": 1e-16,
    "eps_prox": 0.0,
    "iter_limit": 100_000,
    "cycle_tol": 100,
}


def solve_working_set(dual: Dual, start: Solution | None = None, ceiling: float = np.inf) -> Solution:
    """`start` may be the solution from before constraints were appended.

    The objective only rises, so a caller that has no use for one above `ceiling` gets the first such iterate.
    """
    multipliers, bias = np.zeros(len(dual.targets)), 0.0
    if start is not None:
        multipliers[: len(start.multipliers)], bias = start
    working = np.flatnonzero(dual.lower < 0)
    best = -np.inf
    for round_number in range(MAX_ROUNDS):
        response = applied(dual.functionals, support_terms(dual, multipliers), dual.sigma) + RIDGE * multipliers
        shortfall = dual.targets - response - bias * dual.functionals[VALUE]
        can_rise, can_fall = multipliers < dual.upper, multipliers > dual.lower
        violation = np.maximum(shortfall * can_rise, -shortfall * can_fall)
        value = float((dual.targets - 0.5 * response) @ multipliers)
        if value > ceiling or (round_number and violation.max() < TOLERANCE):
            return Solution(multipliers, bias)
        # A round that only moved the bias drops nothing, or the same few constraints would take turns for ever.
        if value > best + 1e-12:
            best, working = value, np.flatnonzero(can_rise & can_fall)
        violation[working] = 0.0
        added = _worst(violation, max(MIN_ADDED, len(working) // 2))
        working = np.unique(
            np.concatenate([working, added, _pair(dual.functionals[VALUE], shortfall, can_rise, can_fall)])
        )
        bias = _solve_on(dual, working, multipliers, response, bias)
    raise TrainingError(f"the quadratic program did not converge with σ = {dual.sigma:.3g}; try a smaller sigma or C")


def _worst(violation: Array, count: int) -> Array:
    """Neighbours along a take say the same thing, so peaks come first."""
    violators = np.flatnonzero(violation > TOLERANCE)
    padded = np.concatenate([[0.0], violation, [0.0]])
    own = violation[violators]
    peaks = violators[(own >= padded[violators]) & (own > padded[violators + 2])]
    return peaks[np.argsort(-violation[peaks], kind="stable")[:count]]


def _pair(signs: Array, shortfall: Array, can_rise: Array, can_fall: Array) -> Array:
    """SMO's most violating pair of α. With it, aᵀw = 0 never pins the working set to a corner."""
    pair = []
    for side in (1.0, -1.0):
        if len(movable := np.flatnonzero((can_rise & (side * signs > 0)) | (can_fall & (side * signs < 0)))):
            pair.append(movable[np.argmax(side * signs[movable] * shortfall[movable])])
    return np.array(pair, int)


def _solve_on(dual: Dual, working: Array, multipliers: Array, response: Array, bias: float) -> float:
    """Optimise the working multipliers in place, with the others fixed. The equality's multiplier is the bias."""
    functionals = chosen(dual.functionals, working)
    hessian, signs, before = gram(functionals, dual.sigma), functionals[VALUE], multipliers[working]
    linear = response[working] - hessian @ before - dual.targets[working]
    rows = signs[None] if signs.any() else np.empty((0, len(working)))
    balance = rows @ before
    lower, upper = dual.lower[working], dual.upper[working]
    sense = np.array([0] * len(working) + [EQUALITY] * len(rows), np.intc)
    after, _, flag, info = daqp.solve(
        hessian, linear, rows, np.append(upper, balance), np.append(lower, balance), sense, **DAQP_SETTINGS
    )
    if flag < 0:
        raise TrainingError(f"the takes cannot be separated with σ = {dual.sigma:.3g}; try a smaller sigma or C")
    pressure = info["lam"][: len(working)]
    multipliers[working] = np.where(pressure > 0, upper, np.where(pressure < 0, lower, np.clip(after, lower, upper)))
    return float(info["lam"][-1]) if len(rows) else bias
