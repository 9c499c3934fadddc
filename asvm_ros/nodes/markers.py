"""Shapes to and from markers, and the picture as markers. RViz draws the robot itself, from the URDF."""

from collections.abc import Iterator, Sequence

import numpy as np
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker

from asvm_ros.arrays import Array
from asvm_ros.motion.poses import IDENTITY, compose
from asvm_ros.motion.solids import BOX, CYLINDER, SPHERE, Shape
from asvm_ros.nodes.messages import Refused, fill_pose, read_pose, require_finite
from asvm_ros.view.colours import PATH_COLOUR, grasp_colour
from asvm_ros.view.picture import Picture, segments, sketches

LIFETIME = 1  # s, so that what is no longer drawn goes away
TAKE_STRIDE = 4
OBJECT_FRAME = "object"  # an obstacle in this frame is a part of the object


def read_shape(marker: Marker) -> Shape:
    if marker.type not in (BOX, SPHERE, CYLINDER):
        raise Refused(f"its type is {marker.type}, not CUBE, SPHERE or CYLINDER")
    size, colour = np.array(require_finite([marker.scale.x, marker.scale.y, marker.scale.z])), marker.color
    if size.min() < 0 or not size.any():
        raise Refused(f"its scale is {size.tolist()}")
    round_axes = {BOX: 1, CYLINDER: 2, SPHERE: 3}[marker.type]
    size[:round_axes] = size[:round_axes].max()  # a squashed sphere or cylinder counts as the round one that holds it
    return Shape(marker.type, size, read_pose(marker.pose), colour=(colour.r, colour.g, colour.b, colour.a))


def picture_markers(picture: Picture, frame_id: str) -> Iterator[Marker]:
    for marker in _markers(picture, frame_id):
        marker.lifetime.sec = LIFETIME
        yield marker


def _markers(picture: Picture, frame_id: str) -> Iterator[Marker]:
    for index, shape in enumerate(picture.solids):
        yield shape_marker("scene", index, shape, frame_id)
    if picture.model is None or (frame := picture.model_frame) is None:
        return
    for index, (name, takes, grasp) in enumerate(sketches(picture.model)):
        colour = _rgba(grasp_colour(index))
        if grasp is not None:
            point = compose(frame, np.append(grasp, IDENTITY[3:]))
            yield shape_marker("grasps", index, Shape(SPHERE, np.full(3, 0.03), point, colour=colour), frame_id)
            label = Shape(Marker.TEXT_VIEW_FACING, np.array([0, 0, 0.04]), point + 0.06 * np.eye(7)[2], colour=colour)
            yield shape_marker("names", index, label, frame_id, text=name)
        yield _lines("takes", index, segments(takes[:, ::TAKE_STRIDE]), 0.002, colour, frame, frame_id)
    yield _lines("path", 0, segments(picture.path_ahead()), 0.006, _rgba(PATH_COLOUR), frame, frame_id)


def shape_marker(namespace: str, index: int, shape: Shape, frame_id: str, text: str = "") -> Marker:
    marker = Marker(ns=namespace, id=index, type=shape.kind, text=text)
    marker.header.frame_id = frame_id
    fill_pose(marker.pose, shape.pose)
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, shape.size)
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = map(float, shape.colour)
    return marker


def _lines(
    namespace: str, index: int, pairs: Array, width: float, colour: tuple[float, ...], pose: Array, frame_id: str
) -> Marker:
    marker = shape_marker(
        namespace, index, Shape(Marker.LINE_LIST, np.array([width, 0, 0]), pose, colour=colour), frame_id
    )
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in pairs.reshape(-1, 3).tolist()]
    marker.action = Marker.ADD if marker.points else Marker.DELETE
    return marker


def _rgba(colour: Sequence[int]) -> tuple[float, ...]:
    return *(part / 255 for part in colour), 1.0
