"""What a skill other than reaching has learned: a few arrays, in the one model file format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from asvm_ros.arrays import Array, evenly_spaced
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.files import user_path
from asvm_ros.motion.archive import ArrayShape, read_entry, write_archive

if TYPE_CHECKING:
    from asvm_ros.robot.kinematics import Kinematics
    from asvm_ros.skills.driver import Driver

SHOWN_POINTS = 65
UNITS = {"_m_s": "m/s", "_N_m": "N/m", "_mm": "mm", "_m": "m", "_s": "s", "_N": "N", "_deg": "°"}  # by suffix
Lesson = TypeVar("Lesson")


class TooFewTakes(DemoError):
    """Its message names no file: whoever read the folder adds that."""


@dataclass(frozen=True, eq=False)
class Skill:
    """Positions are in the fixed frame. A subclass checks its fields in __post_init__, and raises ValueError."""

    name: ClassVar[str]
    shapes: ClassVar[dict[str, ArrayShape]]  # of its other fields
    may_be_empty: ClassVar[tuple[str, ...]] = ()
    reusable: ClassVar[bool] = False

    takes: Array  # (takes, points, 3) m, for display

    @classmethod
    def learn(cls, recordings: list[Recording], left_out: list[BadTake]) -> Self:
        """Adds to `left_out` the recordings that teach nothing. Raises TooFewTakes if too few do."""
        raise NotImplementedError

    @classmethod
    def carried_over(cls, old: list[Recording], new: list[Recording]) -> list[Recording]:
        """Another object's recordings, as they would be for the object of the new ones."""
        raise NotImplementedError

    def driver(self, kinematics: "Kinematics") -> "Driver":
        raise NotImplementedError

    def facts(self) -> dict[str, Any]:
        """For people, and fit for JSON."""
        raise NotImplementedError

    def save(self, path: str | PathLike[str]) -> None:
        """The file is replaced in one step, or left as it was."""
        write_archive(user_path(path), {"skill": self.name}, vars(self))

    @classmethod
    def parse(cls, arrays: Mapping[str, Array]) -> Self:
        shapes = {"takes": (None, None, 3), **cls.shapes}
        return cls(**{key: read_entry(arrays, key, shape, key in cls.may_be_empty) for key, shape in shapes.items()})


def each_usable(
    recordings: list[Recording], left_out: list[BadTake], read: Callable[[Recording], Lesson]
) -> list[Lesson]:
    lessons = []
    for recording in recordings:
        try:
            lessons.append(read(recording))
        except BadTake as error:
            left_out.append(error)
    return lessons


def labelled(facts: dict[str, Any]) -> list[tuple[str, Any]]:
    """A skill's facts, with names for people."""

    def label(name: str) -> str:
        suffix = next((suffix for suffix in UNITS if name.endswith(suffix)), "")
        return name.removesuffix(suffix).replace("_", " ") + (f", {UNITS[suffix]}" if suffix else "")

    return [(label(name), value) for name, value in facts.items()]


def for_display(paths: list[Array]) -> Array:
    return np.array([evenly_spaced(path[:, :3], SHOWN_POINTS) for path in paths])
