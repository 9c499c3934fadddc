"""asvm node"""

from argparse import Namespace

from asvm_ros.nodes import programs


def run(options: Namespace) -> int:
    return int(getattr(programs, options.program)())
