"""asvm report"""

from argparse import Namespace
from pathlib import Path

from asvm_ros.errors import ModelError
from asvm_ros.files import write_atomically
from asvm_ros.motion.model import load
from asvm_ros.view.report import report


def run(options: Namespace) -> int:
    model, path = load(options.model), Path(options.output).expanduser()
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise ModelError(f"{path}: exists and is not an HTML file, so it is not replaced")
    try:
        write_atomically(path, report(model, Path(options.model).name).encode())
    except OSError as error:
        raise ModelError(f"{path}: cannot be written ({error.strerror})") from error
    print(f"Wrote {path}.")
    return 0
