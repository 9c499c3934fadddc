"""Poses from ROS 1 and ROS 2 bags."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation, Slerp

from asvm_ros.arrays import Array, interpolate, lengths
from asvm_ros.demos.take import Recording
from asvm_ros.errors import DemoError

BAG_SUFFIXES = (".bag", ".mcap", ".db3")
POSE_PARTS: dict[str, Callable[[Any], tuple[Any, Any]]] = {
    "geometry_msgs/msg/PoseStamped": lambda m: (m.pose.position, m.pose.orientation),
    "geometry_msgs/msg/Pose": lambda m: (m.position, m.orientation),
    "geometry_msgs/msg/TransformStamped": lambda m: (m.transform.translation, m.transform.rotation),
    "nav_msgs/msg/Odometry": lambda m: (m.pose.pose.position, m.pose.pose.orientation),
}
# Standard definitions, so that a bag's own, which may be absent or broken, are never parsed.
typestore = cache(get_typestore)


@dataclass
class PoseStream:
    """The messages of one topic."""

    rows: list[tuple[float, ...]] = field(default_factory=list)  # bag time, stamp, pose
    frames: set[str] = field(default_factory=set)

    def add(self, message: Any, message_type: str, bag_time_ns: int) -> None:
        p, q = POSE_PARTS[message_type](message)
        stamp = 0.0
        if header := getattr(message, "header", None):
            stamp = header.stamp.sec + 1e-9 * header.stamp.nanosec
            self.frames.add(header.frame_id.lstrip("/"))
        self.rows.append((1e-9 * bag_time_ns, stamp, p.x, p.y, p.z, q.x, q.y, q.z, q.w))


def is_bag(path: Path) -> bool:
    """A bag file, or the folder of a ROS 2 bag."""
    return (path / "metadata.yaml").exists() if path.is_dir() else path.suffix.lower() in BAG_SUFFIXES


def read_bag(path: Path, pose_topic: str | None = None, object_topic: str | None = None) -> Recording:
    """The hand's poses, in the object's frame if the bag holds the object's pose."""
    with _opened(path) as readers:
        types = {c.topic: c.msgtype for reader in readers for c in reader.connections}
        hand_topic, object_topic = _choose_topics(path, types, pose_topic, object_topic)
        topics = [hand_topic, *([object_topic] if object_topic else [])]
        streams = _read_streams(readers, topics)
    for topic in topics:
        if not streams[topic].rows:
            raise DemoError(f"{path}: no poses; topic {topic} has no messages")
    if len(frames := {frame for topic in topics for frame in streams[topic].frames} - {""}) > 1:
        raise DemoError(f"{path}: the poses on {' and '.join(topics)} mix frames: {', '.join(sorted(frames))}")

    tables = [np.array(streams[topic].rows) for topic in topics]
    clock = 1 if _stamps_are_usable(tables) else 0
    times, poses = tables[0][:, clock], tables[0][:, 2:]
    if object_topic:
        poses = _in_object_frame(path, times, poses, tables[1][:, clock], tables[1][:, 2:])
    return Recording(times, poses, str(path), in_object_frame=bool(object_topic))


@contextmanager
def _opened(path: Path) -> Iterator[list[Any]]:
    try:
        with ExitStack() as stack:
            if path.suffix.lower() == ".bag" and not path.is_dir():
                yield [stack.enter_context(rosbag1.Reader(path))]
            else:
                yield [stack.enter_context(rosbag2.Reader(part)) for part in _ros2_parts(path)]
    except DemoError:
        raise
    except Exception as error:  # rosbags passes on whatever its storage and compression libraries raise
        raise DemoError(f"{path}: not a readable bag ({error or type(error).__name__})") from error


def _ros2_parts(path: Path) -> list[Path]:
    """Storage files are read directly where they can be: rosbags drops topics on which metadata.yaml disagrees."""
    if not path.is_dir():
        return [path]
    if (path / "metadata.yaml").exists():
        with rosbag2.Reader(path) as reader:
            if reader.compression_mode:
                return [path]
    return sorted(part for part in path.iterdir() if part.suffix in (".mcap", ".db3") and part.name[0] != ".")


def _choose_topics(path: Path, types: dict[str, str], hand: str | None, held: str | None) -> tuple[str, str | None]:
    poses = sorted(topic for topic, message_type in types.items() if message_type in POSE_PARTS)
    if not poses:
        raise DemoError(f"{path}: no pose topic; it has {', '.join(sorted(types)) or 'no topics'}")

    def named(wanted: str) -> list[str]:
        found = [topic for topic in poses if topic.lstrip("/") == wanted.lstrip("/")]
        if not found:
            raise DemoError(f"{path}: no pose topic {wanted}; it has {', '.join(poses)}")
        return found

    hands = named(hand) if hand else poses
    objects = named(held) if held else [t for t in poses if "object" in t.lower() and not (hand and t in hands)]
    hands = [topic for topic in hands if topic not in objects]
    if objects:  # with none, another pose topic may be the object's, and leaving it out would be a silent mistake
        hands = [topic for topic in hands if topic.rpartition("/")[2] == "ee_pose"] or hands
    if len(hands) != 1 or len(objects) > 1:
        raise DemoError(
            f"{path}: cannot tell the hand's pose from the object's among {', '.join(poses)}; "
            "name them with --pose-topic and --object-topic"
        )
    return hands[0], objects[0] if objects else None


def _read_streams(readers: list[Any], topics: list[str]) -> dict[str, PoseStream]:
    streams: dict[str, PoseStream] = defaultdict(PoseStream)
    for reader in readers:
        if isinstance(reader, rosbag1.Reader):
            decode = typestore(Stores.ROS1_NOETIC).deserialize_ros1
        else:
            decode = typestore(Stores.ROS2_JAZZY).deserialize_cdr
        if connections := [c for c in reader.connections if c.topic in topics]:
            for connection, bag_time, raw in reader.messages(connections):
                streams[connection.topic].add(decode(raw, connection.msgtype), connection.msgtype, bag_time)
    return streams


def _stamps_are_usable(tables: list[Array]) -> bool:
    """Stamps say when a pose was measured, so they beat the bag's clock, if they run and share one clock."""
    lags = [np.median(table[:, 0] - table[:, 1]) for table in tables]
    running = all((table[:, 1] > 0).all() and 2 * len(np.unique(table[:, 1])) > len(table) for table in tables)
    return bool(running and np.ptp(lags) < 1.0)


def _in_object_frame(path: Path, times: Array, poses: Array, object_times: Array, object_poses: Array) -> Array:
    seen = np.isfinite(object_poses).all(axis=1) & (lengths(object_poses[:, 3:]) > 0.5)
    if not seen.any():
        raise DemoError(f"{path}: no object pose is finite and has a unit quaternion")
    knots, first = np.unique(object_times[seen], return_index=True)
    object_poses = object_poses[seen][first]
    to_object = Rotation.from_quat(np.tile(object_poses[0, 3:], (len(times), 1))).inv()
    if len(knots) > 1:
        to_object = Slerp(knots, Rotation.from_quat(object_poses[:, 3:]))(np.clip(times, knots[0], knots[-1])).inv()
    relative = poses.copy()
    relative[:, :3] = to_object.apply(poses[:, :3] - interpolate(times, knots, object_poses[:, :3]))
    if (turned := lengths(poses[:, 3:]) > 0.5).any():
        relative[turned, 3:] = (to_object[turned] * Rotation.from_quat(poses[turned, 3:])).as_quat()
    return relative
