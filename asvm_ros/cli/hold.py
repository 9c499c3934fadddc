"""asvm hold"""

from argparse import Namespace

from asvm_ros.nodes.operator import operate


def run(options: Namespace) -> int:
    with operate() as operator:
        operator.trigger("controller/hold", seconds=10.0)
    print("The robot holds still until `asvm activate`.")
    return 0
