"""Bags of any standard messages, for the reader's tests."""

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)


def make(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def header(stamp, frame):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(round(1e9 * stamp), 10**9)), frame)


def pose(row):
    return make("geometry_msgs/Pose", make("geometry_msgs/Point", *row[:3]), make("geometry_msgs/Quaternion", *row[3:]))


def stamped(stamp, frame, row):
    return make("geometry_msgs/PoseStamped", header(stamp, frame), pose(row))


def transform(stamp, parent, child, row):
    parts = make("geometry_msgs/Vector3", *row[:3]), make("geometry_msgs/Quaternion", *row[3:])
    return make("geometry_msgs/TransformStamped", header(stamp, parent), child, make("geometry_msgs/Transform", *parts))


def tf(*transforms):
    return make("tf2_msgs/TFMessage", [transform(*fields) for fields in transforms])


def odometry(stamp, frame, row):
    still = make("geometry_msgs/Vector3", 0, 0, 0)
    twist = make("geometry_msgs/TwistWithCovariance", make("geometry_msgs/Twist", still, still), np.zeros(36))
    placed = make("geometry_msgs/PoseWithCovariance", pose(row), np.zeros(36))
    return make("nav_msgs/Odometry", header(stamp, frame), "hand", placed, twist)


def joints(stamp, names, positions):
    return make("sensor_msgs/JointState", header(stamp, ""), list(names), np.array(positions), np.empty(0), np.empty(0))


def write(path, messages, storage=StoragePlugin.MCAP, padding=b"", compression=None):
    """`messages` are (recording time, topic, message)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer, connections = Writer(path, version=8, storage_plugin=storage), {}
    if compression:
        writer.set_compression(*compression)
    with writer:
        for time, topic, message in sorted(messages, key=lambda entry: entry[0]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            data = bytes(STORE.serialize_cdr(message, message.__msgtype__)) + padding
            writer.write(connections[topic], round(1e9 * time), data)
    return path
