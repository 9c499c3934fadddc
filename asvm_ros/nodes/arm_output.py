"""Joint velocities as the message that the arm's driver takes."""

from array import array

import numpy as np
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from asvm_ros.arrays import Array
from asvm_ros.nodes.wiring import Callback, Wiring
from asvm_ros.robot.kinematics import Kinematics

LEASH = 0.1  # rad by which a position command may lead a joint, so that a blocked arm does not wind up


class ArmOutput:
    def __init__(self, node: Node, wiring: Wiring, kinematics: Kinematics) -> None:
        robot = kinematics.robot
        names = robot.command_order or robot.arm_joints
        self._order = np.array([robot.joints.index(name) for name in names])
        self._lower, self._upper = kinematics.lower[self._order], kinematics.upper[self._order]
        self._output, self._positions = robot.output, np.zeros(len(names))
        self._point = JointTrajectoryPoint()
        self._trajectory = JointTrajectory(joint_names=list(names), points=[self._point])
        topic, whole = robot.topic("arm_commands"), robot.output == "trajectory"
        self._publish: Callback = (
            wiring.publisher(node, JointTrajectory, topic) if whole else wiring.numbers(node, topic)
        )

    def start_at(self, q: Array) -> None:
        self._positions = q[self._order]

    def send(self, q: Array, velocities: Array, interval: float) -> None:
        values = velocities[self._order]
        if self._output != "velocity":
            measured, before = q[self._order], self._positions
            lowest = np.minimum(np.maximum(measured - LEASH, self._lower), before)
            highest = np.maximum(np.minimum(measured + LEASH, self._upper), before)
            values = self._positions = np.clip(before + interval * values, lowest, highest)
        if self._output == "trajectory":
            # Positions only: joint_trajectory_controller refuses a trajectory that ends in motion.
            self._point.positions = array("d", values.tobytes())
            self._point.time_from_start.nanosec = int(2e9 * max(interval, 1e-3))
            self._publish(self._trajectory)
        else:
            self._publish(values)
