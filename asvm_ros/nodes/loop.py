"""Nodes that share a process."""

from typing import Any

from rclpy.node import Node

from asvm_ros.nodes.controller import Controller
from asvm_ros.nodes.ik import Ik
from asvm_ros.nodes.wiring import Wiring
from asvm_ros.robot.description import TORQUE_TOPIC

LOOP_TOPICS = (
    "joint_states",
    "object_pose",
    "cmd_twist",
    "arm_velocity_controller/commands",
    "cmd_vel",
    TORQUE_TOPIC,
    "touch",
)


def controller_and_ik(wiring: Wiring, **options: Any) -> list[Node]:
    controller = Controller(wiring, **options)
    return [controller, Ik(wiring, controller.senses, **options)]


def simulated_robot(**options: Any) -> list[Node]:
    """Simulator, controller and IK. One tick of the simulator runs through all three."""
    from asvm_ros.nodes.simulator import Simulator  # a real robot needs no MuJoCo

    wiring = Wiring(LOOP_TOPICS)
    return [Simulator(wiring, **options), *controller_and_ik(wiring, **options)]
