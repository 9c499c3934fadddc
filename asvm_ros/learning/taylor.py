"""Taylor polynomials of a support-vector sum, with bounds on what they leave out. Here σ = 1.

The n-th derivative of exp(−t²/2) is (−1)ⁿ Heₙ(t) exp(−t²/2), and a Gaussian is a product over its axes.
"""

from math import factorial, prod, sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.kernel import CENTRE, SLOPE, VALUE, gaussian
from asvm_ros.motion.vectors import Vector, column, minus, norm

DEGREE = 5
FACTORIALS = np.array([float(factorial(n)) for n in range(DEGREE + 3)])
# No derivative of order n exceeds this times the sum's norm in the kernel's Hilbert space: sqrt((2n − 1)!!).
HILBERT_BOUND = sqrt(prod(range(1, 2 * DEGREE + 2, 2)))
# Cramér's inequality: |Heₙ(t)| exp(−t²/4) ≤ 1.0865 sqrt(n!).
VALUE_BOUND, SLOPE_BOUND = 1.0865 * sqrt(factorial(DEGREE + 1)), 1.0865 * sqrt(factorial(DEGREE + 2))
FADED = 2.0  # from this distance on, a term's gradient only falls


@compiled
def workspace(count: int) -> Array:
    return np.empty((4, DEGREE + 2, count))


@compiled
def expand(terms: Array, dimension: int, x: Vector, work: Array, derivatives: Array) -> None:
    """derivatives[i, j, k] = ∂ˣⁱ∂ʸʲ∂ᶻᵏ of the sum at x, for i + j + k ≤ DEGREE."""
    count = terms.shape[1]
    for axis in range(3):
        table, centre = work[axis], x[axis]
        for s in range(count):
            t = centre - terms[CENTRE + axis, s]
            table[0, s] = gaussian(0.5 * t * t)
            table[1, s] = -t * table[0, s]
        for n in range(1, DEGREE + 1):
            lowest, low, high = table[n - 1], table[n], table[n + 1]
            for s in range(count):
                high[s] = (terms[CENTRE + axis, s] - centre) * low[s] - n * lowest[s]
    along_x, along_y, along_z, level, tilted = work[0], work[1], work[2], work[3, 0], work[3, 1]
    # A term is a·k − d·∇k, with k centred on it.
    for i in range(DEGREE + 1):
        for j in range(DEGREE + 1 - i):
            x0, x1, y0, y1 = along_x[i], along_x[i + 1], along_y[j], along_y[j + 1]
            for s in range(count):
                level[s] = (terms[VALUE, s] * x0[s] - terms[SLOPE, s] * x1[s]) * y0[s] - terms[SLOPE + 1, s] * x0[
                    s
                ] * y1[s]
            for s in range(count):
                tilted[s] = terms[SLOPE + 2, s] * x0[s] * y0[s]
            for k in range(DEGREE + 1 - i - j if dimension == 3 else 1):
                total = 0.0
                for s in range(count):
                    total += level[s] * along_z[k, s] - tilted[s] * along_z[k + 1, s]
                derivatives[i, j, k] = total


@compiled
def bounds(terms: Array, hilbert_norm: float, x: Vector, radius: float) -> tuple[float, float]:
    """Within radius of x: the most that the gradient can be, and any derivative of order DEGREE + 1."""
    gradient = beyond = 0.0
    for s in range(terms.shape[1]):
        distance = max(norm(minus(x, column(terms, CENTRE, s))) - radius, 0.0)
        value, slope = abs(terms[VALUE, s]), norm(column(terms, SLOPE, s))
        fade = gaussian(0.25 * distance * distance)
        beyond += (VALUE_BOUND * value + SLOPE_BOUND * slope) * fade
        least = max(distance, FADED)
        gradient += (value * least + slope * least * least) * fade * fade
    return gradient, min(beyond, HILBERT_BOUND * hilbert_norm)


@compiled
def differentiate(derivatives: Array, order: int, along: Vector, out: Array) -> None:
    """From a function's derivatives up to `order`, those of its derivative along a vector, up to order − 1."""
    for i in range(order):
        for j in range(order - i):
            for k in range(order - i - j):
                out[i, j, k] = (
                    along[0] * derivatives[i + 1, j, k]
                    + along[1] * derivatives[i, j + 1, k]
                    + along[2] * derivatives[i, j, k + 1]
                )


@compiled
def least_on_cube(derivatives: Array, order: int, half_side: float) -> float:
    """A lower bound on the Taylor polynomial of this order over the cube."""
    least, power_i = derivatives[0, 0, 0], 1.0
    for i in range(order + 1):
        power_j = power_i
        for j in range(order + 1 - i):
            power = power_j
            for k in range(order + 1 - i - j):
                if i + j + k:
                    most = derivatives[i, j, k] * power
                    # An even power is never negative.
                    least += -abs(most) if (i | j | k) & 1 else min(most, 0.0)
                power *= half_side / (k + 1)
            power_j *= half_side / (j + 1)
        power_i *= half_side / (i + 1)
    return least
