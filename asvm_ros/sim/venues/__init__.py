"""Where each skill runs: a module of its name has the SETTING, and the ATTENDANT who looks after the object."""

from importlib import import_module
from typing import Any


def venue_of(skill: str) -> Any:
    return import_module(f"asvm_ros.sim.venues.{skill}")
