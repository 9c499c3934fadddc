"""The arguments of every command. Each command's code is imported only when it runs."""

import argparse
import io
import json
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

from asvm_ros.cli.reading import add_reading_arguments
from asvm_ros.errors import AsvmError
from asvm_ros.graph import RECORDED_TOPICS
from asvm_ros.scenarios import SCENARIOS
from asvm_ros.skills import SKILLS
from asvm_ros.startup import hurry

PROGRAMS = ("loop", "control", "simulator", "controller", "ik", "watchdog", "trainer", "recorder", "viewer")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="asvm",
        description="Teach a robot several grasps by hand; it reaches, and changes grasp, at 1 kHz.",
        epilog="In a clone, `./asvm test` runs the test suite.",
    )
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *shared: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        for flag in shared:
            own.add_argument(flag, **SHARED_OPTIONS[flag])
        return own

    command("demo", "bags, training, the ROS graph and a disturbed reach", "--headless", "--port", "--json", "--seed")

    record = command(
        "record", "record takes of a grasp, on your robot or the simulated one", "--headless", "--port", "--skill"
    )
    record.add_argument("grasp", metavar="GRASP", help="the grasp's name")
    record.add_argument("-o", "--output", required=True, metavar="DEMOS", help="the folder for the takes")
    record.add_argument("--split-at-rests", action="store_true", help="make each reach a take, with no keys")
    record.add_argument("--planar", action="store_true", help="draw takes with the mouse, with no pitcher")
    record.add_argument("--robot", metavar="MY.yaml", help="compute this robot's pose from its joint states")
    for name, summary in RECORDED_TOPICS.items():
        record.add_argument(f"--{name}".replace("_", "-"), metavar="TOPIC", help=summary)

    inspect = command("inspect", "show the takes, and what cleaning did to each", "--json", "--skill")
    add_reading_arguments(inspect)
    inspect.add_argument("-o", "--output", metavar="FILE.html", help="the page of plots (default: a temporary file)")
    inspect.add_argument("--headless", action="store_true", help="do not open the page")

    train = command("train", "learn a model from takes", "--json", "--skill", "--reuse")
    add_reading_arguments(train)
    train.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    train.add_argument("--robot", metavar="MY.yaml", help="with --reuse: the robot whose hand took the takes")
    train.add_argument("--method", choices=["default", "paper", "seds"], default="default")
    train.add_argument("--solver", choices=["working_set", "ipopt"], default="working_set")
    train.add_argument("--objective", choices=["mse", "likelihood"], default="mse", help="of SEDS")
    train.add_argument("--sigma", type=float, help="the kernel's width in m (default: from the data)")
    train.add_argument("-C", "--C", type=float, help="the price of slack (default: from the data)")

    report = command("report", "write plots and figures of a model as one HTML page")
    report.add_argument("model", metavar="MODEL")
    report.add_argument("-o", "--output", required=True, metavar="FILE.html")

    up = command("up", "run the ROS graph until stopped", "--model", "--headless", "--port")
    up.add_argument("--robot", metavar="MY.yaml", help="drive this robot, with no simulator")
    up.add_argument("--catch", choices=["pitcher", "glass"], help="throw this at the simulated robot, again and again")
    up.add_argument("--skill", choices=SKILLS, help="with no model: this skill's, from synthetic takes")
    up.add_argument("--params-file", metavar="YAML", help="node parameters, in place of config/asvm.yaml")
    up.add_argument("--split", action="store_true", help="give each node a process of its own")

    correct = command("correct", "run a model, and learn from your nudges", "--headless", "--port", "--reuse")
    add_reading_arguments(correct)
    correct.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write, after each run")
    correct.add_argument("--robot", metavar="MY.yaml", help="drive this robot, with no simulator")

    command("activate", "let the running controller move the robot")
    command("hold", "stop the robot until it is activated again")

    sim = command(
        "sim", "run a seeded scenario in simulated time", "--model", "--headless", "--port", "--json", "--seed"
    )
    sim.add_argument("scenario", choices=SCENARIOS)
    sim.add_argument("--episodes", type=_at_least(1), default=20, metavar="N", help="(default: 20)")

    node = command("node", "run one of the graph's programs, as `ros2 run asvm_ros PROGRAM` does")
    node.add_argument("program", choices=PROGRAMS)
    node.add_argument("ros_args", nargs=argparse.REMAINDER, metavar="--ros-args ...")
    return root


def _at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be {lowest} or more")
        return int(text)

    return whole_number


SHARED_OPTIONS: dict[str, dict[str, Any]] = {
    "--model": {"metavar": "MODEL", "help": "a model file (default: the pitcher's, from synthetic takes)"},
    "--skill": {"choices": SKILLS, "default": "", "help": "what the takes are of (default: reaching for grasps)"},
    "--reuse": {"metavar": "DEMOS", "default": "", "help": "the takes of a like object, to start from"},
    "--headless": {"action": "store_true", "help": "open no viewer"},
    "--port": {"type": _at_least(1), "default": 8080, "help": "of the viewer (default: 8080, or the next free one)"},
    "--json": {"action": "store_true", "help": "print one JSON object"},
    "--seed": {"type": _at_least(0), "default": 0, "metavar": "S", "help": "(default: 0)"},
}


def main() -> int:
    options = parser().parse_args()
    hurry()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no reason to fail
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"asvm: warning: {message}\n"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(import_module(f"asvm_ros.cli.{options.command}").run(options))
    except AsvmError as error:
        print(f"asvm: {error}", file=sys.stderr)
        if getattr(options, "json", False):
            print(json.dumps({"error": str(error)}))
    except ModuleNotFoundError as error:
        print(f"asvm: {error}; install asvm_ros[ros], or source ROS 2 and add what the README lists", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
