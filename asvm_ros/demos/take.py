"""One demonstration."""

from dataclasses import dataclass
from typing import NamedTuple

from asvm_ros.arrays import Array


class Recording(NamedTuple):
    """Samples as a file holds them."""

    times: Array  # (P,) s
    poses: Array  # (P, 2), (P, 3) or (P, 7): m, then a quaternion in ROS order
    source: str  # names the file in messages
    grasp: str | None = None  # where the file itself names one
    in_object_frame: bool = False


@dataclass(frozen=True, eq=False)
class Take:
    """A cleaned motion that ends at a grasp."""

    grasp: str
    times: Array  # (P,) s, from zero
    positions: Array  # (P, N) m, N = 2 or 3
    velocities: Array  # (P, N) m/s
    orientation: Array | None = None  # (4,) of the hand at the grasp, in ROS order
    in_object_frame: bool = False  # otherwise in a frame fixed in the world
    source: str = ""
    grouped: bool = False  # it came with no label, and was given the grasp of those that end like it
