"""A small least-squares problem with inequalities, in compiled code: a call to a solver library costs more than this."""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled

TOLERANCE = 1e-7
MAX_STEPS = 60


@compiled
def factor(matrix: Array, size: int) -> None:
    """Cholesky, in place, of the leading block's lower triangle."""
    for row in range(size):
        for other in range(row + 1):
            rest = matrix[row, other]
            for k in range(other):
                rest -= matrix[row, k] * matrix[other, k]
            matrix[row, other] = sqrt(max(rest, 1e-14)) if row == other else rest / matrix[other, other]


@compiled
def solve(factored: Array, size: int, x: Array) -> None:
    """x ← A⁻¹x."""
    for row in range(size):
        for k in range(row):
            x[row] -= factored[row, k] * x[k]
        x[row] /= factored[row, row]
    for row in range(size - 1, -1, -1):
        for k in range(row + 1, size):
            x[row] -= factored[k, row] * x[k]
        x[row] /= factored[row, row]


@compiled
def inner(a: Array, b: Array) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@compiled
def project(factored: Array, free: Array, rows: Array, most: Array, give: Array) -> Array:
    """The point nearest to `free`, in the metric of the factored Hessian, with rows·x ≤ most.

    An active-set method on the multipliers (Lawson and Hanson). Each row yields by its multiplier times its
    `give`, so that rows which contradict each other still have an answer.
    """
    size, capacity = len(free), 2 * len(free)
    x = free.copy()
    row = _most_violated(x, rows, most, np.empty(0, np.int64))
    if row < 0:
        return x
    active, count = np.empty(capacity, np.int64), 0
    pushes, gram = np.empty((capacity, size)), np.empty((capacity, capacity))
    multipliers, wanted = np.empty(capacity), np.empty(capacity)
    for _ in range(MAX_STEPS):
        if row >= 0:
            active[count], multipliers[count] = row, 0.0
            for joint in range(size):
                pushes[count, joint] = rows[row, joint]
            solve(factored, size, pushes[count])
            count += 1
        for i in range(count):
            wanted[i] = inner(rows[active[i]], free) - most[active[i]]
            for j in range(i + 1):
                gram[i, j] = inner(rows[active[i]], pushes[j]) + (give[active[i]] if i == j else 0.0)
        factor(gram, count)
        solve(gram, count, wanted)
        # Go as far towards the wanted multipliers as keeps them all positive; the one that stops us leaves.
        step, leaving = 1.0, -1
        for i in range(count):
            if wanted[i] < 0.0 and multipliers[i] < step * (multipliers[i] - wanted[i]):
                step, leaving = multipliers[i] / (multipliers[i] - wanted[i]), i
        for i in range(count):
            multipliers[i] += step * (wanted[i] - multipliers[i])
        if leaving >= 0:
            count, row = count - 1, -1
            active[leaving], multipliers[leaving] = active[count], multipliers[count]
            for joint in range(size):
                pushes[leaving, joint] = pushes[count, joint]
            continue
        for joint in range(size):
            x[joint] = free[joint] - inner(multipliers[:count], pushes[:count, joint])
        row = _most_violated(x, rows, most, active[:count])
        if row < 0 or count == capacity:
            break
    return x


@compiled
def _most_violated(x: Array, rows: Array, most: Array, active: Array) -> int:
    worst, excess = -1, TOLERANCE
    for row in range(len(rows)):
        over = inner(rows[row], x) - most[row]
        if over > excess and row not in active:
            worst, excess = row, over
    return worst
