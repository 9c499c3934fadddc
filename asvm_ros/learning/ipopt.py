"""The paper's solver: IPOPT on the dense dual, started from a standard SVM."""

from typing import Any

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.errors import TrainingError
from asvm_ros.learning.dual import Dual, Solution, chosen, gram
from asvm_ros.learning.working_set import solve_working_set
from asvm_ros.motion.kernel import VALUE

MAX_CONSTRAINTS = 5000
OPTIONS = {
    "print_level": 0,
    "sb": "yes",
    "tol": 1e-9,
    "hessian_constant": "yes",
    "jac_c_constant": "yes",
    "mu_strategy": "adaptive",
    "bound_relax_factor": 0.0,
}


class _Callbacks:
    """The methods that cyipopt calls."""

    def __init__(self, dual: Dual, rows: Array) -> None:
        self.matrix, self.targets, self.rows = gram(dual.functionals, dual.sigma), dual.targets, rows
        self.triangle = self.matrix[np.tril_indices(len(self.targets))]

    def objective(self, w: Array) -> float:
        return float(w @ (0.5 * self.matrix @ w - self.targets))

    def gradient(self, w: Array) -> Array:
        return self.matrix @ w - self.targets

    def constraints(self, w: Array) -> Array:
        return self.rows @ w

    def jacobian(self, w: Array) -> Array:
        return self.rows.ravel()

    def hessian(self, w: Array, multipliers: Array, factor: float) -> Array:
        return factor * self.triangle


def solve_ipopt(dual: Dual, start: Solution | None = None) -> Solution:
    """Every solve starts from the SVM, as in the paper, so `start` goes unused."""
    count = len(dual.targets)
    if count > MAX_CONSTRAINTS:
        raise TrainingError(f"solver 'ipopt' takes at most {MAX_CONSTRAINTS} constraints, and these takes give {count}")
    signs = dual.functionals[VALUE]
    rows = signs[None] if signs.any() else np.empty((0, count))
    zeros = np.zeros(len(rows))
    problem = _cyipopt().Problem(count, len(rows), _Callbacks(dual, rows), dual.lower, dual.upper, zeros, zeros)
    for name, value in OPTIONS.items():
        problem.add_option(name, value)
    multipliers, info = problem.solve(_svm_start(dual))
    if info["status"] not in (0, 1):
        raise TrainingError(f"IPOPT failed: {info['status_msg'].decode()}")
    # An interior point never reaches its bounds; one is active where its price exceeds the distance to it.
    multipliers[(dual.lower == 0) & (multipliers < info["mult_x_L"]) & (multipliers < 1e-6)] = 0.0
    return Solution(multipliers, float(info["mult_g"][0]) if len(rows) else 0.0)


def _svm_start(dual: Dual) -> Array:
    """α from the classification constraints alone; β and γ are zero."""
    start = np.zeros(len(dual.targets))
    if len(alpha := np.flatnonzero(dual.functionals[VALUE])):
        svm = Dual(
            chosen(dual.functionals, alpha), dual.targets[alpha], dual.lower[alpha], dual.upper[alpha], dual.sigma
        )
        start[alpha] = solve_working_set(svm).multipliers
    return start


def _cyipopt() -> Any:
    try:
        import cyipopt
    except ImportError as error:
        raise TrainingError("solver 'ipopt' needs the cyipopt package; docs/learning.md says how to add it") from error
    return cyipopt
