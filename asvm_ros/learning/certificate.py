"""Branch and bound: prove that h has no maximum but its attractor, or find where it may have one.

Lengths are in units of σ, from the attractor. A cube is cleared when, throughout it,
(a) the cone is steeper than the kernels can be, or (b) h rises along some direction, or
(c) h curves upwards along some direction, or (d) it lies in the ball around x* in which h is strictly concave.
Outside the region searched, (a) holds everywhere.
"""

from itertools import product
from math import sqrt
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled, lengthy
from asvm_ros.learning.dual import applied
from asvm_ros.learning.taylor import (
    DEGREE,
    FACTORIALS,
    FADED,
    bounds,
    differentiate,
    expand,
    least_on_cube,
    workspace,
)
from asvm_ros.motion.grasp import Potential
from asvm_ros.motion.kernel import CENTRE, SLOPE, VALUE, cone
from asvm_ros.motion.vectors import ZERO, Vector, cross, direction, dot, minus, norm, plus, store, vector_at

CONE_THIRD_DERIVATIVE = 1.155  # times κ/(|x|² + s²): 2/√3, rounded up
ROUNDING = 1e-9  # of the sum of all weights, allowed for in every bound
SMALLEST_CUBE, LARGEST_EXPANDED = 1e-5, 1.6
MAX_CUBES, MAX_TRAPS, TRAP_SPACING = 2_000_000, 24, 0.5

Matrix = tuple[Vector, Vector, Vector]


class Search(NamedTuple):
    traps: Array  # (T, 3) m: places that could not be cleared. None means proof.
    region: Array  # (2, 3) m: corners of the box outside which the cone decides
    cubes: int


class _Scaled(NamedTuple):
    terms: Array
    dimension: int
    steepness: float
    tip: float
    hilbert_norm: float
    rounding: float


def search_traps(h: Potential, dimension: int, margin: float = 0.0) -> Search:
    """With a margin, a place where h is nearly a maximum, its slope under margin·κ, counts as a trap too."""
    terms = h.terms.copy()
    terms[CENTRE:VALUE] = (terms[CENTRE:VALUE] - h.attractor[:, None]) / h.sigma
    terms[SLOPE:] /= h.sigma
    rounding = ROUNDING * np.abs(terms[VALUE:]).sum()
    hilbert_norm = sqrt(max(applied(terms, terms, 1.0).sum(), 0.0) + rounding)
    problem = _Scaled(terms, dimension, h.steepness * h.sigma, h.tip / h.sigma, hilbert_norm, rounding)
    region = _region(problem)
    if ball := _concave_radius(problem):
        traps, cubes = _branch_and_bound(problem, region, ball, margin * problem.steepness)
    else:
        traps, cubes = np.zeros((1, 3)), 0
    return Search(h.attractor + h.sigma * traps, h.attractor + h.sigma * region, cubes)


def _region(h: _Scaled) -> Array:
    """A box so far beyond every support vector that all kernels together are less steep than the cone."""
    gathered = h.terms.copy()
    gathered[CENTRE:VALUE] = 0.0
    gap = FADED
    while bounds(gathered, 0.0, (gap, 0.0, 0.0), 0.0)[0] >= _least_cone_slope(h, gap) and gap < 12:
        gap += 0.25
    points = np.vstack([h.terms[CENTRE:VALUE].T, ZERO])
    padding = gap * (np.arange(3) < h.dimension)
    return np.array([points.min(axis=0) - padding, points.max(axis=0) + padding])


def _concave_radius(h: _Scaled) -> float:
    """A strictly concave ball holds one stationary point at most. Zero if x* is not shown to be a maximum."""
    derivatives = np.zeros((DEGREE + 1,) * 3)
    _expand_with_cone(h, ZERO, workspace(h.terms.shape[1]), derivatives)
    curvature = -np.linalg.eigvalsh(np.array(_hessian(derivatives))[: h.dimension, : h.dimension])[-1]
    frobenius = np.zeros(DEGREE + 1)
    for index in product(range(DEGREE + 1), repeat=3):
        if (order := sum(index)) <= DEGREE:
            frobenius[order] += derivatives[index] ** 2 * FACTORIALS[order] / FACTORIALS[list(index)].prod()
    frobenius = np.sqrt(frobenius)
    for radius in 0.5 ** np.arange(14):
        higher = np.append(frobenius[3:], bounds(h.terms, h.hilbert_norm, ZERO, radius)[1])
        change = higher @ (radius ** np.arange(1, DEGREE) / FACTORIALS[1:DEGREE])
        left = curvature - change - CONE_THIRD_DERIVATIVE * h.steepness * radius / h.tip**2 - h.rounding
        if left > 0 and frobenius[1] < 0.1 * left * radius:  # the maximum itself lies well inside
            return float(radius)
    return 0.0


@compiled
def _least_cone_slope(h: _Scaled, distance: float) -> float:
    return norm(cone(ZERO, h.steepness, h.tip, (max(distance, 0.0), 0.0, 0.0))[1])


