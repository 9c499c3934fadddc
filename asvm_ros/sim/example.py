"""The pitcher's model, for when the user names none."""

import os
import tempfile
from pathlib import Path

from asvm_ros.demos.read import read_demos
from asvm_ros.learning.training import train
from asvm_ros.sim.teacher import write_takes


def example_model() -> str:
    """Train on synthetic takes, afresh so that it is never out of date, and return the file's path."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "asvm_ros" / "pitcher.npz"
    with tempfile.TemporaryDirectory() as folder:
        write_takes(Path(folder))
        train(read_demos(folder)).save(path)
    return str(path)
