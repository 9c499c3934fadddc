"""Rigid motion in compiled code. A pose is (7,): position, then a quaternion in ROS order. A twist is (6,): v, ω."""

from math import atan2, cos, sin, sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.vectors import Vector, cross, direction, dot, minus, norm, plus, scaled, store, vector_at

Quaternion = tuple[Vector, float]
STILL = np.zeros(6)  # a twist
IDENTITY = np.array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])


@compiled
def quaternion_at(row: Array, start: int) -> Quaternion:
    return vector_at(row, start), row[start + 3]


@compiled
def inverse(q: Quaternion) -> Quaternion:
    return scaled(-1.0, q[0]), q[1]


@compiled
def product(a: Quaternion, b: Quaternion) -> Quaternion:
    return plus(plus(cross(a[0], b[0]), a[1], b[0]), b[1], a[0]), a[1] * b[1] - dot(a[0], b[0])


@compiled
def rotated(q: Quaternion, v: Vector) -> Vector:
    twice = scaled(2.0, cross(q[0], v))
    return plus(plus(v, q[1], twice), 1.0, cross(q[0], twice))


@compiled
def turn_between(start: Quaternion, goal: Quaternion) -> Vector:
    """The shortest rotation vector that takes start to goal, in the frame that both are given in."""
    axis, w = product(goal, inverse(start))
    return scaled(2.0 * atan2(norm(axis), abs(w)) * (1.0 if w >= 0.0 else -1.0), direction(axis))


@compiled
def to_world(pose: Array, point: Vector) -> Vector:
    return plus(vector_at(pose, 0), 1.0, rotated(quaternion_at(pose, 3), point))


@compiled
def to_local(pose: Array, point: Vector) -> Vector:
    return rotated(inverse(quaternion_at(pose, 3)), minus(point, vector_at(pose, 0)))


@compiled
def _store_pose(out: Array, position: Vector, q: Quaternion) -> None:
    length = sqrt(dot(q[0], q[0]) + q[1] * q[1])
    store(out, 0, position)
    store(out, 3, scaled(1.0 / length, q[0]))
    out[6] = q[1] / length


@compiled
def compose(parent: Array, child: Array) -> Array:
    out = np.empty(7)
    _store_pose(out, to_world(parent, vector_at(child, 0)), product(quaternion_at(parent, 3), quaternion_at(child, 3)))
    return out


@compiled
def inverse_pose(pose: Array) -> Array:
    out = np.empty(7)
    _store_pose(out, to_local(pose, (0.0, 0.0, 0.0)), inverse(quaternion_at(pose, 3)))
    return out


@compiled
def turned(pose: Array, vectors: Array) -> Array:
    """A twist or a wrench along a frame's axes, along its parent's."""
    out = np.empty(6)
    for start in (0, 3):
        store(out, start, rotated(quaternion_at(pose, 3), vector_at(vectors, start)))
    return out


@compiled
def displacement(start: Array, goal: Array) -> Array:
    """The twist that takes one pose to another in a second."""
    out = np.empty(6)
    store(out, 0, minus(vector_at(goal, 0), vector_at(start, 0)))
    store(out, 3, turn_between(quaternion_at(start, 3), quaternion_at(goal, 3)))
    return out


@compiled
def advanced(pose: Array, twist: Array, seconds: float) -> Array:
    out, spin = np.empty(7), vector_at(twist, 3)
    half_angle = norm(spin) * seconds / 2
    turn = scaled(sin(half_angle), direction(spin)), cos(half_angle)
    _store_pose(out, plus(vector_at(pose, 0), seconds, vector_at(twist, 0)), product(turn, quaternion_at(pose, 3)))
    return out


@compiled
def separation(first: Array, second: Array) -> tuple[float, float]:
    """Distance in m and angle in rad."""
    twist = displacement(first, second)
    return norm(vector_at(twist, 0)), norm(vector_at(twist, 3))