@lengthy
def _branch_and_bound(h: _Scaled, region: Array, ball: float, margin: float) -> tuple[Array, int]:
    work, tensors = workspace(h.terms.shape[1]), np.zeros((3, DEGREE + 1, DEGREE + 1, DEGREE + 1))
    traps, found = np.empty((MAX_TRAPS, 3)), 0
    stack, depth = np.empty((512, 4)), 1  # rows: centre, half side
    for axis in range(3):
        stack[0, axis] = (region[0, axis] + region[1, axis]) / 2
    stack[0, 3] = max(minus(vector_at(region[1], 0), vector_at(region[0], 0))) / 2
    cubes = 0
    while depth and found < MAX_TRAPS:
        depth, cubes = depth - 1, cubes + 1
        centre, half_side = vector_at(stack[depth], 0), stack[depth, 3]
        radius = half_side * sqrt(h.dimension)
        if norm(centre) + radius <= ball or _near_any(traps, found, centre, TRAP_SPACING - radius):
            continue
        cleared, nearly_flat = _examine(h, centre, half_side, margin, work, tensors)
        if cleared and not nearly_flat:
            continue
        if nearly_flat or half_side < SMALLEST_CUBE or cubes > MAX_CUBES:
            if not _near_any(traps, found, centre, TRAP_SPACING):
                store(traps[found], 0, centre)
                found += 1
            continue
        for corner in range(1 << h.dimension):
            for axis in range(3):
                side = (corner >> axis & 1) - 0.5 if axis < h.dimension else 0.0
                stack[depth, axis] = centre[axis] + side * half_side
            stack[depth, 3] = half_side / 2
            depth += 1
    return traps[:found], cubes


@compiled
def _near_any(points: Array, count: int, x: Vector, distance: float) -> bool:
    for index in range(count):  # noqa: SIM110
        if norm(minus(vector_at(points[index], 0), x)) < distance:
            return True
    return False


@compiled
def _examine(
    h: _Scaled, centre: Vector, half_side: float, margin: float, work: Array, tensors: Array
) -> tuple[bool, bool]:
    """Whether the cube holds no maximum, and whether its centre is nearly one."""
    radius = half_side * sqrt(h.dimension)
    nearest = max(norm(centre) - radius, 0.0)
    steepest, beyond = bounds(h.terms, h.hilbert_norm, centre, radius)
    if steepest + h.rounding < _least_cone_slope(h, nearest):
        return True, False
    if radius > LARGEST_EXPANDED:
        return False, False

    derivatives, first, second = tensors[0], tensors[1], tensors[2]
    _expand_with_cone(h, centre, work, derivatives)
    gradient, hessian = (derivatives[1, 0, 0], derivatives[0, 1, 0], derivatives[0, 0, 1]), _hessian(derivatives)
    cone_bound = CONE_THIRD_DERIVATIVE * h.steepness / (nearest * nearest + h.tip * h.tip)
    slope_error = beyond * radius**DEGREE / FACTORIALS[DEGREE] + cone_bound * radius * radius / 2 + h.rounding
    curve_error = beyond * radius ** (DEGREE - 1) / FACTORIALS[DEGREE - 1] + cone_bound * radius + h.rounding

    flat = norm(gradient) < margin and norm(centre) > h.tip
    if (
        norm(gradient) > slope_error
        and not flat
        and _rises(derivatives, gradient, hessian, half_side, slope_error, first)
    ):
        return True, False
    upward = _most_convex(hessian, h.dimension)
    differentiate(derivatives, DEGREE, upward, first)
    differentiate(first, DEGREE - 1, upward, second)
    if flat and second[0, 0, 0] < margin:
        return False, True
    return least_on_cube(second, DEGREE - 2, half_side) > curve_error, False


@compiled
def _rises(derivatives: Array, gradient: Vector, hessian: Matrix, half_side: float, error: float, out: Array) -> bool:
    """Try the gradient, then (H² + μ)⁻¹∇h: on a ridge, that is the direction along which the slope changes least."""
    along = gradient
    for _ in range(2):
        differentiate(derivatives, DEGREE, direction(along), out)
        if least_on_cube(out, DEGREE - 1, half_side) > error:
            return True
        a, b, c = _times(hessian, hessian[0]), _times(hessian, hessian[1]), _times(hessian, hessian[2])
        shift = 0.02 * (a[0] + b[1] + c[2])
        a, b, c = (a[0] + shift, a[1], a[2]), (b[0], b[1] + shift, b[2]), (c[0], c[1], c[2] + shift)
        along = _times((cross(b, c), cross(c, a), cross(a, b)), gradient)
    return False


@compiled
def _expand_with_cone(h: _Scaled, x: Vector, work: Array, derivatives: Array) -> None:
    """The cone enters to second order; its third derivative is bounded instead."""
    expand(h.terms, h.dimension, x, work, derivatives)
    value, gradient = cone(ZERO, h.steepness, h.tip, x)
    for row in range(h.dimension):
        derivatives[int(row == 0), int(row == 1), int(row == 2)] += gradient[row]
        for other in range(row, h.dimension):
            i, j, k = int(row == 0) + int(other == 0), int(row == 1) + int(other == 1), int(row == 2) + int(other == 2)
            derivatives[i, j, k] += (h.steepness**2 * (row == other) - gradient[row] * gradient[other]) / value


@compiled
def _hessian(d: Array) -> Matrix:
    return (
        (d[2, 0, 0], d[1, 1, 0], d[1, 0, 1]),
        (d[1, 1, 0], d[0, 2, 0], d[0, 1, 1]),
        (d[1, 0, 1], d[0, 1, 1], d[0, 0, 2]),
    )


@compiled
def _times(matrix: Matrix, v: Vector) -> Vector:
    return dot(matrix[0], v), dot(matrix[1], v), dot(matrix[2], v)


@compiled
def _most_convex(hessian: Matrix, dimension: int) -> Vector:
    """Roughly the eigenvector of the greatest eigenvalue. Any direction keeps the proof sound."""
    shift = max(norm(hessian[0]), norm(hessian[1]), norm(hessian[2]))
    v = (0.6, 0.5, 0.62 if dimension == 3 else 0.0)
    for _ in range(24):
        v = direction(plus(_times(hessian, v), shift, v))
    return v
