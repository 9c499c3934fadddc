"""The hand's poses from a bag's joint states, through a URDF."""

from array import array
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.clocks import common_times
from asvm_ros.demos.options import Reading
from asvm_ros.demos.storage import Bag
from asvm_ros.demos.streams import Stream
from asvm_ros.errors import DemoError, RobotError
from asvm_ros.files import user_path
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.urdf import attribute, moving_joints, parse, root_link
from asvm_ros.stamps import stamp_of


def tool_stream(bag: Bag, topics: list[str], reading: Reading) -> Stream:
    """In the frame of the URDF's root. Joints may come in any order, and in separate messages."""
    samples = defaultdict[str, "array[float]"](lambda: array("d"))
    for _, time, message in bag.messages(topics):
        stamp = stamp_of(message.header)
        if len(message.position) == len(message.name):
            for name, position in zip(message.name, message.position.tolist(), strict=True):
                samples[name].extend((time, stamp, position))
    urdf = user_path(reading.urdf)
    try:
        tree = parse(urdf)
        tool = reading.tool_frame or _only_tool(bag.path, urdf, tree, set(samples))
        names = moving_joints(tree, tool)
        if not names:
            raise DemoError(f"{urdf}: no joint moves a link {tool}; its ends are {', '.join(_leaves(tree))}")
        if missing := [name for name in names if name not in samples]:
            raise DemoError(f"{bag.path}: no positions of {', '.join(missing)}; it has {', '.join(samples) or 'none'}")
        kinematics = Kinematics(Robot(urdf, base_joints=(), arm_joints=tuple(names), tool_frame=tool))
    except RobotError as error:
        raise DemoError(str(error)) from error

    tables = [np.frombuffer(samples[name]).reshape(-1, 3) for name in names]
    clocks, _ = common_times([(table[:, 0], table[:, 1]) for table in tables])
    stream, last = Stream(tool), tables[-1]
    stream.frames.add(root_link(tree))
    positions = [_at(clocks[-1], times, table[:, 2]) for times, table in zip(clocks, tables, strict=True)]
    for times, q in zip(last[:, :2].tolist(), np.column_stack(positions), strict=True):
        stream.values.extend([*times, *kinematics.pose(q).tolist()])
    return stream


def _at(times: Array, own_times: Array, positions: Array) -> Array:
    if np.array_equal(times, own_times, equal_nan=True):
        return positions
    order = np.argsort(own_times)
    order = order[np.isfinite(own_times[order] + positions[order])]
    return np.interp(times, own_times[order], positions[order])


def _only_tool(source: Path, urdf: Path, tree: Element, recorded: set[str]) -> str:
    tools = [leaf for leaf in _leaves(tree) if (joints := moving_joints(tree, leaf)) and recorded >= set(joints)]
    if not tools:
        raise DemoError(f"{source}: its joints place no end of {urdf}; it has {', '.join(sorted(recorded)) or 'none'}")
    if len(tools) > 1:
        raise DemoError(
            f"{source}: the hand could be {', '.join(tools)}; name one of those, or any link, with --tool-frame"
        )
    return tools[0]


def _leaves(tree: Element) -> list[str]:
    parents = {attribute(joint, "parent", "link") for joint in tree.findall("joint")}
    return sorted({link.get("name", "") for link in tree.findall("link")} - parents)
