"""Synthetic takes into a ROS 2 bag."""

from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores

from asvm_ros.arrays import Array
from asvm_ros.demos.storage import typestore

POSE_TYPE = "geometry_msgs/msg/PoseStamped"


def write_bag(
    path: Path,
    topics: dict[str, tuple[Array, Array]],
    frame_id: str = "world",
    storage: StoragePlugin = StoragePlugin.MCAP,
) -> None:
    """Write each topic's times (P,) and poses (P, 7), or other numbers (P, K). No bag is ever replaced."""
    store = typestore(Stores.ROS2_JAZZY)

    def make(kind: str, *fields: Any) -> Any:
        return store.types[kind.replace("/", "/msg/")](*fields)

    def message(stamp: int, row: list[float]) -> Any:
        if len(row) != 7:
            return make("std_msgs/Float64MultiArray", make("std_msgs/MultiArrayLayout", [], 0), np.array(row))
        header = make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp, 10**9)), frame_id)
        parts = make("geometry_msgs/Point", *row[:3]), make("geometry_msgs/Quaternion", *row[3:])
        return make("geometry_msgs/PoseStamped", header, make("geometry_msgs/Pose", *parts))

    samples = [
        (round(seconds * 1e9), topic, row)
        for topic, (times, rows) in topics.items()
        for seconds, row in zip(times.tolist(), rows.tolist(), strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with Writer(path, version=8, storage_plugin=storage) as writer:
        connections: dict[str, Any] = {}
        for stamp, topic, row in sorted(samples, key=lambda sample: sample[0]):
            kind = (made := message(stamp, row)).__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], stamp, store.serialize_cdr(made, kind))
