"""The paper's three kinds of constraint on h, as pieces of the dual."""

from dataclasses import dataclass

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.learning.dual import Dual, Solution, support_terms
from asvm_ros.motion.grasp import Potential
from asvm_ros.motion.kernel import CENTRE, SLOPE, TERM_ROWS, VALUE, cone
from asvm_ros.motion.vectors import Vector, column, dot

HARD = 1e6  # a price of slack that is never paid where the constraint can be met


@dataclass(frozen=True)
class Prior:
    """What is fixed about h before its support vectors are found."""

    attractor: Array  # (3,) m
    dimension: int
    sigma: float  # m
    steepness: float  # 1/m
    tip: float  # m

    def separation(self, points: Array, labels: Array, price: Array | float) -> Dual:
        """α, eq. 3: y·h(x) ≥ 1."""
        return self._dual(points, labels, np.zeros_like(points), 1.0, 0.0, price)

    def ascent(self, points: Array, headings: Array, slope: Array | float, price: Array | float) -> Dual:
        """β, eq. 4: ∇h(x)·û ≥ slope. Scaled by σ, a derivative weighs as much in K as a value."""
        return self._dual(points, 0.0, self.sigma * headings, self.sigma * slope, 0.0, price)

    def stationarity(self) -> Dual:
        """γ, eq. 5: ∇h(x*) = 0."""
        points = np.tile(self.attractor, (self.dimension, 1))
        return self._dual(points, 0.0, self.sigma * np.eye(3)[: self.dimension], 0.0, -1e3 * HARD, 1e3 * HARD)

    def potential(self, dual: Dual, solution: Solution) -> Potential:
        terms = support_terms(dual, solution.multipliers)
        return Potential(terms, self.sigma, solution.bias, self.attractor, self.steepness, self.tip)

    def _dual(
        self,
        points: Array,
        value: Array | float,
        slope: Array,
        least: Array | float,
        lower: float,
        upper: Array | float,
    ) -> Dual:
        functionals = np.empty((TERM_ROWS, len(points)))
        functionals[CENTRE:VALUE], functionals[VALUE], functionals[SLOPE:] = points.T, value, slope.T
        # The cone changes only the linear term: the kernels have to supply what it does not.
        targets = least - _applied_to_cone(functionals, tuple(self.attractor), self.steepness, self.tip)
        return Dual(functionals, targets, np.full(len(points), lower), np.full(len(points), upper), self.sigma)


@compiled
def _applied_to_cone(functionals: Array, attractor: Vector, steepness: float, tip: float) -> Array:
    out = np.empty(functionals.shape[1])
    for index in range(len(out)):
        value, gradient = cone(attractor, steepness, tip, column(functionals, CENTRE, index))
        out[index] = functionals[VALUE, index] * value + dot(column(functionals, SLOPE, index), gradient)
    return out
