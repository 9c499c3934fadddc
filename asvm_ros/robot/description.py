"""Which robot this is: its URDF, and what a URDF cannot say. The defaults are the simulated LWR on its omniRob."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from asvm_ros.errors import RobotError
from asvm_ros.files import share

BASE_JOINTS = ("base_x", "base_y", "base_yaw")
ARM_TOPICS = {
    "velocity": "arm_velocity_controller/commands",
    "position": "arm_position_controller/commands",
    "trajectory": "arm_trajectory_controller/joint_trajectory",
}
FINGERTIP = 0.02  # m beyond the grip
ROTOR_INERTIA = 0.01  # kg·m² per N·m of a joint's torque limit
TORQUE_TOPIC = "arm_effort_controller/commands"
Triple = tuple[float, float, float]


class Camera(NamedTuple):
    """A frame in which perception may give poses."""

    frame: str
    parent: str  # a link of the URDF, or the world
    pose: tuple[float, ...]  # (7,) in the parent's frame


@dataclass(frozen=True)
class Robot:
    urdf: Path = field(default_factory=lambda: share("urdf/lwr_omnirob.urdf"))
    base_joints: tuple[str, ...] = BASE_JOINTS  # none for a fixed base
    arm_joints: tuple[str, ...] = tuple(f"arm_joint_{number}" for number in range(1, 8))  # from the base outwards
    finger_joints: tuple[str, ...] = ("thumb_joint", "index_joint", "middle_joint")
    finger_commands: int = 3  # values in a command of the hand
    finger_travel: float = 0.06  # m, from open to shut
    finger_speed: float = 0.75  # m/s
    world_frame: str = "world"
    base_frame: str = "base_link"
    mount_frame: str = "arm_mount"
    tool_frame: str = "flange"
    hand_length: float = 0.17  # m, along the tool's z axis
    hand_radius: float = 0.08  # m
    link_radius: float = 0.07  # m, for links whose shape is a mesh
    base_speed: float = 1.0  # m/s and rad/s, for a base that the URDF does not hold
    base_acceleration: float = 1.0  # m/s² and rad/s²
    arm_acceleration: float = 15.0  # rad/s²
    home: tuple[float, ...] = (0.0, 0.2, 0.0, 1.5, 0.0, -0.6, 0.0)  # rad, a comfortable posture of the arm
    workspace: tuple[Triple, Triple] | None = None  # corners in the world, between which the tool stays
    camera: Camera | None = None
    speed_scale: float = 1.0
    output: str = "velocity"
    command_order: tuple[str, ...] = ()  # of the arm's joints in a command, if not as above
    rate: float | None = None  # Hz of commands, at most
    odometry_topic: str = ""
    topics: dict[str, str] = field(default_factory=dict)  # our names to the robot's

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints that place the tool, in the order of every vector q."""
        return self.base_joints + self.arm_joints

    @property
    def takes_torques(self) -> bool:
        """Only the simulated robot does: a real driver must switch its controllers for that."""
        return bool(self.finger_joints)

    @property
    def grip(self) -> Triple:
        """The point between the fingers, in the tool's frame."""
        return 0.0, 0.0, self.hand_length - FINGERTIP

    @property
    def corners(self) -> tuple[Triple, Triple]:
        """Of the workspace, which may be all of space."""
        return self.workspace or ((-inf, -inf, -inf), (inf, inf, inf))

    def check_grip(self, position: float) -> None:
        if position > 1.25 * self.finger_travel:  # on a thin object, the squeeze takes a command past shut
            raise RobotError(
                f"the fingers were taught to close to {position:g}, and the robot's finger_travel is "
                f"{self.finger_travel:g}; give the hand's own in the robot file"
            )

    def may_visit(self, places: Iterable[Any]) -> bool:
        """Whether these places of the tool are all in the workspace."""
        low, high = self.corners
        return all(low[axis] <= place[axis] <= high[axis] for place in places for axis in range(3))

    def topic(self, name: str) -> str:
        """What this robot calls joint_states, object_pose, obstacles, arm_commands, hand_commands or cmd_vel."""
        usual = {"arm_commands": ARM_TOPICS[self.output], "hand_commands": "hand_controller/commands"}
        return self.topics.get(name, usual.get(name, name))

    @property
    def accelerations(self) -> list[float]:
        return [self.base_acceleration] * len(self.base_joints) + [self.arm_acceleration] * len(self.arm_joints)
