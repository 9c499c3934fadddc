"""Models from synthetic takes, for when the user names none. What makes them is imported only if they must be made."""

from importlib import import_module
from pathlib import Path
from typing import Any

import asvm_ros
from asvm_ros.files import write_atomically
from asvm_ros.skills import SKILLS
from asvm_ros.teachers.cache import cached

TAKES, MODEL = "takes", "model.npz"


def example(name: str) -> Path:
    """For one of THINGS or of SKILLS: a folder with its TAKES, and the MODEL that they teach."""

    def reaching(folder: Path) -> None:
        from asvm_ros.sim.things import THINGS
        from asvm_ros.teachers.reach import write_takes

        write_takes(folder / TAKES, thing=THINGS[name])
        asvm_ros.train(asvm_ros.read_demos(folder / TAKES)).save(folder / MODEL)

    def skill(folder: Path) -> None:
        import_module(f"asvm_ros.teachers.{name}").write_takes(folder / TAKES)
        asvm_ros.teach(name, folder / TAKES).save(folder / MODEL)

    return cached(name, skill if name in SKILLS else reaching)


def example_model(name: str = "pitcher") -> str:
    """The path of a fresh copy: a skill that learns as it runs rewrites its file."""
    folder = example(name)
    write_atomically(copy := folder.with_suffix(".npz"), (folder / MODEL).read_bytes())
    return str(copy)


def skill_for_scenario(name: str, model: str | None) -> Any:
    from asvm_ros.skills.catalogue import load_for_robot

    return load_for_robot(model or example(name) / MODEL, name)


def example_flights(name: str) -> str:
    """The folder of synthetic flights of one of THINGS."""

    def flights(folder: Path) -> None:
        from asvm_ros.sim.things import THINGS
        from asvm_ros.teachers.flights import write_flights

        write_flights(folder, THINGS[name])

    return str(cached(f"{name}_flights", flights))
