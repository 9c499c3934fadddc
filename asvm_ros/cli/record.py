"""asvm record"""

import os
import re
import select
import sys
import termios
import tty
import webbrowser
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from shlex import quote

from asvm_ros import graph
from asvm_ros.cli.output import say
from asvm_ros.demos.take_file import check_grasp_name, writable_folder
from asvm_ros.errors import DemoError, RobotError
from asvm_ros.nodes.operator import Operator, operate
from asvm_ros.processes import Graph, own_domain

DISCOVERY_TIME = 1.5  # s
STATUS = "recorder/status"
SPECIAL_KEY = re.compile(r"\x1b[\[O][0-?]*[@-~]")  # the left arrow ends in D, and F2 in Q


def run(options: Namespace) -> int:
    check_grasp_name(options.grasp)
    if options.skill and options.split_at_rests:
        raise DemoError("only reaches can be split at rests; start and stop each take of a skill")
    demos = writable_folder(options.output)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        operator = stack.enter_context(operate())
        if programs := _programs(options, operator):
            if len(programs) > 1:
                stack.enter_context(own_domain())
            operator.between_polls = stack.enter_context(Graph(programs)).check
        operator.configure("recorder", demos=str(demos), grasp=options.grasp, split_at_rests=options.split_at_rests)
        stack.callback(_finish, operator)
        if len(programs) > 1 and not options.headless:
            operator.wait_for("the viewer", lambda: operator.texts["viewer/url"])
            webbrowser.open(operator.texts["viewer/url"])
        _take_keys(operator, options.split_at_rests)
    skill = f" --skill {options.skill}" if options.skill else ""
    say(f"To learn from the takes: asvm train {quote(options.output)}{skill} -o model.npz")
    return 0


def _programs(options: Namespace, operator: Operator) -> list[graph.Program]:
    """What is not running yet."""
    topics = {name: topic for name in graph.RECORDED_TOPICS if (topic := getattr(options, name))}
    try:
        with own_domain():
            operator.pause(DISCOVERY_TIME)
    except RobotError:  # another asvm is running
        operator.wait_for("the running controller", lambda: operator.count_publishers("ee_pose"), 30.0)
        operator.pause(DISCOVERY_TIME)
    if operator.count_publishers(STATUS):
        if topics:
            raise DemoError("a recorder is running already, with topics of its own; stop it first")
        return []
    if operator.count_publishers(graph.OBJECT_IN_WORLD):
        topics.setdefault("object_topic", graph.OBJECT_IN_WORLD)
    robot = options.robot
    if not robot and "controller" in operator.get_node_names():
        robot = operator.text_parameter("controller", "robot")  # for its names of the topics
    recorder = graph.recorder(options.output, options.grasp, robot, topics, skill=options.skill)
    if operator.count_publishers("ee_pose") or (options.pose_topic and not options.robot):
        return [recorder]
    if not options.robot:
        say("No robot publishes /asvm/ee_pose, so this is the simulated one. For yours, give --pose-topic or --robot.")
        os.environ.update(graph.simulation_environment())
    return graph.teaching(recorder, options.robot, options.planar, not options.headless, options.port)


def _take_keys(operator: Operator, start_at_once: bool) -> None:
    say("Enter starts and stops a take, d discards the last one, q quits.")
    shown, keys = "", "\n" * start_at_once
    with _keyboard() as keys_pressed:
        while not keys.startswith("q"):
            operator.pause(0.03)
            if (status := operator.texts[STATUS]) != shown:
                print(shown := status, flush=True)
            keys += keys_pressed()
            if not status or status.startswith("waiting"):  # keys wait too, but for q
                keys = "q" if "q" in keys else keys
                continue
            key, keys = ("", keys) if keys.startswith("q") else (keys[:1], keys[1:])
            with suppress(RobotError):  # the status tells why
                if key in ("\n", " "):
                    operator.trigger("recorder/toggle")
                elif key == "d":
                    operator.trigger("recorder/discard")


def _finish(operator: Operator) -> None:
    """The recorder may be another graph's, and outlive us."""
    with suppress(RobotError):
        if (last := operator.trigger("recorder/stop", 2.0)) != "not recording":
            print(last, flush=True)


@contextmanager
def _keyboard() -> Iterator[Callable[[], str]]:
    """Yields a function that gives the keys pressed since the last call."""

    def keys_pressed() -> str:
        typed = os.read(0, 4096).decode("latin-1") if select.select([0], [], [], 0)[0] else ""
        return SPECIAL_KEY.sub("", typed).lower()

    with ExitStack() as stack:
        if sys.stdin.isatty():
            stack.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            tty.setcbreak(0)
        yield keys_pressed
