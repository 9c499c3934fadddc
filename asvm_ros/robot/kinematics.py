"""Forward kinematics on Pinocchio."""

from collections.abc import Sequence
from math import inf
from typing import Any

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import ROTOR_INERTIA, Robot
from asvm_ros.robot.shapes import read_shapes, rod
from asvm_ros.robot.urdf import UNLIMITED, build_model, links_with_meshes, robot_xml


class Kinematics:
    """The chain from the world to the tool. Every other joint, the fingers' too, is fixed at zero."""

    def __init__(self, robot: Robot) -> None:
        self.robot, self.xml = robot, robot_xml(robot)
        whole = build_model(self.xml, robot.urdf)
        fixed = [index for index, name in enumerate(whole.names) if index and name not in robot.joints]
        self.model = pin.buildReducedModel(whole, fixed, pin.neutral(whole))
        self.lower, self.upper = self.model.lowerPositionLimit.copy(), self.model.upperPositionLimit.copy()
        self.speed_limits = self.model.velocityLimit.copy()
        self.rotor_inertias = ROTOR_INERTIA * self.model.effortLimit
        self._rotors = np.diag(self.rotor_inertias)
        self._data = self.model.createData()
        self._links = {frame.name: index for index, frame in enumerate(self.model.frames) if frame.type == pin.BODY}
        self._placements = list(self._data.oMi)  # views, which Pinocchio updates in place
        neutral = pin.neutral(self.model)
        last_axis = pin.computeFrameJacobian(self.model, self._data, neutral, self._links[robot.tool_frame]).reshape(
            6, -1
        )[3:, -1]
        self._roll_sign, self._roll_range = int(1.001 * last_axis[2]), (float(self.lower[-1]), float(self.upper[-1]))

    @property
    def endless_joints(self) -> list[int]:
        """The indices in q of those that turn with no limit."""
        turning = [joint.shortname().startswith("JointModelR") for joint in list(self.model.joints)[1:]]
        return [index for index, turns in enumerate(turning) if turns and self.upper[index] >= UNLIMITED]

    def pose(self, q: Array, link: str = "") -> Array:
        """(7,) of a link in the world; by default of the tool."""
        pin.forwardKinematics(self.model, self._data, q)
        index = self._links[link or self.robot.tool_frame]
        return pin.SE3ToXYZQUAT(pin.updateFramePlacement(self.model, self._data, index))

    def roll_room(self, q: Array) -> tuple[float, float]:
        """How far the last joint can turn the tool about its z axis, each way; endless if it has another axis."""
        if not self._roll_sign:
            return -inf, inf
        (low, high), angle = self._roll_range, float(q[-1])
        return (low - angle, high - angle) if self._roll_sign > 0 else (angle - high, angle - low)

    def moves(self, link: str) -> bool:
        return self._carrier(link) > 0

    def _carrier(self, link: str) -> int:
        return int(self.model.frames[self._links[link]].parentJoint)

    def offset(self, link: str) -> Array:
        """(7,) of a link in the frame of the joint that carries it."""
        return pin.SE3ToXYZQUAT(self.model.frames[self._links[link]].placement)

    def joint_twists(self, q: Array) -> Array:
        """(6, n): each joint's twist at the world's origin. It also updates the placements."""
        return pin.computeJointJacobians(self.model, self._data, q).reshape(6, -1)

    def inertia(self, q: Array) -> Array:
        """(n, n) of the joints, with the arm's rotors."""
        return pin.crba(self.model, self._data, q) + self._rotors

    def placements(self, joints: Sequence[int]) -> list[Any]:
        """Live views of some joints' SE3 in the world."""
        return [self._placements[joint] for joint in joints]

    def shapes(self, visual: bool = False) -> list[Shape]:
        """The URDF's primitives, and a rod for each link of the arm that has none, or has a mesh too."""
        robot, last = self.robot, self.model.njoints - 1
        shapes, origin = read_shapes(self.model, self.xml, visual), np.zeros(3)
        meshed = {self._carrier(link) for link in links_with_meshes(robot.urdf, "visual" if visual else "collision")}
        shaped = {shape.joint for shape in shapes} - meshed
        tool = self.offset(robot.tool_frame)
        for joint in set(range(len(robot.base_joints) + 1, last + 1)) - shaped:
            end = tool[:3] if joint == last else self.model.jointPlacements[joint + 1].translation
            shapes.append(rod(origin, end, robot.link_radius, joint))
        return shapes
