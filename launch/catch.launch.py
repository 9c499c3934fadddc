"""The simulated robot catches an object that is dropped or tossed at it, again and again."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable

from asvm_ros import graph
from asvm_ros.launching import flag, launch_nodes, viewer_arguments


def nodes(context: LaunchContext) -> list:
    given = context.launch_configurations
    programs = graph.catching(given["object"], given["model"], flag(context, "browser"), int(given["port"]))
    return launch_nodes(programs, given["params_file"])


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "object", default_value="pitcher", choices=["pitcher", "glass"], description="thrown"
            ),
            DeclareLaunchArgument("model", default_value="", description="a model file; by default the object's"),
            *viewer_arguments(),
            DeclareLaunchArgument("params_file", default_value=str(graph.PARAMETERS), description="node parameters"),
            *(SetEnvironmentVariable(name, value) for name, value in graph.simulation_environment().items()),
            OpaqueFunction(function=nodes),
        ]
    )
