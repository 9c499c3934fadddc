"""The IK node: a twist of the tool in, velocities of arm and base out."""

from array import array
from math import inf
from typing import Any

from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from asvm_ros.arrays import Array
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.messages import fill_twist, read_vectors, require_frame, stamp
from asvm_ros.nodes.parameters import fixed
from asvm_ros.nodes.senses import Senses
from asvm_ros.nodes.wiring import Wiring
from asvm_ros.robot.ik import InverseKinematics, along_base

BRAKE_PERIOD = 0.01  # s
MAX_INTERVAL = 0.05  # s of acceleration that one command may carry


class Ik(Node):
    """It answers each twist. When twists or joint states stop, or a twist is zero, it brakes, then falls silent."""

    def __init__(self, wiring: Wiring, senses: Senses | None = None, **options: Any) -> None:
        super().__init__("ik", **options)
        self._health = Health(self, self._describe)
        self._senses = senses or Senses(self, wiring, self._health)
        self._solver = InverseKinematics(self._senses.kinematics)
        self._twist_timeout = fixed(self, "twist_timeout", 0.1)
        self._driven_at = self._commanded_at = -inf

        self._arm, self._base = Float64MultiArray(), TwistStamped()
        self._base.header.frame_id = self._senses.robot.base_frame
        self._send_arm = wiring.publisher(self, Float64MultiArray, "arm_velocity_controller/commands")
        self._send_base = wiring.publisher(self, TwistStamped, "cmd_vel")
        wiring.subscribe(self, TwistStamped, "cmd_twist", self._health.guarded("cmd_twist", self._on_twist))
        self.create_timer(BRAKE_PERIOD, self._check)

    def halt(self) -> None:
        """There is no time left for a ramp: the drives must see to that."""
        if self._solver.velocities.any():
            self._solver.reset()
            self._send(self._solver.velocities, self._senses.now())

    def _on_twist(self, message: TwistStamped) -> None:
        require_frame(message.header, self._senses.robot.world_frame)
        twist, now = read_vectors(message.twist.linear, message.twist.angular), self._senses.now()
        self._health.tick()
        if self._senses.joint_problem(now) or not any(twist.tolist()):
            self._driven_at = -inf
            self._brake(now)
        else:
            self._driven_at = now
            self._send(self._solver.step(self._senses.joints.q, twist, self._interval(now)), now)

    def _check(self) -> None:
        now = self._senses.now()
        if abs(now - self._driven_at) > self._twist_timeout:
            self._brake(now)

    def _brake(self, now: float) -> None:
        if self._solver.velocities.any():
            self._send(self._solver.brake(self._interval(now)), now)

    def _interval(self, now: float) -> float:
        """Since the last command. The first one after a pause starts gently."""
        interval = abs(now - self._commanded_at)
        return min(interval, MAX_INTERVAL) if interval <= MAX_INTERVAL or self._solver.velocities.any() else 1e-3

    def _send(self, velocities: Array, now: float) -> None:
        self._commanded_at = now
        self._arm.data = array("d", velocities[3:].tobytes())
        self._send_arm(self._arm)
        forward, left, turn = along_base(velocities, self._senses.joints.q[2])
        stamp(self._base.header, now)
        fill_twist(self._base.twist, [forward, left, 0.0, 0.0, 0.0, turn])
        self._send_base(self._base)

    def _describe(self) -> tuple[str, dict[str, str]]:
        at_limit = self._solver.at_limit(self._senses.joints.q)
        return self._senses.joint_problem(self._senses.now()), {"joints_at_limit": ", ".join(at_limit)}
