"""Forward kinematics on Pinocchio."""

from collections.abc import Sequence

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.robot.description import Robot
from asvm_ros.robot.shapes import read_shapes


class Kinematics:
    """The chain from the world to the tool, with the fingers fixed open."""

    def __init__(self, robot: Robot) -> None:
        whole = pin.buildModelFromUrdf(str(robot.urdf))
        fixed = [index for index, name in enumerate(whole.names) if index and name not in robot.joints]
        self.robot = robot
        self.model = pin.buildReducedModel(whole, fixed, pin.neutral(whole))
        self.lower, self.upper = self.model.lowerPositionLimit.copy(), self.model.upperPositionLimit.copy()
        self.speed_limits = self.model.velocityLimit.copy()
        self.shapes = read_shapes(self.model, robot.urdf)
        self._data = self.model.createData()
        self._frames = {frame.name: index for index, frame in enumerate(self.model.frames)}
        self._joint_placements = list(self._data.oMi)  # views, which Pinocchio updates in place

    def pose(self, q: Array, frame: str = "") -> Array:
        """(7,) of a link in the world; by default of the tool."""
        pin.forwardKinematics(self.model, self._data, q)
        index = self._frames[frame or self.robot.tool_frame]
        return pin.SE3ToXYZQUAT(pin.updateFramePlacement(self.model, self._data, index))

    def offset(self, frame: str) -> Array:
        """(7,) of a link in the frame of the joint that carries it."""
        return pin.SE3ToXYZQUAT(self.model.frames[self._frames[frame]].placement)

    def motion(self, q: Array, joints: Sequence[int]) -> tuple[Array, Array]:
        """Each joint's twist at the world's origin, (6, n), and the poses of some joints, (len(joints), 7)."""
        twists = pin.computeJointJacobians(self.model, self._data, q)
        return twists, np.array([pin.SE3ToXYZQUAT(self._joint_placements[joint]) for joint in joints])
