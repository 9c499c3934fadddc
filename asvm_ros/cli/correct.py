"""asvm correct"""

import os
from argparse import Namespace

from asvm_ros import graph
from asvm_ros.cli.output import progress_bar, say
from asvm_ros.cli.train import job_of
from asvm_ros.cli.up import until_stopped
from asvm_ros.demos.take_file import writable_folder
from asvm_ros.job import train_to_file
from asvm_ros.processes import Graph, own_domain


def run(options: Namespace) -> int:
    job, layout = job_of(options), (not options.headless, options.port)
    with progress_bar() as progress:
        train_to_file(job, progress)
    writable_folder(job.demos)
    if options.robot:
        programs = graph.own_robot(options.robot, job.model, *layout)
        say("Nothing moves until `asvm activate`; `asvm hold` stops the robot.")
    else:
        os.environ.update(graph.simulation_environment())
        programs = graph.simulation(job.model, *layout)
    say(f"Nudge the hand to where it should be. The run then goes into {job.demos}, and {job.model} learns it.")
    with own_domain(), Graph(graph.correcting(programs, job.demos, job.model, job.reuse, job.reading)) as running:
        until_stopped(running)
    return 0
