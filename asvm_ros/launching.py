"""The graph's programs as actions of ROS 2 launch. Only the launch files import this."""

from launch import LaunchContext
from launch.actions import DeclareLaunchArgument, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from asvm_ros.files import share
from asvm_ros.graph import NAMESPACE, Program
from asvm_ros.robot.description import Robot
from asvm_ros.startup import ENVIRONMENT


def flag(context: LaunchContext, name: str) -> bool:
    return bool(IfCondition(LaunchConfiguration(name)).evaluate(context))


def viewer_arguments() -> list[DeclareLaunchArgument]:
    return [
        DeclareLaunchArgument("browser", default_value="true", description="serve the browser view"),
        DeclareLaunchArgument("port", default_value="8080", description="of the browser view"),
    ]


def launch_nodes(programs: list[Program], params_file: str) -> list[Node]:
    return [
        Node(
            package="asvm_ros",
            executable=name,
            namespace=NAMESPACE,
            parameters=[params_file, parameters],
            additional_env=ENVIRONMENT,
            output="screen",
            on_exit=Shutdown(),
        )
        for name, parameters in programs
    ]


def rviz_nodes(robot: Robot) -> list[Node]:
    description = {"robot_description": ParameterValue(robot.urdf.read_text(), value_type=str)}
    publisher = "robot_state_publisher"
    return [
        Node(package=publisher, executable=publisher, namespace=NAMESPACE, parameters=[description]),
        Node(
            package="rviz2", executable="rviz2", namespace=NAMESPACE, arguments=["-d", str(share("config/asvm.rviz"))]
        ),
    ]
