"""The simulated robot, its controller, the trainer and the viewer."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable

from asvm_ros import graph
from asvm_ros.launching import flag, launch_nodes, rviz_nodes, viewer_arguments
from asvm_ros.robot.description import Robot
from asvm_ros.teachers.example import example_model


def nodes(context: LaunchContext) -> list:
    given = context.launch_configurations
    programs = graph.simulation(
        given["model"] or example_model(), flag(context, "browser"), int(given["port"]), flag(context, "split")
    )
    return launch_nodes(programs, given["params_file"]) + (rviz_nodes(Robot()) if flag(context, "rviz") else [])


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("model", default_value="", description="a model file; by default the pitcher's"),
            *viewer_arguments(),
            DeclareLaunchArgument("rviz", default_value="false", description="start RViz"),
            DeclareLaunchArgument("split", default_value="false", description="a process for each node"),
            DeclareLaunchArgument("params_file", default_value=str(graph.PARAMETERS), description="node parameters"),
            *(SetEnvironmentVariable(name, value) for name, value in graph.simulation_environment().items()),
            OpaqueFunction(function=nodes),
        ]
    )
