"""asvm report"""

from argparse import Namespace
from pathlib import Path

from asvm_ros.files import user_path
from asvm_ros.skills.catalogue import load
from asvm_ros.view.page import write_page
from asvm_ros.view.report import report


def run(options: Namespace) -> int:
    model, path = load(options.model), user_path(options.output)
    write_page(path, report(model, Path(options.model).name))
    print(f"Wrote {path}.")
    return 0
