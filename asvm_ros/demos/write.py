"""Poses into a ROS 2 bag."""

from pathlib import Path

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
    """Write each topic's times (P,) and poses (P, 7). An existing bag is never replaced."""
    store = typestore(Stores.ROS2_JAZZY)
    time, header = store.types["builtin_interfaces/msg/Time"], store.types["std_msgs/msg/Header"]
    point, quaternion, pose = (store.types[f"geometry_msgs/msg/{name}"] for name in ("Point", "Quaternion", "Pose"))
    samples = [
        (round(seconds * 1e9), topic, row)
        for topic, (times, poses) in topics.items()
        for seconds, row in zip(times.tolist(), poses.tolist(), strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with Writer(path, version=8, storage_plugin=storage) as writer:
        connections = {topic: writer.add_connection(topic, POSE_TYPE, typestore=store) for topic in topics}
        for stamp, topic, row in sorted(samples, key=lambda sample: sample[0]):
            message = store.types[POSE_TYPE](
                header(time(*divmod(stamp, 10**9)), frame_id), pose(point(*row[:3]), quaternion(*row[3:]))
            )
            writer.write(connections[topic], stamp, store.serialize_cdr(message, POSE_TYPE))
