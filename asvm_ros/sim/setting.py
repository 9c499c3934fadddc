"""What stands round the simulated robot, and how it starts."""

from dataclasses import dataclass, field
from typing import NamedTuple

from asvm_ros.arrays import Array
from asvm_ros.motion.solids import Shape
from asvm_ros.sim import props, things
from asvm_ros.sim.camera import Camera


class Fixture(NamedTuple):
    """A solid that does not move, or a part of a club. Its surface decides each contact with it."""

    shape: Shape
    friction: float = 1.0
    rolling: float = 0.0  # m, the coefficient of rolling friction
    damping: float = 1.0  # of its contacts, as a share of critical: less bounces more


@dataclass(frozen=True, eq=False)
class Setting:
    thing: things.Thing | None = None
    object_pose: Array = field(default_factory=things.START.copy)
    table: bool = False
    fixtures: tuple[Fixture, ...] = ()
    looks: tuple[Shape, ...] = ()  # what perception reports of the fixtures
    club: tuple[Fixture, ...] = ()  # in the flange's frame
    posture: Array | None = None  # of base and arm; by default the robot's home
    grip: float = 0.0  # m of the fingers; above zero, the object starts in the hand, posed in the tool's frame
    squeeze: float = 0.005  # m by which they are commanded past that
    touch: bool = False  # the fingers feel
    camera: Camera = field(default_factory=Camera)

    @property
    def obstacles(self) -> dict[str, Shape]:
        table = {"table": props.SHAPES["table"]} if self.table else {}
        return table | {f"fixture {index}": shape for index, shape in enumerate(self.looks)}


EMPTY, TABLE = Setting(), Setting(things.PITCHER, table=True)
