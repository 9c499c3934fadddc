"""A whole motion as one message."""

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from asvm_ros.arrays import Array
from asvm_ros.nodes.messages import fill_pose, pose_values
from asvm_ros.stamps import stamp, stamp_of


def path_message(frame: str, times: Array, poses: Array) -> Path:
    path = Path(poses=[PoseStamped() for _ in times])
    path.header.frame_id = frame
    for message, seconds, pose in zip(path.poses, times.tolist(), poses, strict=True):
        stamp(message.header, seconds)
        fill_pose(message.pose, pose)
    return path


def read_path(path: Path) -> tuple[Array, Array]:
    """Its times and its poses."""
    times, poses = [stamp_of(each.header) for each in path.poses], [pose_values(each.pose) for each in path.poses]
    return np.array(times), np.reshape(poses, (-1, 7))
