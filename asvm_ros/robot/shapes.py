"""Boxes, cylinders and spheres: read from a URDF, covered by spheres, and measured against."""

from math import ceil, copysign, hypot
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import to_world
from asvm_ros.motion.vectors import Vector, direction, norm

BOX, SPHERE, CYLINDER = 1, 2, 3  # as in visualization_msgs/Marker


class Shape(NamedTuple):
    kind: int
    size: Array  # (3,) m, full extents; a cylinder's axis is z
    pose: Array  # (7,) in the frame of its joint
    joint: int = 0  # Pinocchio's index; 0 is the root
    colour: tuple[float, ...] = (0.6, 0.6, 0.6, 1.0)


def read_shapes(model: Any, urdf: Path, visual: bool = False) -> list[Shape]:
    """A URDF's primitives, on the joints of a model built from it."""
    geometry = pin.buildGeomFromUrdf(model, str(urdf), pin.VISUAL if visual else pin.COLLISION)
    return [
        Shape(*_primitive(part.geometry), pin.SE3ToXYZQUAT(part.placement), part.parentJoint, tuple(part.meshColor))
        for part in geometry.geometryObjects
    ]


def _primitive(solid: Any) -> tuple[int, Array]:
    if hasattr(solid, "halfSide"):
        return BOX, 2 * solid.halfSide
    if hasattr(solid, "halfLength"):
        return CYLINDER, 2 * np.array([solid.radius, solid.radius, solid.halfLength])
    return SPHERE, np.full(3, 2 * solid.radius)


def covering_spheres(shape: Shape) -> list[tuple[float, ...]]:
    """Spheres in a row along the longest axis that together hold the shape: centre in its joint's frame, radius."""
    if shape.kind == SPHERE:
        return [(*shape.pose[:3], shape.size[0] / 2)]
    axis = 2 if shape.kind == CYLINDER else int(shape.size.argmax())
    girth = shape.size[0] / 2 if shape.kind == CYLINDER else hypot(*np.delete(shape.size, axis)) / 2
    count = ceil(shape.size[axis] / (1.2 * girth))
    spacing = shape.size[axis] / count
    centres = (np.arange(count)[:, None] - (count - 1) / 2) * spacing * np.eye(3)[axis]
    return [(*to_world(shape.pose, tuple(centre)), hypot(girth, spacing / 2)) for centre in centres]


@compiled
def signed_distance(kind: int, half: Vector, x: Vector) -> tuple[float, Vector]:
    """From a shape with these half extents to a point in its frame, and the outward normal there."""
    if kind == SPHERE:
        return norm(x) - half[0], direction(x)
    if kind == CYLINDER:
        distance, normal = _from_box((half[0], 1e9, half[2]), (hypot(x[0], x[1]), 0.0, x[2]))
        radial = direction((x[0], x[1], 0.0))
        return distance, (normal[0] * radial[0], normal[0] * radial[1], normal[2])
    return _from_box(half, x)


@compiled
def _from_box(half: Vector, x: Vector) -> tuple[float, Vector]:
    gaps = abs(x[0]) - half[0], abs(x[1]) - half[1], abs(x[2]) - half[2]
    widest = max(gaps)
    if widest > 0.0:
        way_out = max(gaps[0], 0.0), max(gaps[1], 0.0), max(gaps[2], 0.0)
        widest = norm(way_out)
    else:
        way_out = 1.0 * (gaps[0] == widest), 1.0 * (gaps[1] == widest), 1.0 * (gaps[2] == widest)
    return widest, direction((copysign(way_out[0], x[0]), copysign(way_out[1], x[1]), copysign(way_out[2], x[2])))
