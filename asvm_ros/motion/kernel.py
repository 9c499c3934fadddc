"""The support-vector sum, eq. 9 of Shukla and Billard (2012). Training, proof and control all use this copy.

A term is a functional a·h(z) + d·∇h(z): an α vector has d = 0, a β or γ vector has a = 0.
A table of terms has one column per term, so that sums over it vectorise.
"""

from math import sqrt

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled, inlined
from asvm_ros.motion.vectors import Vector, column, dot, minus, plus, scaled

# Rows of a table of terms: z, a, d.
CENTRE, VALUE, SLOPE, TERM_ROWS = 0, 3, 4, 7


@inlined
def gaussian(exponent: float) -> float:
    """exp(−exponent), to within 1e-13. Unlike a call to exp, a polynomial vectorises."""
    t = min(exponent, 64.0) * (-1 / 128)
    high = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880 + t * (1 / 3628800))))
    value = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * high)))))
    for _ in range(7):
        value *= value
    return value


@inlined
def term(terms: Array, index: int, curvature: float, x: Vector) -> tuple[float, Vector]:
    """One term's value and gradient at x; curvature is 1/σ²."""
    r, slope = minus(x, column(terms, CENTRE, index)), column(terms, SLOPE, index)
    k = gaussian(0.5 * curvature * dot(r, r))
    value = k * (terms[VALUE, index] + curvature * dot(slope, r))
    return value, plus(scaled(curvature * k, slope), -curvature * value, r)


@compiled
def kernel_sum(terms: Array, count: int, sigma: float, x: Vector) -> tuple[float, Vector]:
    curvature = 1.0 / (sigma * sigma)
    total = gx = gy = gz = 0.0
    for index in range(count):
        value, gradient = term(terms, index, curvature, x)
        total += value
        gx += gradient[0]
        gy += gradient[1]
        gz += gradient[2]
    return total, (gx, gy, gz)


@compiled
def cone(attractor: Vector, steepness: float, tip: float, x: Vector) -> tuple[float, Vector]:
    """The mean function −κ·sqrt(|x − x*|² + s²) and its gradient. It leads home where the kernels have faded."""
    offset = minus(x, attractor)
    distance = sqrt(dot(offset, offset) + tip * tip)
    return -steepness * distance, scaled(-steepness / distance, offset)
