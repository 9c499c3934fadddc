"""Between messages and arrays. The loop refills its messages: a new one costs more than a tick's maths."""

from collections.abc import Sequence
from math import hypot, isfinite
from typing import Any

import numpy as np

from asvm_ros.arrays import Array


class Refused(ValueError):
    """A message that must not be acted on."""


def fill_pose(pose: Any, values: Array | Sequence[float]) -> None:
    p, q = pose.position, pose.orientation
    p.x, p.y, p.z, q.x, q.y, q.z, q.w = values.tolist() if isinstance(values, np.ndarray) else values


def fill_twist(twist: Any, values: Sequence[float]) -> None:
    v, w = twist.linear, twist.angular
    v.x, v.y, v.z, w.x, w.y, w.z = values


def pose_values(pose: Any) -> list[float]:
    p, q = pose.position, pose.orientation
    return [p.x, p.y, p.z, q.x, q.y, q.z, q.w]


def read_numbers(message: Any, count: int) -> Array:
    """Of a Float64MultiArray."""
    if len(message.data) != count:
        raise Refused(f"it has {len(message.data)} values, not {count}")
    return np.array(require_finite(message.data))


def read_pose(pose: Any) -> Array:
    p, q = pose.position, pose.orientation
    length = hypot(q.x, q.y, q.z, q.w)
    require_finite([p.x, p.y, p.z, length])
    if abs(length - 1.0) > 0.1:
        raise Refused(f"its quaternion has length {length:.3g}, not 1")
    return np.array([p.x, p.y, p.z, q.x / length, q.y / length, q.z / length, q.w / length])


def read_vectors(first: Any, second: Any) -> Array:
    """A twist or a wrench."""
    return np.array(require_finite([first.x, first.y, first.z, second.x, second.y, second.z]))


def require_finite(values: Any) -> Any:
    if not isfinite(sum(values)):
        raise Refused("it holds NaN or infinity")
    return values


def require_frame(header: Any, *known: str) -> None:
    """An empty frame_id means the first known frame."""
    if header.frame_id and header.frame_id.lstrip("/") not in known:
        raise Refused(f"its frame_id is {header.frame_id!r}, not {' or '.join(known)}")
