"""Record takes: of the simulated robot, of the one in a robot file, or of any that publishes its hand's pose."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable

from asvm_ros import graph
from asvm_ros.launching import flag, launch_nodes, viewer_arguments


def nodes(context: LaunchContext) -> list:
    given = context.launch_configurations
    topics = {name: given[name] for name in graph.RECORDED_TOPICS if given[name]}
    recorder = graph.recorder(
        given["demos"], given["grasp"], given["robot"], topics, flag(context, "split_at_rests"), given["skill"]
    )
    if given["pose_topic"] and not given["robot"]:
        return launch_nodes([recorder], given["params_file"])
    layout = flag(context, "planar"), flag(context, "browser"), int(given["port"])
    environment = {} if given["robot"] else graph.simulation_environment()
    return [
        *(SetEnvironmentVariable(name, value) for name, value in environment.items()),
        *launch_nodes(graph.teaching(recorder, given["robot"], *layout), given["params_file"]),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("demos", description="the folder for the takes"),
            DeclareLaunchArgument("grasp", default_value="", description="the grasp that the takes end at"),
            DeclareLaunchArgument("robot", default_value="", description="a robot's YAML file"),
            *(
                DeclareLaunchArgument(name, default_value="", description=summary)
                for name, summary in graph.RECORDED_TOPICS.items()
            ),
            DeclareLaunchArgument("split_at_rests", default_value="false", description="a take for each motion"),
            DeclareLaunchArgument("planar", default_value="false", description="draw takes, with no pitcher"),
            DeclareLaunchArgument("skill", default_value="", description="putt, pour, hold or basket; or reaching"),
            *viewer_arguments(),
            DeclareLaunchArgument("params_file", default_value=str(graph.PARAMETERS), description="node parameters"),
            OpaqueFunction(function=nodes),
        ]
    )
