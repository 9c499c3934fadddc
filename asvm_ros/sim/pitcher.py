"""The simulated object and its true grasps."""

from functools import cache

import numpy as np
import pinocchio as pin

from asvm_ros.arrays import Array
from asvm_ros.files import share
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics

URDF = share("urdf/pitcher.urdf")
START = np.array([1.75, 0.1, 1.0, 0.0, 0.0, 0.0, 1.0])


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
