"""The robot's visible shapes, and where its joints put them."""

from dataclasses import replace

import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics


class Figure:
    def __init__(self, robot: Robot) -> None:
        self._kinematics = Kinematics(replace(robot, arm_joints=robot.arm_joints + robot.finger_joints))
        self._order = [(robot.joints + robot.finger_joints).index(name) for name in self._kinematics.model.names[1:]]
        self.shapes = self._kinematics.shapes(visual=True)
        self._joints = sorted({shape.joint for shape in self.shapes})

    def joint_poses(self, positions: Array) -> dict[int, Array]:
        """For the positions of base, arm and fingers."""
        self._kinematics.pose(positions[self._order])
        return dict(zip(self._joints, map(pin.SE3ToXYZQUAT, self._kinematics.placements(self._joints)), strict=True))
