"""Another maker's arm on MuJoCo, with a camera, behind the topics of a ros2_control driver.

Usage: arm_plant.py ROBOT.yaml
"""

import sys

import mujoco
import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.experimental import EventsExecutor
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from asvm_ros.nodes.messages import fill_pose
from asvm_ros.nodes.pacing import run_paced
from asvm_ros.robot.robot_file import load_robot
from asvm_ros.robot.urdf import robot_xml

PERIOD = 0.004
START = [0.0, -1.5, 1.6, -1.6, -1.5, 0.0]
OBJECT_IN_CAMERA = np.array([0.45, -0.25, -0.7, 0, 0, 0, 1.0])


def main():
    robot = load_robot(sys.argv[1])
    spec = mujoco.MjSpec.from_string(robot_xml(robot))
    spec.option.timestep, spec.option.integrator = PERIOD, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.gravity, spec.option.disableflags = [0, 0, 0], mujoco.mjtDisableBit.mjDSBL_CONTACT
    for name in robot.command_order:
        spec.joint(name).armature = 1.0
        drive = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        drive.set_to_velocity(kv=150) if robot.output == "velocity" else drive.set_to_position(kp=4000, kv=150)
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[:] = START
    if robot.output != "velocity":
        data.ctrl[:] = [data.joint(name).qpos[0] for name in robot.command_order]

    def command(message):
        if robot.output == "trajectory":
            assert list(message.joint_names) == list(robot.command_order)
        data.ctrl[:] = message.points[0].positions if robot.output == "trajectory" else message.data

    rclpy.init()
    node, executor = rclpy.create_node("driver"), EventsExecutor()
    node.create_subscription(
        JointTrajectory if robot.output == "trajectory" else Float64MultiArray, "/driver/commands", command, 1
    )
    joints, camera = (
        node.create_publisher(JointState, "/joint_states", 1),
        node.create_publisher(PoseStamped, "/seen", 1),
    )
    executor.add_node(node)
    seen = PoseStamped()
    seen.header.frame_id = "camera"
    fill_pose(seen.pose, OBJECT_IN_CAMERA)

    def tick():
        mujoco.mj_step(model, data)
        joints.publish(JointState(name=robot.arm_joints[::-1], position=data.qpos[::-1].tolist()))
        if round(data.time / PERIOD) % 8 == 0:
            camera.publish(seen)

    run_paced(tick, PERIOD, executor, lambda: not rclpy.ok())


if __name__ == "__main__":
    main()
