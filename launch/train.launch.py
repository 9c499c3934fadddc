"""The trainer alone."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from asvm_ros import graph
from asvm_ros.launching import launch_nodes


def nodes(context: LaunchContext) -> list:
    given = context.launch_configurations
    return launch_nodes(graph.training(given["demos"], given["model"], given["skill"]), given["params_file"])


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("demos", default_value="", description="a folder of takes"),
            DeclareLaunchArgument("model", default_value="", description="the model file to write"),
            DeclareLaunchArgument("skill", default_value="", description="putt, pour, hold or basket; or reaching"),
            DeclareLaunchArgument("params_file", default_value=str(graph.PARAMETERS), description="node parameters"),
            OpaqueFunction(function=nodes),
        ]
    )
