"""The skills by name, and files that may hold any of them. A skill's code is imported when it is first used."""

from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from typing import Any

from asvm_ros.arrays import Array
from asvm_ros.errors import ModelError, TrainingError
from asvm_ros.files import user_path
from asvm_ros.motion.archive import Header, read_archive
from asvm_ros.motion.model import Model, warn_unless_certified
from asvm_ros.motion.model_file import parse_model
from asvm_ros.robot.reacher import check_for_robot
from asvm_ros.skills import SKILLS
from asvm_ros.skills.skill import Skill


def skill_named(name: str) -> type[Skill]:
    if name not in SKILLS:
        raise TrainingError(f"no skill {name!r}; choose from {', '.join(SKILLS)}")
    kind: type[Skill] = getattr(import_module(f"asvm_ros.skills.{name}"), name.title())
    return kind


def load(path: str | PathLike[str]) -> Any:
    """A reaching Model, or the Skill that the file holds."""

    def parse(header: Header, arrays: Mapping[str, Array]) -> Model | Skill:
        if "skill" not in header:
            return Model(*parse_model(header, arrays))
        if header["skill"] not in SKILLS:
            raise ModelError(f"{path}: holds the skill {header['skill']!r}, which this asvm_ros lacks; upgrade it")
        return skill_named(header["skill"]).parse(arrays)

    model = read_archive(user_path(path), parse)
    if isinstance(model, Model):
        warn_unless_certified(model, path)
    return model


def load_for_robot(path: str | PathLike[str], skill: str | None = None) -> Any:
    """It must hold this skill, if one is given; reaching is ""."""
    model = load(path)
    if skill not in (None, model.name):
        raise ModelError(f"{path}: holds the skill {model.name or 'reach'}, and {skill or 'reach'} is needed")
    if isinstance(model, Model):
        check_for_robot(model, str(path))
    return model
