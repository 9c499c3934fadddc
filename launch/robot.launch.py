"""A lab's own robot: controller, IK, watchdog, trainer and viewer, with no simulator."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from asvm_ros import graph
from asvm_ros.launching import flag, launch_nodes, viewer_arguments


def nodes(context: LaunchContext) -> list:
    given = context.launch_configurations
    programs = graph.own_robot(given["robot"], given["model"], flag(context, "browser"), int(given["port"]))
    return launch_nodes(programs, given["params_file"])


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", description="the robot's YAML file"),
            DeclareLaunchArgument("model", default_value="", description="a model file"),
            *viewer_arguments(),
            DeclareLaunchArgument("params_file", default_value=str(graph.PARAMETERS), description="node parameters"),
            OpaqueFunction(function=nodes),
        ]
    )
