"""A simulated object's model and flights, for when the user names none."""

import os
import tempfile
from pathlib import Path

from asvm_ros.demos.read import read_demos
from asvm_ros.files import write_atomically
from asvm_ros.learning.training import train
from asvm_ros.sim.teacher import write_takes
from asvm_ros.sim.things import PITCHER, Thing
from asvm_ros.sim.throws import write_flights


def example_model(thing: Thing = PITCHER) -> str:
    """Train on synthetic takes, afresh so that it is never out of date, and return the file's path."""
    path = _cache() / f"{thing.name}.npz"
    with tempfile.TemporaryDirectory() as folder:
        write_takes(Path(folder), thing=thing)
        train(read_demos(folder)).save(path)
    return str(path)


def example_flights(thing: Thing) -> str:
    """Write synthetic flights, and return their folder."""
    folder = _cache() / f"{thing.name}_flights"
    with tempfile.TemporaryDirectory() as scratch:
        write_flights(Path(scratch), thing)
        for bag in Path(scratch).glob("*/*.mcap"):
            write_atomically(folder / bag.name, bag.read_bytes())
    return str(folder)


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "asvm_ros"
