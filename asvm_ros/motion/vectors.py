"""Three-vectors as tuples, which compiled code keeps in registers."""

from math import sqrt

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled

Vector = tuple[float, float, float]
ZERO = (0.0, 0.0, 0.0)


@compiled
def vector_at(row: Array, start: int) -> Vector:
    return row[start], row[start + 1], row[start + 2]


@compiled
def column(table: Array, first_row: int, index: int) -> Vector:
    return table[first_row, index], table[first_row + 1, index], table[first_row + 2, index]


@compiled
def store(row: Array, start: int, v: Vector) -> None:
    row[start], row[start + 1], row[start + 2] = v


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def norm(v: Vector) -> float:
    return sqrt(dot(v, v))


@compiled
def scaled(factor: float, v: Vector) -> Vector:
    return factor * v[0], factor * v[1], factor * v[2]


@compiled
def plus(a: Vector, factor: float, b: Vector) -> Vector:
    """a + factor·b"""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@compiled
def minus(a: Vector, b: Vector) -> Vector:
    return plus(a, -1.0, b)


@compiled
def direction(v: Vector) -> Vector:
    """The unit vector; zero stays zero."""
    return scaled(1.0 / max(norm(v), 1e-150), v)


@compiled
def capped(v: Vector, limit: float) -> Vector:
    length = norm(v)
    return scaled(limit / length, v) if length > limit else v
