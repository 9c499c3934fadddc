"""Which robot this is: its URDF, and what a URDF cannot say."""

from dataclasses import dataclass, field
from pathlib import Path

from asvm_ros.files import share


@dataclass(frozen=True)
class Robot:
    urdf: Path = field(default_factory=lambda: share("urdf/lwr_omnirob.urdf"))
    base_joints: tuple[str, ...] = ("base_x", "base_y", "base_yaw")
    arm_joints: tuple[str, ...] = tuple(f"arm_joint_{number}" for number in range(1, 8))
    finger_joints: tuple[str, ...] = ("thumb_joint", "index_joint", "middle_joint")
    finger_travel: float = 0.06  # m, from open to shut
    world_frame: str = "world"
    base_frame: str = "base_link"
    mount_frame: str = "arm_mount"
    tool_frame: str = "flange"
    base_acceleration: float = 1.0  # m/s² and rad/s²
    arm_acceleration: float = 15.0  # rad/s²
    home: tuple[float, ...] = (0.0, 0.2, 0.0, 1.5, 0.0, -0.6, 0.0)  # rad, a comfortable posture of the arm

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints that place the tool, in the order of every vector q."""
        return self.base_joints + self.arm_joints

    @property
    def accelerations(self) -> list[float]:
        return [self.base_acceleration] * len(self.base_joints) + [self.arm_acceleration] * len(self.arm_joints)
