"""The simulated object and its true grasps."""

from functools import cache

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.files import share
from asvm_ros.motion.solids import Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.shapes import read_shapes
from asvm_ros.sim.props import TABLE_TOP

URDF = share("urdf/pitcher.urdf")
HEIGHT = 0.2  # m
WIDTHS = {"handle": 0.018, "body": 0.08, "top": 0.08}  # m between the fingers
START = np.array([1.7, 0.1, TABLE_TOP + HEIGHT / 2 + 0.001, 0.0, 0.0, 0.0, 1.0])


@cache
def shapes() -> list[Shape]:
    return read_shapes(pin.buildModelFromUrdf(str(URDF)), URDF.read_text(), visual=True)


@cache
def true_grasps() -> dict[str, Array]:
    """The flange's pose in the pitcher's frame, for each grasp."""
    grip_to_flange = pin.XYZQUATToSE3(Kinematics(Robot()).offset("grip")).inverse()
    frames = [frame for frame in pin.buildModelFromUrdf(str(URDF)).frames if frame.type == pin.BODY]
    return {
        frame.name.removeprefix("grasp_"): pin.SE3ToXYZQUAT(frame.placement * grip_to_flange)
        for frame in frames
        if frame.name.startswith("grasp_")
    }
