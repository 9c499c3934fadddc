"""A lab's own robot, from a YAML file. docs/own-robot.md describes it."""

from math import hypot, isfinite
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import yaml

from asvm_ros.errors import RobotError
from asvm_ros.files import user_path
from asvm_ros.robot.description import ARM_TOPICS, BASE_JOINTS, Camera, Robot
from asvm_ros.robot.urdf import attribute, moving_joints, parse, root_link

REQUIRED = ("urdf", "joints", "tool_frame")
NUMBERS = {
    "speed_scale": 0.25,
    "arm_acceleration": 5.0,
    "base_speed": 0.5,
    "base_acceleration": 0.5,
    "hand_length": Robot.hand_length,
    "hand_radius": Robot.hand_radius,
    "finger_travel": Robot.finger_travel,
    "finger_speed": Robot.finger_speed,
    "link_radius": Robot.link_radius,
}
OPTIONAL = (
    "world_frame",
    "mount_frame",
    "odometry_topic",
    "camera",
    "workspace",
    "home",
    "output",
    "rate",
    "topics",
    "finger_commands",
)
TOPICS = ("joint_states", "object_pose", "obstacles", "arm_commands", "hand_commands", "cmd_vel")
HOME_OFFSET = 0.3  # rad from the middle of each range, which is often a singularity


class _Loader(yaml.BaseLoader):
    """Every scalar stays text until we know what it is for, and a key that comes twice is an error."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"the key {twice[0]} comes twice")
        return super().construct_mapping(node, deep)


def load_robot(path: str | PathLike[str]) -> Robot:
    file = user_path(path)
    try:
        return _robot(
            _mapping("the file", yaml.load(file.read_bytes(), _Loader), REQUIRED, (*OPTIONAL, *NUMBERS)), file.parent
        )
    except OSError as error:
        raise RobotError(f"{file}: {error.strerror}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise RobotError(f"{file}: {' '.join(str(error).split())}") from error


def _robot(entries: dict[str, Any], folder: Path) -> Robot:
    def text(key: str, default: str = "") -> str:
        return _text(key, entries[key]) if key in entries else default

    urdf = folder / user_path(text("urdf"))
    tree = parse(urdf)
    links, base = [link.get("name", "") for link in tree.findall("link")], root_link(tree)
    mobile = "odometry_topic" in entries
    world = _choice("world_frame", text("world_frame", base), [base]) if not mobile else text("world_frame", "odom")
    if mobile and world in links:
        raise ValueError(f"world_frame {world} is a link of the URDF; with a mobile base it is the odometry's frame")
    tool = _choice("tool_frame", text("tool_frame"), links)
    listed = [_text("joints", name) for name in _list("joints", entries["joints"])]
    joints = _arm_joints(tree, tool, listed)
    home = dict(zip(listed, _numbers("home", entries["home"], len(listed)), strict=True)) if "home" in entries else {}
    numbers: dict[str, Any] = {key: _positive(key, entries.get(key, default)) for key, default in NUMBERS.items()}
    if numbers["speed_scale"] > 1:
        raise ValueError(f"speed_scale is {numbers['speed_scale']:g}; it must be 1 at most")
    topics = _mapping("topics", entries.get("topics", {}), (), TOPICS)
    return Robot(
        urdf=urdf.absolute(),
        base_joints=BASE_JOINTS if mobile else (),
        arm_joints=tuple(joints),
        finger_joints=(),
        finger_commands=_count("finger_commands", entries.get("finger_commands", "0")),
        world_frame=world,
        base_frame=base,
        mount_frame=_choice("mount_frame", text("mount_frame", base), links),
        tool_frame=tool,
        home=tuple(home.get(name, middle + HOME_OFFSET) for name, middle in joints.items()),
        workspace=_workspace(entries["workspace"]) if "workspace" in entries else None,
        camera=_camera(entries["camera"], world, links) if "camera" in entries else None,
        output=_choice("output", text("output", "velocity"), ARM_TOPICS),
        command_order=tuple(listed),
        rate=_positive("rate", entries["rate"]) if "rate" in entries else None,
        odometry_topic=text("odometry_topic"),
        topics={ours: _text(f"topics.{ours}", theirs) for ours, theirs in topics.items()},
        **numbers,
    )


def _arm_joints(tree: Element, tool: str, listed: list[str]) -> dict[str, float]:
    """From the base outwards, each with the middle of its range."""
    moving = moving_joints(tree, tool)
    if sorted(listed) != sorted(moving):
        raise ValueError(f"joints must name each joint that moves {tool}, once: {', '.join(moving) or 'none does'}")
    middles = {}
    for name, joint in moving.items():
        _choice(f"the type of joint {name}", joint.get("type", ""), ("revolute", "continuous", "prismatic"))
        _positive(f"the URDF's velocity limit of joint {name}", attribute(joint, "limit", "velocity"))
        middles[name] = sum(float(attribute(joint, "limit", end) or 0) for end in ("lower", "upper")) / 2
    return middles


def _workspace(value: Any) -> Any:
    corners = _mapping("workspace", value, ("min", "max"), ())
    low, high = (_numbers(f"workspace.{key}", corners[key], 3) for key in ("min", "max"))
    if any(a >= b for a, b in zip(low, high, strict=True)):
        raise ValueError("workspace.min must be below workspace.max on every axis")
    return low, high


def _camera(value: Any, world: str, links: list[str]) -> Camera:
    entries = _mapping("camera", value, ("frame", "position", "orientation"), ("parent",))
    quaternion = _numbers("camera.orientation", entries["orientation"], 4)
    if abs((length := hypot(*quaternion)) - 1) > 0.02:
        raise ValueError(f"camera.orientation has length {length:.3g}; it must be a unit quaternion, x y z w")
    pose = (*_numbers("camera.position", entries["position"], 3), *(part / length for part in quaternion))
    parent = _choice("camera.parent", entries.get("parent", world), list(dict.fromkeys([world, *links])))
    return Camera(_text("camera.frame", entries["frame"]).lstrip("/"), parent, pose)


def _mapping(name: str, value: Any, required: tuple[str, ...], optional: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} must hold keys and values, such as {', '.join(required or optional)}")
    if unknown := [key for key in value if key not in required + optional]:
        raise ValueError(f"{name} has the unknown key {unknown[0]}; choose from {', '.join(required + optional)}")
    if missing := [key for key in required if key not in value]:
        raise ValueError(f"{name} lacks the key {missing[0]}")
    return value


def _list(name: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list, such as [a, b]")
    return value


def _text(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value):
        raise ValueError(f"{name} must be a name")
    return value


def _choice(name: str, value: str, choices: Any) -> str:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}; choose from {', '.join(choices)}")
    return value


def _number(name: str, value: Any) -> float:
    try:
        if isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} is {value!r}; it must be a number, such as 0.5")


def _count(name: str, value: Any) -> int:
    if (number := _number(name, value)) not in range(100):
        raise ValueError(f"{name} is {value}; it must be a whole number, under 100")
    return int(number)


def _positive(name: str, value: Any) -> float:
    if (number := _number(name, value)) <= 0:
        raise ValueError(f"{name} is {value}; it must be positive")
    return number


def _numbers(name: str, value: Any, count: int) -> tuple[float, ...]:
    if len(_list(name, value)) != count:
        raise ValueError(f"{name} has {len(value)} numbers, not {count}")
    return tuple(_number(name, item) for item in value)
