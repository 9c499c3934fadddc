"""asvm up"""

import os
from argparse import Namespace
from contextlib import suppress
from time import sleep

from asvm_ros import graph
from asvm_ros.cli.output import say
from asvm_ros.errors import RobotError
from asvm_ros.processes import Graph, own_domain
from asvm_ros.teachers.example import example_model


def run(options: Namespace) -> int:
    layout = not options.headless, options.port, options.split
    if options.robot and options.catch:
        raise RobotError("--catch throws at the simulated robot; for yours, set the controller's parameter flights")
    if options.skill and (options.model or options.robot or options.catch):
        raise RobotError("--skill runs an example, so it goes with none of --model, --robot and --catch")
    if options.robot:
        programs = graph.own_robot(options.robot, options.model, *layout)
        say("Nothing moves until `asvm activate`; `asvm hold` stops the robot.")
    else:
        os.environ.update(graph.simulation_environment())
        if options.catch:
            programs = graph.catching(options.catch, options.model, *layout)
        else:
            programs = graph.simulation(options.model or example_model(options.skill or "pitcher"), *layout)
    with own_domain(), Graph(programs, options.params_file) as running:
        until_stopped(running)
    return 0


def until_stopped(running: Graph) -> None:
    say("Running; Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        while True:
            running.check()
            sleep(0.2)
