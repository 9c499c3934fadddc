"""asvm report"""

from argparse import Namespace
from pathlib import Path

from asvm_ros.skills.catalogue import load
from asvm_ros.view.page import write_page
from asvm_ros.view.report import report


def run(options: Namespace) -> int:
    model, path = load(options.model), Path(options.output).expanduser()
    write_page(path, report(model, Path(options.model).name))
    print(f"Wrote {path}.")
    return 0
