"""Teach a robot several grasps by hand; it reaches, and changes grasp, at 1 kHz."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asvm_ros.errors import (
    AsvmError,
    DemoError,
    LeftOutWarning,
    ModelError,
    RobotError,
    TrainingError,
    UncertifiedWarning,
)

if TYPE_CHECKING:
    from asvm_ros.demos.read import read_demos
    from asvm_ros.demos.take import Take
    from asvm_ros.learning.audit import find_traps
    from asvm_ros.learning.training import train
    from asvm_ros.motion.model import Model
    from asvm_ros.robot.reacher import Reacher
    from asvm_ros.skills.ballistics import learn_ballistics
    from asvm_ros.skills.catalogue import load
    from asvm_ros.skills.flight import Flight
    from asvm_ros.skills.teaching import teach

__all__ = [
    "AsvmError",
    "DemoError",
    "Flight",
    "LeftOutWarning",
    "Model",
    "ModelError",
    "Reacher",
    "RobotError",
    "Take",
    "TrainingError",
    "UncertifiedWarning",
    "find_traps",
    "learn_ballistics",
    "load",
    "read_demos",
    "teach",
    "train",
]

# Imported on first use, so that the command line starts without Numba and SciPy.
_MODULES = {
    "read_demos": "demos.read",
    "Take": "demos.take",
    "find_traps": "learning.audit",
    "train": "learning.training",
    "Model": "motion.model",
    "load": "skills.catalogue",
    "Reacher": "robot.reacher",
    "learn_ballistics": "skills.ballistics",
    "teach": "skills.teaching",
    "Flight": "skills.flight",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'asvm_ros' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"asvm_ros.{_MODULES[name]}"), name)
    return globals()[name]
