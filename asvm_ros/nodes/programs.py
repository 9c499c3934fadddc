"""The executables: one for each node, `control` for controller and IK, and `loop` for those and the simulator."""

import os
import signal
import sys
from collections.abc import Callable
from threading import Event
from time import sleep
from typing import Any

import rclpy
from rclpy.exceptions import NameValidationException, ParameterException
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from asvm_ros.errors import AsvmError
from asvm_ros.graph import DISCOVERY, NAMESPACE, simulation_environment
from asvm_ros.nodes.pacing import ask_for_prompt_wake_ups, give_way, run_paced
from asvm_ros.nodes.wiring import Wiring
from asvm_ros.startup import settle

IDLE_WAIT = 0.1  # s; EventsExecutor.spin() can hang, so every wait has an end
FLUSH = 0.05  # s for the last commands to leave
# A terminal sends its signals to the watchdog too, so to die or to pause on one would leave the drives running.
ENDING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP

# Each program imports only its own nodes, which saves it a second or more.


def simulator() -> int:
    from asvm_ros.nodes.simulator import Simulator

    os.environ.update(simulation_environment())
    return _run(lambda **options: [Simulator(Wiring(), **options)])


def controller() -> int:
    from asvm_ros.nodes.controller import Controller

    return _run(lambda **options: [Controller(Wiring(), **options)])


def ik() -> int:
    from asvm_ros.nodes.ik import Ik

    return _run(lambda **options: [Ik(Wiring(), **options)])


def loop() -> int:
    from asvm_ros.nodes.loop import simulated_robot

    os.environ.update(simulation_environment())
    return _run(simulated_robot)


def control() -> int:
    from asvm_ros.nodes.loop import controller_and_ik

    return _run(lambda **options: controller_and_ik(Wiring(["cmd_twist"]), **options))


def watchdog() -> int:
    from asvm_ros.nodes.watchdog import Watchdog

    return _run(lambda **options: [Watchdog(**options)])


def trainer() -> int:
    from asvm_ros.nodes.trainer import Trainer

    give_way()
    return _run(lambda **options: [Trainer(**options)])


def recorder() -> int:
    from asvm_ros.nodes.recorder import Recorder

    give_way()
    return _run(lambda **options: [Recorder(**options)])


def viewer() -> int:
    from asvm_ros.nodes.viewer import Viewer

    give_way()
    return _run(lambda **options: [Viewer(**options)])


def _run(build: Callable[..., list[Node]]) -> int:
    """Run until a signal comes. Our own handlers keep ROS up, so that a zero command can still go out."""
    os.environ.setdefault(DISCOVERY, "LOCALHOST")
    stop = Event()
    for number in ENDING:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # or it runs under nohup
            signal.signal(number, lambda *_: stop.set())
    if os.nice(0) <= 0:
        ask_for_prompt_wake_ups()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except (RuntimeError, ValueError) as error:  # a parameter file or an argument that ROS cannot parse
        print(f"asvm: {error}".splitlines()[0], file=sys.stderr)
        return 1
    nodes: list[Node] = []
    try:
        nodes = build(namespace=NAMESPACE)
        _spin(nodes, stop)
    except (AsvmError, NameValidationException, ParameterException) as error:
        print(f"asvm: {error}", file=sys.stderr)
        return 1
    finally:
        for node in nodes:
            getattr(node, "halt", lambda: None)()
        sleep(FLUSH)
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()
    return 0


def _spin(nodes: list[Node], stop: Event) -> None:
    executor: Any = EventsExecutor()
    for node in nodes:
        executor.add_node(node)
    settle()
    try:
        if hasattr(nodes[0], "tick"):
            run_paced(nodes[0].tick, nodes[0].period, executor, stop.is_set, getattr(nodes[0], "listen_every", 1))
        while not stop.is_set():
            executor.spin_once(timeout_sec=IDLE_WAIT)
    finally:
        executor.shutdown()
