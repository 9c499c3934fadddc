"""The loop's own CDR, against rclpy's."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

from asvm_ros.nodes.messages import fill_pose, fill_twist
from asvm_ros.nodes.packing import PACKED_KINDS, Unpacker, pack
from asvm_ros.stamps import stamp

TEXTS = ["", "a", "abc", "base", "world", "épaule", "camera_1"]


def messages(kind):
    """Runs of three that differ only in their numbers."""
    rng = np.random.default_rng(0)
    for _ in range(200):
        frame, names = str(rng.choice(TEXTS)), rng.choice(TEXTS, rng.integers(4)).tolist()
        counts = rng.integers(3, size=3)
        for _ in range(3):
            message = kind()
            if kind is Float64MultiArray:
                message.data = rng.normal(size=counts[0]).tolist()
            else:
                message.header.frame_id = frame
                stamp(message.header, rng.uniform(0, 2e9))
            if kind is TwistStamped:
                fill_twist(message.twist, rng.normal(size=6).tolist())
            if kind is PoseStamped:
                fill_pose(message.pose, rng.normal(size=7))
            if kind is JointState:
                message.name = names
                message.position, message.velocity, message.effort = (rng.normal(size=n).tolist() for n in counts)
            yield message


@pytest.mark.parametrize("kind", PACKED_KINDS)
def test_rclpy_reads_what_we_pack(kind):
    for message in messages(kind):
        assert deserialize_message(pack(message), kind) == message


@pytest.mark.parametrize("kind", PACKED_KINDS)
@pytest.mark.parametrize("writer", [serialize_message, pack])
def test_we_read_what_was_written(kind, writer):
    unpack, seen = Unpacker(kind), []
    for message in messages(kind):
        seen.append(unpack(writer(message)))
        assert seen[-1] == message
    assert writer is serialize_message or len(set(map(id, seen))) <= len(seen) / 3


def test_an_array_with_a_layout_is_read():
    unpack, message = Unpacker(Float64MultiArray), Float64MultiArray()
    message.layout.dim = [MultiArrayDimension(label="joints", size=2, stride=2)]
    for values in ([1.0, 2.0], [3.0, 4.0]):
        message.data = values
        assert unpack(serialize_message(message)) == message
