"""A corrected run among the takes: a file whose name starts with `correction` and its number."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.roles import HAND, OBJECT
from asvm_ros.demos.take_file import check_grasp_name
from asvm_ros.demos.write import write_bag
from asvm_ros.errors import DemoError


def correction_number(path: Path) -> int:
    """Zero for any other take."""
    match = re.match(r"correction(\d+)", path.name, re.IGNORECASE)
    return int(match[1]) + 1 if match else 0


def save_correction(demos: Path, grasp: str, times: Array, poses: Array, in_object_frame: bool) -> Path:
    """The poses are in the model's frame. The file appears whole, or not at all."""
    check_grasp_name(grasp)
    topics = {f"/asvm/{HAND}": (1 + times, poses)}
    if in_object_frame:
        topics[f"/asvm/{OBJECT}"] = np.ones(1), np.eye(7)[6:]
    try:
        demos.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=demos) as draft:
            write_bag(Path(draft, "bag"), topics, frame_id="")
            (folder := demos / grasp).mkdir(exist_ok=True)
            number = max(map(correction_number, folder.iterdir()), default=0)
            return next(Path(draft).glob("bag/*.mcap")).rename(folder / f"correction{number:02d}.mcap")
    except OSError as error:
        raise DemoError(f"{demos}: the correction cannot be written ({error.strerror})") from error
