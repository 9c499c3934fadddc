"""A URDF as this package needs it: every joint with one coordinate, a mobile base as joints, and no meshes."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pinocchio as pin

from asvm_ros.errors import RobotError
from asvm_ros.robot.description import Robot

UNLIMITED = 1000.0  # rad or m


def parse(path: Path) -> Element:
    try:
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise RobotError(f"{path}: {error.strerror}") from error
    except ElementTree.ParseError as error:
        raise RobotError(f"{path}: not valid XML ({error})") from error
    if any("xacro" in element.tag for element in root.iter()):
        raise RobotError(f"{path}: is a xacro file; expand it first, with `xacro FILE > robot.urdf`")
    if root.tag != "robot" or root.find("link") is None:
        raise RobotError(f"{path}: not a URDF; it has no <robot> with a <link>")
    return root


def attribute(element: Element, tag: str, name: str) -> str:
    found = element.find(tag)
    return "" if found is None else found.get(name, "")


def chain_to(root: Element, link: str) -> list[Element]:
    """The joints from the root link to this one."""
    parents = {attribute(joint, "child", "link"): joint for joint in root.findall("joint")}
    chain: list[Element] = []
    while (joint := parents.pop(link, None)) is not None:
        chain.insert(0, joint)
        link = attribute(joint, "parent", "link")
    return chain


def moving_joints(root: Element, link: str) -> dict[str, Element]:
    """By name, from the root link outwards."""
    return {joint.get("name", ""): joint for joint in chain_to(root, link) if joint.get("type") != "fixed"}


def root_link(root: Element) -> str:
    children = {attribute(joint, "child", "link") for joint in root.findall("joint")}
    return next((name for link in root.findall("link") if (name := link.get("name", "")) not in children), "")


def links_with_meshes(path: Path, purpose: str) -> list[str]:
    """`purpose` is "visual" or "collision"."""
    return [link.get("name", "") for link in parse(path).findall(f"link/{purpose}/geometry/mesh/../../..")]


def robot_xml(robot: Robot) -> str:
    root = parse(robot.urdf)
    for joint in root.findall("joint[@type='continuous']"):
        joint.set("type", "revolute")
        if (limit := joint.find("limit")) is not None:
            limit.attrib.update(lower=str(-UNLIMITED), upper=str(UNLIMITED))
    for link in root.findall("link"):
        for part in link.findall("*/geometry/mesh/../.."):
            link.remove(part)
    if robot.odometry_topic:
        _put_on_wheels(root, robot)
    return ElementTree.tostring(root, encoding="unicode")


def _put_on_wheels(root: Element, robot: Robot) -> None:
    links = [robot.world_frame, *(f"{name}_link" for name in robot.base_joints[:2]), root_link(root)]
    kinds = [("prismatic", "1 0 0"), ("prismatic", "0 1 0"), ("revolute", "0 0 1")]
    for index, (name, (kind, axis)) in enumerate(zip(robot.base_joints, kinds, strict=True)):
        SubElement(root, "link", name=links[index])
        joint = SubElement(root, "joint", name=name, type=kind)
        SubElement(joint, "parent", link=links[index])
        SubElement(joint, "child", link=links[index + 1])
        SubElement(joint, "axis", xyz=axis)
        SubElement(
            joint, "limit", lower=str(-UNLIMITED), upper=str(UNLIMITED), velocity=str(robot.base_speed), effort="1"
        )


def build_model(xml: str, source: Path) -> Any:
    try:
        return pin.buildModelFromXML(xml)
    except (ValueError, RuntimeError) as error:
        raise RobotError(f"{source}: not a valid URDF ({error})") from error
