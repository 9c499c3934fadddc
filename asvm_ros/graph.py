"""Which programs make up each ROS graph. The launch files and the command line both start these."""

import os
from pathlib import Path
from typing import NamedTuple

from asvm_ros.files import share

NAMESPACE = "/asvm"
PARAMETERS = share("config/asvm.yaml")
DISCOVERY = "ROS_AUTOMATIC_DISCOVERY_RANGE"

Parameters = dict[str, str | bool | int | float]


class Program(NamedTuple):
    name: str  # an executable of this package
    parameters: Parameters


def simulation(model: str | None, browser: bool = True, port: int = 8080, split: bool = False) -> list[Program]:
    """With no model the robot waits for the trainer. `split` gives each node of the loop a process of its own."""
    from asvm_ros.motion.reacher import load_reacher

    parameters: Parameters = {"model": "", "pitcher": True, "activate": True}
    if model:
        parameters |= {"model": _absolute(model), "pitcher": load_reacher(model).model.in_object_frame}
    return [
        *(Program(name, parameters) for name in (["simulator", "controller", "ik"] if split else ["loop"])),
        Program("trainer", {"train_at_start": False}),
        Program("viewer", {"browser": browser, "port": port, "pitcher": parameters["pitcher"]}),
    ]


def training(demos: str, model: str) -> list[Program]:
    """Given both paths, the trainer trains at once; either way it then serves trainer/train."""
    paths: Parameters = {"demos": demos and _absolute(demos), "model": model and _absolute(model)}
    return [Program("trainer", paths | {"train_at_start": bool(demos and model)})]


def simulation_environment() -> dict[str, str]:
    """A simulation must not reach a real robot, so it stays on this machine unless the user says otherwise."""
    chosen = os.environ.get(DISCOVERY)
    if chosen == "SUBNET" and "ROS_DISTRO" in os.environ:  # ROS's setup script chose that, not the user
        chosen = None
    return {DISCOVERY: os.environ.get("ASVM_DISCOVERY_RANGE") or chosen or "LOCALHOST"}


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())
