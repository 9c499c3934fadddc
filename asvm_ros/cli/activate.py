"""asvm activate"""

from argparse import Namespace

from asvm_ros.nodes.operator import operate


def run(options: Namespace) -> int:
    with operate() as operator:
        operator.activate(seconds=10.0)
    print("The controller is active.")
    return 0
