"""How an object flies, compiled, and two extended Kalman filters that follow it: of its path, and of its tumbling.

The acceleration is g + |v|²(c₁û + c₂ŝ + c₃n̂): drag, side force and lift. A tumbling object meets the air differently
as it goes, so the coefficients are curves over the time of flight, and their knots are part of the filter's state.
The object turns as a rigid body under no torque.
"""

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import advanced, displacement, inverse, quaternion_at, rotated
from asvm_ros.motion.vectors import Vector, cross, dot, norm, plus, scaled, store, vector_at

GRAVITY = (0.0, 0.0, -9.81)
KNOTS = 6
# The path's state: the centre of mass, its velocity, and three coefficients for each knot.
VELOCITY, AIR, PATH_STATE = 3, 6, 6 + 3 * KNOTS
# The tumbling's: a pose whose position is unused, then the angular momentum in the world, over the mean inertia.
MOMENTUM, TUMBLE_STATE = 7, 10


@compiled
def _directions(v: Vector) -> tuple[Vector, Vector, Vector]:
    """Each as long as |v|², but side force and lift vanish in a vertical fall, where they have no direction."""
    side = (v[1], -v[0], 0.0)
    return scaled(norm(v), v), scaled(norm(v), side), cross(side, v)


@compiled
def _knot(phase: float) -> tuple[int, float]:
    """The place in the state of the knot before this share of a flight, and the share of the next one."""
    position = min(max(phase, 0.0), 1.0 - 1e-9) * (KNOTS - 1)
    return AIR + 3 * int(position), position - int(position)


@compiled
def _acceleration(path: Array, v: Vector, phase: float) -> Vector:
    (knot, share), total = _knot(phase), GRAVITY
    for index, direction in enumerate(_directions(v)):
        total = plus(total, (1 - share) * path[knot + index] + share * path[knot + 3 + index], direction)
    return total


@compiled
def fly(path: Array, phase: float, interval: float) -> None:
    """One midpoint step."""
    v = vector_at(path, VELOCITY)
    a = _acceleration(path, plus(v, interval / 2, _acceleration(path, v, phase)), phase)
    store(path, 0, plus(plus(vector_at(path, 0), interval, v), interval * interval / 2, a))
    store(path, VELOCITY, plus(v, interval, a))


@compiled
def spin(tumble: Array, inverse_inertia: Array, momentum: Vector) -> Vector:
    """The angular velocity in the world that this momentum gives."""
    rotation = quaternion_at(tumble, 3)
    own = rotated(inverse(rotation), momentum)
    rows = vector_at(inverse_inertia[0], 0), vector_at(inverse_inertia[1], 0), vector_at(inverse_inertia[2], 0)
    return rotated(rotation, (dot(rows[0], own), dot(rows[1], own), dot(rows[2], own)))


@compiled
def turn(tumble: Array, inverse_inertia: Array, interval: float) -> None:
    """One midpoint step."""
    twist, momentum = np.zeros(6), vector_at(tumble, MOMENTUM)
    store(twist, 3, spin(tumble, inverse_inertia, momentum))
    store(twist, 3, spin(advanced(tumble, twist, interval / 2), inverse_inertia, momentum))
    for index, value in enumerate(advanced(tumble, twist, interval)):
        tumble[index] = value


@compiled
def follow_path(path: Array, covariance: Array, phase: float, interval: float, seen: Vector, noise: float) -> float:
    """Step on, and take in a measured centre of mass. Returns the surprise, as a squared number of deviations."""
    v, rates = vector_at(path, VELOCITY), np.zeros((3, PATH_STATE))  # ∂a/∂state
    (knot, share), a = _knot(phase), _acceleration(path, v, phase)
    for index, direction in enumerate(_directions(v)):
        nudge = (1.0 * (index == 0), 1.0 * (index == 1), 1.0 * (index == 2))
        nudged = _acceleration(path, plus(v, 1e-4, nudge), phase)
        for axis in range(3):
            rates[axis, VELOCITY + index] = (nudged[axis] - a[axis]) / 1e-4
            rates[axis, knot + index] = (1 - share) * direction[axis]
            rates[axis, knot + 3 + index] = share * direction[axis]
    change = np.zeros((6, PATH_STATE))
    for axis in range(3):
        for entry in range(PATH_STATE):
            change[axis, entry] = interval * (interval / 2 * rates[axis, entry] + (entry == VELOCITY + axis))
            change[VELOCITY + axis, entry] = interval * rates[axis, entry]
    fly(path, phase, interval)
    _spread(covariance, change)
    correction, surprise = _correct(covariance, plus(seen, -1.0, vector_at(path, 0)), noise)
    for entry in range(PATH_STATE):
        path[entry] += correction[entry]
    return surprise


@compiled
def follow_tumble(
    tumble: Array, covariance: Array, inverse_inertia: Array, interval: float, seen: Array, noise: float
) -> float:
    """The same for a measured pose's rotation. The covariance is of a small turn in the world, and of the momentum."""
    change, momentum = np.zeros((3, 6)), vector_at(tumble, MOMENTUM)
    for index in range(3):
        axis = (1.0 * (index == 0), 1.0 * (index == 1), 1.0 * (index == 2))
        by_turn, by_momentum = spin(tumble, inverse_inertia, cross(momentum, axis)), spin(tumble, inverse_inertia, axis)
        for row in range(3):
            change[row, index], change[row, 3 + index] = interval * by_turn[row], interval * by_momentum[row]
    turn(tumble, inverse_inertia, interval)
    _spread(covariance, change)
    correction, surprise = _correct(covariance, vector_at(displacement(tumble, seen), 3), noise)
    twist = np.zeros(6)
    store(twist, 3, vector_at(correction, 0))
    for index, value in enumerate(advanced(tumble, twist, 1.0)):
        tumble[index] = value
    store(tumble, MOMENTUM, plus(momentum, 1.0, vector_at(correction, 3)))
    return surprise


@compiled
def _spread(covariance: Array, change: Array) -> None:
    """P ← FPFᵀ, where F is the identity plus `change` in its first rows."""
    _add_rows(covariance, change)
    _add_rows(covariance.T, change)


@compiled
def _add_rows(matrix: Array, change: Array) -> None:
    added = np.empty(len(change))
    for column in range(len(matrix)):
        for row in range(len(change)):
            added[row] = 0.0
            for entry in range(len(matrix)):
                added[row] += change[row, entry] * matrix[entry, column]
        for row in range(len(change)):
            matrix[row, column] += added[row]


@compiled
def _correct(covariance: Array, error: Vector, noise: float) -> tuple[Array, float]:
    """Kalman's update for a measurement of the state's first three entries, one at a time."""
    size, surprise = len(covariance), 0.0
    correction = np.zeros(size)
    for axis in range(3):
        shared, variance = covariance[axis].copy(), covariance[axis, axis] + noise * noise
        innovation = error[axis] - correction[axis]
        surprise += innovation * innovation / variance
        for row in range(size):
            correction[row] += shared[row] * innovation / variance
            for column in range(size):
                covariance[row, column] -= shared[row] * shared[column] / variance
    return correction, surprise
