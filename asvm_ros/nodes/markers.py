"""The picture as RViz markers. RViz draws the robot itself, from the URDF."""

from collections.abc import Iterator, Sequence

import numpy as np
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker

from asvm_ros.arrays import Array
from asvm_ros.motion.poses import IDENTITY, compose
from asvm_ros.nodes.messages import fill_pose
from asvm_ros.robot.shapes import SPHERE, Shape
from asvm_ros.view.picture import PATH_COLOUR, Picture, grasp_colour, segments

LIFETIME = 1  # s, so that what is no longer drawn goes away
TAKE_STRIDE = 4


def picture_markers(picture: Picture, held: list[Shape], frame_id: str) -> Iterator[Marker]:
    if picture.object_pose is not None:
        for index, shape in enumerate(held):
            yield shape_marker("object", index, shape._replace(pose=compose(picture.object_pose, shape.pose)), frame_id)
    if picture.model is None or (frame := picture.model_frame) is None:
        return
    for index, part in enumerate(picture.model.parts):
        colour = _rgba(grasp_colour(index))
        point = compose(frame, np.append(part.potential.attractor, IDENTITY[3:]))
        yield shape_marker("grasps", index, Shape(SPHERE, np.full(3, 0.03), point, colour=colour), frame_id)
        label = Shape(Marker.TEXT_VIEW_FACING, np.array([0, 0, 0.04]), point + 0.06 * np.eye(7)[2], colour=colour)
        yield shape_marker("names", index, label, frame_id, text=part.name)
        yield _lines("takes", index, segments(part.takes[:, ::TAKE_STRIDE]), 0.002, colour, frame, frame_id)
    yield _lines("path", 0, segments(picture.path_ahead()), 0.006, _rgba(PATH_COLOUR), frame, frame_id)


def shape_marker(namespace: str, index: int, shape: Shape, frame_id: str, text: str = "") -> Marker:
    marker = Marker(ns=namespace, id=index, type=shape.kind, text=text)
    marker.header.frame_id, marker.lifetime.sec = frame_id, LIFETIME
    fill_pose(marker.pose, shape.pose)
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, shape.size)
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = map(float, shape.colour)
    return marker


def _lines(
    namespace: str, index: int, pairs: Array, width: float, colour: tuple[float, ...], pose: Array, frame_id: str
) -> Marker:
    marker = shape_marker(namespace, index, Shape(Marker.LINE_LIST, np.array([width, 0, 0]), pose, colour=colour), frame_id)
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in pairs.reshape(-1, 3).tolist()]
    marker.action = Marker.ADD if marker.points else Marker.DELETE
    return marker


def _rgba(colour: Sequence[int]) -> tuple[float, ...]:
    return *(part / 255 for part in colour), 1.0
