"""The graph as separate processes, over DDS. These wait for events, with generous limits, and assert no timings."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from rig import running
from sensor_msgs.msg import JointState

from asvm_ros import RobotError, graph
from asvm_ros.arrays import lengths
from asvm_ros.nodes.operator import operate
from asvm_ros.nodes.sampling import Sampler
from asvm_ros.processes import Graph, own_domain
from asvm_ros.scenarios.episode import nearest_grasp
from asvm_ros.sim import things


def split_graph(model, leave_out=(), **parameters):
    programs = graph.simulation(model, browser=False, split=True)
    kept = [program for program in programs if program.name not in ("trainer", "viewer", *leave_out)]
    return Graph(
        [graph.Program(name, own | {"needs_watchdog": "watchdog" not in leave_out} | parameters) for name, own in kept]
    )


def joint_speed(operator):
    sampler, last = Sampler(operator), [np.nan]
    sampler.watch(JointState, "joint_states")

    def speed():
        if message := sampler.take("joint_states"):
            last[0] = np.abs(message.velocity).max()
        return last[0]

    return speed


@pytest.mark.parametrize("use_sim_time", [False, True])
def test_each_node_works_in_a_process_of_its_own(pitcher_file, use_sim_time):
    with split_graph(pitcher_file, use_sim_time=use_sim_time) as nodes, operate(nodes.check) as operator:
        operator.wait_for("arrival", lambda: operator.texts["status"] == "arrived")
        assert nearest_grasp(
            operator.pose("ee_pose"), operator.pose("object_pose"), things.PITCHER.true_grasps
        ).within_tolerance
    assert [process.returncode for process in nodes.processes.values()] == [0] * 4


@pytest.mark.parametrize(
    ("victim", "number", "leave_out"),
    [
        ("controller", signal.SIGKILL, ["watchdog"]),
        ("ik", signal.SIGKILL, []),
        ("ik", signal.SIGTERM, ["watchdog"]),
        ("ik", signal.SIGINT, ["watchdog"]),
    ],
)
def test_the_robot_stops_when_a_node_ends(pitcher_file, kill, victim, number, leave_out):
    with split_graph(pitcher_file, leave_out, speed_scale=0.2, activate=False) as nodes, operate() as operator:
        speed = joint_speed(operator)
        operator.wait_for("all nodes", lambda: set(nodes.processes) <= set(operator.get_node_names()))
        operator.activate()
        operator.wait_for("motion", lambda: speed() > 0.05)
        operator.pause(0.5)
        if number == signal.SIGKILL:
            kill(nodes.processes[victim])
        else:
            for _ in range(2):  # under ros2 launch, Ctrl-C comes twice
                nodes.processes[victim].send_signal(number)
            assert nodes.processes[victim].wait(30) == 0
        operator.wait_for("the stop", lambda: speed() < 1e-4, 30)
        assert lengths(operator.pose("object_pose")[:3] - things.START[:3]) < 1e-3
        operator.pause(0.3)
        assert speed() < 1e-4


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP])
def test_a_terminals_other_signals_end_a_node_in_good_order_too(number):
    hangup = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with Graph([graph.Program("watchdog", {})]) as nodes, operate() as operator:
        signal.signal(signal.SIGHUP, hangup)
        operator.wait_for("the node", lambda: "watchdog" in operator.get_node_names())
        nodes.processes["watchdog"].send_signal(number)
        assert nodes.processes["watchdog"].wait(30) == 0


def test_without_the_watchdog_the_drive_would_run_on(pitcher_file, kill):
    with split_graph(pitcher_file, ["watchdog"], speed_scale=0.2) as nodes, operate() as operator:
        speed = joint_speed(operator)
        operator.wait_for("motion", lambda: speed() > 0.05)
        kill(nodes.processes["ik"])
        operator.pause(1.0)
        assert speed() > 0.01


def test_the_robot_stops_when_the_watchdog_dies(pitcher_file, kill):
    with split_graph(pitcher_file, speed_scale=0.2) as nodes, operate() as operator:
        speed = joint_speed(operator)
        operator.wait_for("motion", lambda: speed() > 0.05)
        kill(nodes.processes["watchdog"])
        operator.wait_for("the stop", lambda: speed() < 1e-4 and "no watchdog" in operator.texts["status"], 30)


def test_a_simulation_stays_on_this_machine_unless_the_user_says_otherwise(monkeypatch):
    def discovery(**environment):
        monkeypatch.setattr(os, "environ", environment)
        return graph.simulation_environment()[graph.DISCOVERY]

    assert discovery() == "LOCALHOST"
    assert discovery(ROS_DISTRO="jazzy", ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET") == "LOCALHOST"
    assert discovery(ROS_AUTOMATIC_DISCOVERY_RANGE="OFF") == "OFF"
    assert discovery(ROS_DISTRO="jazzy", ASVM_DISCOVERY_RANGE="SUBNET") == "SUBNET"
    monkeypatch.undo()


def test_no_thread_of_the_middleware_outlives_its_nodes(pitcher_file):
    def threads_after_use():
        with operate() as operator, running(model=pitcher_file) as rig:
            rig.run(0.01)
        return len(os.listdir("/proc/self/task")), operator, rig  # kept, so that no garbage collection helps

    first, second = threads_after_use(), threads_after_use()
    assert second[0] <= first[0]


def test_helpers_give_way_to_the_loop():
    script = "import os, asvm_ros.nodes.pacing as p; p.give_way(); print(os.nice(0), len(os.sched_getaffinity(0)))"
    niceness, cores = map(int, subprocess.check_output([sys.executable, "-E", "-c", script], timeout=60).split())
    assert (niceness, cores) == (min(os.nice(0) + 10, 19), max(len(os.sched_getaffinity(0)) - 1, 1))


def test_two_graphs_do_not_share_a_domain():
    with own_domain(), pytest.raises(RobotError, match="already running"), own_domain():
        pass
