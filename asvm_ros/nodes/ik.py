"""The IK node: a twist of the tool in, commands for arm and base out."""

from math import inf
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray, String

from asvm_ros.arrays import Array
from asvm_ros.graph import VARIANCE
from asvm_ros.motion.hand import HOLDING
from asvm_ros.nodes.arm_output import ArmOutput
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.messages import Refused, fill_twist, read_numbers, read_vectors, require_frame
from asvm_ros.nodes.parameters import fixed
from asvm_ros.nodes.senses import MAX_INTERVAL, Senses
from asvm_ros.nodes.wiring import LATCHED, Wiring
from asvm_ros.robot.ik import InverseKinematics, along_base
from asvm_ros.stamps import stamp

BRAKE_PERIOD, FIRST_INTERVAL = 0.01, 0.001  # s
VARIANCE_TIMEOUT = 0.3  # s, after which all directions count alike again
FINAL_COMMANDS = 5  # of zero, in case one is lost


class Ik(Node):
    """It answers each twist. When twists or joint states stop, or a twist is zero, it brakes, then falls silent."""

    def __init__(self, wiring: Wiring, senses: Senses | None = None, **options: Any) -> None:
        super().__init__("ik", **options)
        self._health = Health(self, self._describe)
        self._senses = senses or Senses(self, wiring, self._health)
        self._solver, robot = InverseKinematics(self._senses.kinematics), self._senses.robot
        self._twist_timeout = fixed(self, "twist_timeout", 0.1)
        self._driven_at = self._commanded_at = -inf
        self._zeros_left = 0

        self._arm, self._base = ArmOutput(self, wiring, self._senses.kinematics), TwistStamped()
        self._base.header.frame_id = robot.base_frame
        self._send_base = wiring.publisher(self, TwistStamped, robot.topic("cmd_vel")) if robot.base_joints else None
        wiring.subscribe(self, TwistStamped, "cmd_twist", self._health.guarded("cmd_twist", self._on_twist))
        if senses is None:
            self.create_subscription(String, "hand", self._on_hand, LATCHED)
        self._weighed_at: float | None = None
        if fixed(self, "variance_weighted", False):
            wiring.subscribe(self, Float64MultiArray, VARIANCE, self._health.guarded(VARIANCE, self._on_variance))
        self.create_timer(BRAKE_PERIOD, self._check)

    def halt(self) -> None:
        """There is no time left for a ramp: the drives must see to that."""
        if self._zeros_left:
            self._solver.reset()
            self._send(self._solver.velocities, self._senses.now(), 0.0)

    def _on_twist(self, message: TwistStamped) -> None:
        senses = self._senses
        require_frame(message.header, senses.robot.world_frame)
        twist, now = read_vectors(message.twist.linear, message.twist.angular), senses.now()
        self._health.tick()
        if senses.robot_problem(now) or not any(twist.tolist()):
            self._driven_at = -inf
            self._brake(now)
            return
        if not self._zeros_left:
            self._commanded_at = now - FIRST_INTERVAL
            self._arm.start_at(senses.joints.q)
        interval, self._driven_at, self._zeros_left = self._interval(now), now, FINAL_COMMANDS
        velocities = self._solver.step(senses.joints.q, twist, interval, senses.scene.at(now).solids, senses.holding)
        self._send(velocities, now, interval)

    def _on_hand(self, message: String) -> None:
        self._senses.holding = message.data in HOLDING

    def _on_variance(self, message: Float64MultiArray) -> None:
        variance = read_numbers(message, 9).reshape(3, 3)
        if np.linalg.eigvalsh(variance)[0] <= 0:
            raise Refused("it is not positive definite")
        self._solver.weigh(variance)
        self._weighed_at = self._senses.now()

    def _check(self) -> None:
        now = self._senses.now()
        if self._weighed_at is not None and abs(now - self._weighed_at) > VARIANCE_TIMEOUT:
            self._solver.weigh(None)
            self._weighed_at = None
        if abs(now - self._driven_at) > self._twist_timeout:
            self._brake(now)

    def _brake(self, now: float) -> None:
        if self._zeros_left:
            interval = self._interval(now)
            velocities = self._solver.brake(interval)
            self._zeros_left -= not velocities.any()
            self._send(velocities, now, interval)

    def _interval(self, now: float) -> float:
        silence = abs(now - self._commanded_at)
        if silence < self._twist_timeout + MAX_INTERVAL:
            return min(silence, MAX_INTERVAL)
        self._solver.reset()  # not even the brake ran, so this process stalled, and the watchdog has stopped the drives
        return FIRST_INTERVAL

    def _send(self, velocities: Array, now: float, interval: float) -> None:
        q, self._commanded_at = self._senses.joints.q, now
        self._arm.send(q, velocities, interval)
        if self._send_base:
            forward, left, turn = along_base(velocities, q[2])
            stamp(self._base.header, now)
            fill_twist(self._base.twist, [forward, left, 0.0, 0.0, 0.0, turn])
            self._send_base(self._base)

    def _describe(self) -> tuple[str, dict[str, str]]:
        at_limit = self._solver.at_limit(self._senses.joints.q)
        return self._senses.robot_problem(self._senses.now()), {"joints_at_limit": ", ".join(at_limit)}
