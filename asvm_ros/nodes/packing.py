"""The loop's messages to and from their bytes (CDR). rclpy's own conversions cost more than a tick's maths."""

from array import array
from functools import lru_cache
from struct import Struct
from typing import Any

from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from asvm_ros.nodes.messages import fill_pose, fill_twist

PACKED_KINDS = (TwistStamped, PoseStamped, JointState, Float64MultiArray)
LITTLE_ENDIAN = b"\0\1\0\0"  # alignment counts from its end
COUNT, STAMP, TWIST, POSE = (Struct(layout) for layout in ("<I", "<iI", "<6d", "<7d"))
EMPTY_LAYOUT = bytes(8)
STAMP_END = len(LITTLE_ENDIAN) + STAMP.size


def pack(message: Any) -> bytes:
    """A Float64MultiArray's layout is left empty, as a forward controller takes it."""
    kind, data = type(message), _opening(message)
    if kind is TwistStamped:
        v, w = message.twist.linear, message.twist.angular
        return _aligned(data) + TWIST.pack(v.x, v.y, v.z, w.x, w.y, w.z)
    if kind is PoseStamped:
        p, q = message.pose.position, message.pose.orientation
        return _aligned(data) + POSE.pack(p.x, p.y, p.z, q.x, q.y, q.z, q.w)
    for values in _sequences(message):
        data += COUNT.pack(len(values))
        if values:
            data = _aligned(data) + values.tobytes()
    return data


class Unpacker:
    """rclpy decodes a message; while only the stamp and the numbers change, that same message is refilled."""

    def __init__(self, kind: type) -> None:
        self._kind, self._stamped = kind, kind is not Float64MultiArray
        self._size, self._constants = -1, list[tuple[int, bytes]]()

    def __call__(self, data: bytes) -> Any:
        if len(data) != self._size or not all(data.startswith(part, start) for start, part in self._constants):
            return self._learn(data)
        message = self._message
        if self._stamped:
            time = message.header.stamp
            time.sec, time.nanosec = STAMP.unpack_from(data, len(LITTLE_ENDIAN))
        if self._kind is TwistStamped:
            fill_twist(message.twist, TWIST.unpack_from(data, self._numbers))
        elif self._kind is PoseStamped:
            fill_pose(message.pose, POSE.unpack_from(data, self._numbers))
        for values, span in self._spans:
            values[:] = array("d", data[span])
        return message

    def _learn(self, data: bytes) -> Any:
        message = self._message = deserialize_message(data, self._kind)
        opening, self._spans = _opening(message), list[tuple[Any, slice]]()
        start, end = STAMP_END if self._stamped else 0, len(opening)
        self._numbers, self._constants = len(_aligned(opening)), [(0, LITTLE_ENDIAN[:2]), (start, data[start:end])]
        for values in _sequences(message):
            self._constants.append((end, COUNT.pack(len(values))))
            end += COUNT.size
            if values:
                start = len(_aligned(bytes(end)))
                end = start + values.itemsize * len(values)
                self._spans.append((values, slice(start, end)))
        self._size = -1 if not self._stamped and message.layout.dim else len(data)
        return message


def _opening(message: Any) -> bytes:
    """All that comes before the numbers."""
    if type(message) is Float64MultiArray:
        return LITTLE_ENDIAN + EMPTY_LAYOUT
    header = message.header
    time = header.stamp
    data = LITTLE_ENDIAN + STAMP.pack(time.sec, time.nanosec) + _text(header.frame_id)
    return data + _texts(*message.name) if type(message) is JointState else data


def _sequences(message: Any) -> tuple[Any, ...]:
    if type(message) is JointState:
        return message.position, message.velocity, message.effort
    return (message.data,) if type(message) is Float64MultiArray else ()


def _aligned(data: bytes) -> bytes:
    return data + bytes((len(LITTLE_ENDIAN) - len(data)) % 8)


@lru_cache(maxsize=64)
def _text(text: str) -> bytes:
    encoded = text.encode() + b"\0"
    return COUNT.pack(len(encoded)) + encoded + bytes(-len(encoded) % 4)


@lru_cache(maxsize=64)
def _texts(*texts: str) -> bytes:
    return COUNT.pack(len(texts)) + b"".join(map(_text, texts))
