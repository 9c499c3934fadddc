"""A URDF's boxes, cylinders and spheres, and spheres that cover them."""

from itertools import product
from math import hypot
from typing import Any

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.motion.poses import to_world
from asvm_ros.motion.solids import BOX, CYLINDER, SPHERE, Shape

LARGEST_CELL, THINNEST = 0.25, 0.001  # m


def read_shapes(model: Any, xml: str, visual: bool = False) -> list[Shape]:
    """A URDF's primitives, on the joints of a model built from it."""
    geometry = pin.buildGeomFromUrdfString(model, xml, pin.VISUAL if visual else pin.COLLISION)
    shapes = [
        Shape(*_primitive(part.geometry), pin.SE3ToXYZQUAT(part.placement), part.parentJoint, tuple(part.meshColor))
        for part in geometry.geometryObjects
    ]
    return [shape._replace(size=shape.size.clip(THINNEST)) for shape in shapes if shape.size.any()]


def _primitive(solid: Any) -> tuple[int, Array]:
    if hasattr(solid, "halfSide"):
        return BOX, 2 * solid.halfSide
    if hasattr(solid, "halfLength"):
        return CYLINDER, 2 * np.array([solid.radius, solid.radius, solid.halfLength])
    return SPHERE, np.full(3, 2 * solid.radius)


def rod(start: Array, end: Array, radius: float, joint: int) -> Shape:
    """A cylinder from one point to another, for a link whose shape is not known."""
    length = float(lengths(end - start))
    if length < radius:
        return Shape(SPHERE, np.full(3, 2 * radius), np.append((start + end) / 2, [0, 0, 0, 1]), joint)
    turn = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), unit(end - start)).coeffs()
    return Shape(CYLINDER, np.array([2 * radius, 2 * radius, length]), np.append((start + end) / 2, turn), joint)


def covering_spheres(shape: Shape) -> list[tuple[float, ...]]:
    """Cut the shape into cells and put a sphere round each: its centre in the joint's frame, and its radius."""
    counts = np.ones(3, int)
    radius = shape.size[0] / 2
    if shape.kind == CYLINDER:
        counts[2] = np.ceil(shape.size[2] / radius)
        radius = hypot(radius, shape.size[2] / counts[2] / 2)
    elif shape.kind == BOX:
        cell = np.clip(shape.size.min(), shape.size.max() / 8, max(LARGEST_CELL, shape.size.max() / 8))
        counts = np.ceil(shape.size / cell - 0.3).clip(1).astype(int)
        radius = lengths(shape.size / counts) / 2
    centres = (np.array(list(product(*map(range, counts)))) - (counts - 1) / 2) * shape.size / counts
    return [(*to_world(shape.pose, tuple(centre)), radius) for centre in centres]
