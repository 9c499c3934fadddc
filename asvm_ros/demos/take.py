"""One demonstration."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.roles import STAGE
from asvm_ros.errors import DemoError

MIN_STAGES = 10  # samples


class Recording(NamedTuple):
    """Samples as a file holds them."""

    times: Array  # (P,) s
    poses: Array  # (P, 2), (P, 3) or (P, 7): m, then a quaternion in ROS order
    source: str  # names the file in messages
    grasp: str | None = None  # where the file itself names one
    in_object_frame: bool = False
    frame: str = ""  # of poses that are not in the object's, where the file names it
    notes: tuple[str, ...] = ()
    in_metres: bool = False  # for certain: the file or the user gave the unit
    fingers: Array | None = None  # (P,) their mean position, in the units of the hand's commands
    channels: Mapping[str, Array] = MappingProxyType({})  # (P, K) each, NaN where unknown: what skills learn from

    @property
    def is_a_run(self) -> bool:
        """Of the robot, which then tells its stage; not a motion that a teacher made."""
        return STAGE in self.channels and np.isfinite(self.channels[STAGE]).sum() > MIN_STAGES

    def only(self, samples: Array | slice) -> "Recording":
        return self._replace(
            times=self.times[samples],
            poses=self.poses[samples],
            fingers=None if self.fingers is None else self.fingers[samples],
            channels={name: values[samples] for name, values in self.channels.items()},
        )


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
    frame: str = ""  # the fixed frame's name, if known
    notes: tuple[str, ...] = ()  # what reading and cleaning did to it
    fingers: Array | None = None  # (P,); the last is the final grip
    correction: int = 0  # above zero for a corrected run; the highest is the latest
    weight: float = 1.0


def check_alike(takes: list[Take]) -> None:
    first, named = takes[0], [take for take in takes if take.frame]
    for take in takes:
        if (own := take.positions.shape[1]) != first.positions.shape[1]:
            raise DemoError(f"{take.source}: is {own}-D, and {first.source} is {first.positions.shape[1]}-D")
        if take.in_object_frame != first.in_object_frame:
            has, lacks = (take, first) if take.in_object_frame else (first, take)
            raise DemoError(f"{lacks.source}: holds no object pose, while {has.source} does, so their frames differ")
        if take.frame and take.frame != named[0].frame:
            raise DemoError(
                f"{take.source}: is in the frame {take.frame}, and {named[0].source} in {named[0].frame}; "
                "with TF in the bags, --base-frame puts them into one"
            )
