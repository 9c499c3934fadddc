"""asvm demo"""

import os
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from asvm_ros import graph
from asvm_ros.cli.output import say
from asvm_ros.cli.up import until_stopped
from asvm_ros.processes import Graph, own_domain


def run(options: Namespace) -> int:
    os.environ.update(graph.simulation_environment())
    say("Starting the ROS graph. The first run compiles, which takes about a minute.")
    with (
        own_domain(private=options.headless),
        TemporaryDirectory() as folder,
        Graph(graph.simulation(None, not options.headless, options.port)) as running,
    ):
        from asvm_ros.cli.demo_script import perform  # slow to import, so it loads while the graph starts

        lifted = perform(running, Path(folder), options)
        if not options.headless:
            until_stopped(running)
    return 0 if lifted else 1
