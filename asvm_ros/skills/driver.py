"""What every skill is to the control loop: a percept in, a command out, and no ROS."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos import roles
from asvm_ros.errors import RobotError
from asvm_ros.motion.poses import IDENTITY, STILL
from asvm_ros.motion.scene import Scene
from asvm_ros.robot.reacher import Command

if TYPE_CHECKING:
    from asvm_ros.skills.skill import Skill

# What a driver may need beyond the joints' positions, by the names of the topics.
OBJECT, TOUCH, VELOCITIES, NUDGE, SUCCESS = roles.OBJECT, roles.TOUCH, "joint velocities", "nudge", "success"
PER_FINGER = 5  # values of touch
UNCHANGED = nan  # a closure that leaves the fingers as they are
BEFORE_THE_RUN = -1.0  # a stage
TRANSIT_SPEED = 0.4  # m/s, to where a skill starts
THERE = 0.002, 0.01  # m, rad


@dataclass
class Percept:
    """All that the robot knows in one tick. Poses are in the world."""

    q: Array
    tool: Array
    now: float = 0.0  # s
    interval: float = 0.001  # s since the last step
    scene: Scene = field(default_factory=Scene)
    fixed_frame: Array = field(default_factory=IDENTITY.copy)  # of takes that are not in an object's frame
    velocities: Array = field(default_factory=lambda: np.zeros(0))  # of the joints
    touch: Array = field(
        default_factory=lambda: np.zeros((0, PER_FINGER))
    )  # a finger's position, pressure and contact normal
    nudge: Array = field(default_factory=STILL.copy)  # N and N·m on the hand


class Settings(NamedTuple):
    """The controller's parameters of these names."""

    grasp: str = ""
    disabled_grasps: Sequence[str] = ()
    speed_scale: float = 1.0
    close_hand: bool = True
    lift: float = 0.0
    shot: tuple[float, float] = (0.0, 0.0)  # m/s and rad of a hit; with no speed, as learned


class Correction(NamedTuple):
    """A run as the teacher's nudges would have it."""

    grasp: str
    times: Array  # (P,) s
    poses: Array  # (P, 7) in the model's frame
    in_object_frame: bool


class Driver:
    needs: tuple[str, ...] = ()
    grasps: Sequence[str] = ()  # the names for a command's index
    stage: float | None = None  # how far a run has come, for skills that learn from their own runs
    learned: "Skill | None" = None  # what the driver has made of its skill; whoever saves it sets this to None
    correction: Correction | None = None  # the same, for whoever passes it to the trainer
    certified = True  # or it follows a field that may have a trap
    _speed_scale = 1.0

    @property
    def hand_state(self) -> str:
        return ""

    @property
    def carries(self) -> bool:
        """Whether another skill, or none, would drop something."""
        return False

    def step(self, percept: Percept) -> Command:
        raise NotImplementedError

    def after_step(self, percept: Percept, command: Command) -> None:
        """For work that can wait until the command has gone out."""

    def variance(self, percept: Percept) -> Array | None:
        """(3, 3) of the takes' velocities here, along the world's axes."""
        return None

    def see(self, pose: Array, time: float) -> None:
        """The object's pose, and when it was measured."""

    def hear(self, success: bool) -> None:
        """How a trial ended."""

    def configure(self, settings: Settings) -> None:
        self._speed_scale = settings.speed_scale

    def succeed(self, before: "Driver") -> None:
        """Take over in mid-motion. Raises, with nothing changed, if that is not safe."""
        before.check_may_end()

    def check_may_end(self) -> None:
        if self.carries:
            raise RobotError("the hand holds the object; release it before the model is changed")

    def activate(self) -> None:
        """The user lets the robot move."""

    def reset(self) -> None:
        """The robot was stopped."""

    def release(self) -> None:
        """The hand was opened."""


def moving(twist: Array, status: str = "reaching", closure: float = UNCHANGED) -> Command:
    return Command(twist.copy(), closure, -1, status)


def is_there(left: tuple[float, float]) -> bool:
    return left[0] < THERE[0] and left[1] < THERE[1]
