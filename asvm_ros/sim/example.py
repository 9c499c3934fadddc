"""Models from synthetic takes, for when the user names none. Each is trained afresh, so it is never out of date."""

import os
import tempfile
from pathlib import Path
from typing import Any

from asvm_ros.demos.read import read_demos
from asvm_ros.files import write_atomically
from asvm_ros.learning.training import train
from asvm_ros.sim.scenario import module_of
from asvm_ros.sim.teacher import write_takes
from asvm_ros.sim.things import PITCHER, Thing
from asvm_ros.sim.throws import write_flights
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.skills.teaching import teach


def example_model(thing: Thing = PITCHER) -> str:
    """Returns the file's path."""
    path = _cache() / f"{thing.name}.npz"
    with tempfile.TemporaryDirectory() as folder:
        write_takes(Path(folder), thing=thing)
        train(read_demos(folder)).save(path)
    return str(path)


def example_skill(name: str) -> str:
    """Returns the file's path."""
    path = _cache() / f"{name}.npz"
    with tempfile.TemporaryDirectory() as folder:
        module_of(name).write_takes(Path(folder))
        teach(name, folder).save(path)
    return str(path)


def skill_for_scenario(name: str, model: str | None) -> Any:
    return load_for_robot(model or example_skill(name), name)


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
