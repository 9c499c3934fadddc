"""Boxes, cylinders and spheres, and the distance to them."""

from math import copysign
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import borrowing, compiled
from asvm_ros.motion.poses import inverse, quaternion_at, rotated
from asvm_ros.motion.vectors import Vector, cross, direction, minus, norm, plus, vector_at

BOX, SPHERE, CYLINDER = 1, 2, 3  # as in visualization_msgs/Marker
# Columns of a table of solids: the pose and twist in the world, the kind, half extents, and whether it is the object's.
POSE, TWIST, KIND, HALF, OF_OBJECT, SOLID_COLUMNS = 0, 7, 13, 14, 17, 18
NO_SOLIDS = np.empty((0, SOLID_COLUMNS))


class Shape(NamedTuple):
    kind: int
    size: Array  # (3,) m, full extents; a cylinder's axis is z
    pose: Array  # (7,) in the frame of whatever carries it
    joint: int = 0  # Pinocchio's index; 0 is the root
    colour: tuple[float, ...] = (0.6, 0.6, 0.6, 1.0)


def solid_row(shape: Shape, of_object: bool = False) -> Array:
    return np.concatenate([shape.pose, np.zeros(6), [shape.kind], shape.size / 2, [of_object]])


@borrowing
def distance_to(solid: Array, point: Vector) -> tuple[float, Vector]:
    """The signed distance from a solid to a point, and the outward normal there."""
    rotation, half = quaternion_at(solid, POSE + 3), vector_at(solid, HALF)
    x = minus(point, vector_at(solid, POSE))
    if solid[KIND] == SPHERE:
        return norm(x) - half[0], direction(x)
    x = rotated(inverse(rotation), x)
    if solid[KIND] == CYLINDER:
        distance, normal = _from_box((half[0], 1e9, half[2]), (norm((x[0], x[1], 0.0)), 0.0, x[2]))
        radial = direction((x[0], x[1], 0.0))
        normal = normal[0] * radial[0], normal[0] * radial[1], normal[2]
    else:
        distance, normal = _from_box(half, x)
    return distance, rotated(rotation, normal)


@borrowing
def velocity_at(solid: Array, point: Vector) -> Vector:
    return plus(vector_at(solid, TWIST), 1.0, cross(vector_at(solid, TWIST + 3), minus(point, vector_at(solid, POSE))))


@compiled
def _from_box(half: Vector, x: Vector) -> tuple[float, Vector]:
    gaps = abs(x[0]) - half[0], abs(x[1]) - half[1], abs(x[2]) - half[2]
    widest = max(gaps[0], gaps[1], gaps[2])
    if widest > 0.0:
        way_out = max(gaps[0], 0.0), max(gaps[1], 0.0), max(gaps[2], 0.0)
        widest = norm(way_out)
    else:
        way_out = 1.0 * (gaps[0] == widest), 1.0 * (gaps[1] == widest), 1.0 * (gaps[2] == widest)
    return widest, direction((copysign(way_out[0], x[0]), copysign(way_out[1], x[1]), copysign(way_out[2], x[2])))
