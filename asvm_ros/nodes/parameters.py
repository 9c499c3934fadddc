"""Declaring parameters so that `1` serves for `1.0`, and a wrong value gets a message."""

from collections.abc import Collection
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from asvm_ros.errors import RobotError
from asvm_ros.robot.description import Robot
from asvm_ros.robot.robot_file import load_robot

Value = TypeVar("Value", str, bool, int, float)


def declare(node: Node, name: str, default: Any, read_only: bool = False) -> Any:
    return node.declare_parameter(name, default, ParameterDescriptor(dynamic_typing=True, read_only=read_only)).value


def fixed(node: Node, name: str, default: Value) -> Value:
    """Read once, at the start. Setting it later is refused, not ignored."""
    return checked(name, declare(node, name, default, read_only=True), type(default))


def choice(node: Node, name: str, choices: Collection[str]) -> str:
    """Fixed, and empty by default."""
    if (value := fixed(node, name, "")) and value not in choices:
        raise RobotError(f"parameter {name} is {value!r}; choose from {', '.join(choices)}")
    return value


def robot_of(node: Node) -> Robot:
    """The robot that the parameter `robot` describes; by default the simulated one."""
    path = fixed(node, "robot", "")
    return load_robot(path) if path else Robot()


def checked(name: str, value: Any, kind: type[Value]) -> Value:
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind or (isinstance(value, float) and not 0 < value < 1e6):
        wanted = {str: "text", bool: "true or false", int: "a whole number", float: "a positive number"}[kind]
        raise RobotError(f"parameter {name} is {value!r}; it must be {wanted}")
    return value
