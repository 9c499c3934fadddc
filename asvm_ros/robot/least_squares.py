"""Small least squares with inequalities, compiled: the call to a solver library alone would cost more."""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import borrowing, compiled

TOLERANCE = 1e-7
JOINT_GIVE, DAMPER_GIVE = 1e-8, 1e-4
MAX_STEPS = 60


@borrowing
def factor(matrix: Array, done: int, size: int) -> None:
    """Cholesky, in place, of the leading block's lower triangle, of which `done` rows are factored already."""
    for row in range(done, size):
        for other in range(row + 1):
            rest = matrix[row, other]
            for k in range(other):
                rest -= matrix[row, k] * matrix[other, k]
            matrix[row, other] = sqrt(max(rest, 1e-14)) if row == other else rest / matrix[other, other]


@borrowing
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


@borrowing
def inner(a: Array, b: Array) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@compiled
def room_to_project(size: int) -> Array:
    return np.empty((4 * size + 4, 2 * size))


@borrowing
def project(factored: Array, x: Array, rows: Array, room: Array) -> None:
    """Move x to the nearest point, in the metric of the factored Hessian, at which rows[:, :-1]·x ≤ rows[:, -1].

    An active-set method on the multipliers (Lawson and Hanson). Each row gives a little under load, so that rows
    which contradict each other still have an answer. The first 2·len(x), which bound single joints, give least.
    """
    size, capacity = len(x), 2 * len(x)
    row = _most_violated(x, rows, x, 0)
    if row < 0:
        return
    gram, pushes = room[:capacity], room[capacity : 2 * capacity]
    free, active, multipliers, wanted = room[-4, :size], room[-3], room[-2], room[-1]
    for joint in range(size):
        free[joint] = x[joint]
    count = factored_rows = 0
    for _ in range(MAX_STEPS):
        if row >= 0:
            active[count], multipliers[count] = row, 0.0
            for joint in range(size):
                pushes[count, joint] = rows[row, joint]
            solve(factored, size, pushes[count])
            count += 1
        for i in range(factored_rows, count):
            own = rows[int(active[i])]
            for j in range(i + 1):
                gram[i, j] = inner(own[:size], pushes[j])
            gram[i, i] += JOINT_GIVE if active[i] < 2 * size else DAMPER_GIVE
        factor(gram, factored_rows, count)
        factored_rows = count
        for i in range(count):
            wanted[i] = inner(free, rows[int(active[i])]) - rows[int(active[i]), size]
        solve(gram, count, wanted)
        # Go as far towards the wanted multipliers as keeps them all positive; the one that stops us leaves.
        step, leaving = 1.0, -1
        for i in range(count):
            if wanted[i] < 0.0 and multipliers[i] < step * (multipliers[i] - wanted[i]):
                step, leaving = multipliers[i] / (multipliers[i] - wanted[i]), i
        for i in range(count):
            multipliers[i] += step * (wanted[i] - multipliers[i])
        if leaving >= 0:
            count, row, factored_rows = count - 1, -1, leaving
            active[leaving], multipliers[leaving] = active[count], multipliers[count]
            for joint in range(size):
                pushes[leaving, joint] = pushes[count, joint]
            continue
        for joint in range(size):
            x[joint] = free[joint]
            for i in range(count):
                x[joint] -= multipliers[i] * pushes[i, joint]
        row = _most_violated(x, rows, active, count)
        if row < 0 or count == capacity:
            break


@borrowing
def _most_violated(x: Array, rows: Array, active: Array, count: int) -> int:
    worst, excess = -1, TOLERANCE
    for row in range(len(rows)):
        over = -rows[row, len(x)]
        for joint in range(len(x)):
            over += rows[row, joint] * x[joint]
        if over > excess and row not in active[:count]:
            worst, excess = row, over
    return worst
