"""What a reader must be told where the files leave it open."""

from dataclasses import dataclass
from os import PathLike

from asvm_ros.errors import DemoError

LENGTH_UNITS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}


@dataclass(frozen=True)
class Reading:
    """Empty means that the files decide."""

    pose_topic: str = ""
    object_topic: str = ""
    tool_frame: str = ""  # the hand's pose comes from TF, or from the URDF
    object_frame: str = ""  # the object's comes from TF
    base_frame: str = ""  # takes with no object are put into this frame
    urdf: str | PathLike[str] = ""  # the hand's pose comes from joint states
    units: str = ""  # of positions

    def __post_init__(self) -> None:
        if self.units and self.units not in LENGTH_UNITS:
            raise DemoError(f"no units {self.units!r}; choose from {', '.join(LENGTH_UNITS)}")
        for first, second in (("pose_topic", "tool_frame"), ("object_topic", "object_frame")):
            if getattr(self, first) and getattr(self, second):
                raise DemoError(f"give --{first} or --{second}, not both".replace("_", "-"))
