"""The watchdog node. A velocity drive holds its last command, so when the commands stop, someone must send a zero."""

from time import monotonic
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Empty, Float64MultiArray

from asvm_ros.nodes.health import Health
from asvm_ros.nodes.parameters import fixed, robot_of
from asvm_ros.nodes.sampling import Sampler
from asvm_ros.nodes.wiring import RELIABLE

INSISTENCE = 5.0  # s for which the zero is repeated, in case one is lost, unless commands come again
TICKS_PER_READY = 10


class Watchdog(Node):
    """It belongs in a process of its own, and goes by the wall clock: /clock may have died with the rest."""

    period = 0.01  # s

    def __init__(self, **options: Any) -> None:
        super().__init__("watchdog", **options)
        robot, self._timeout = robot_of(self), fixed(self, "command_timeout", 0.15)
        self._zeros: dict[str, Any] = {}
        if robot.output == "velocity":  # a position drive that holds its last command stands still
            self._zeros[robot.topic("arm_commands")] = Float64MultiArray(data=[0.0] * len(robot.arm_joints))
        if robot.base_joints:
            self._zeros[robot.topic("cmd_vel")] = stop = TwistStamped()
            stop.header.frame_id = robot.base_frame
        self._sampler = Sampler(self)
        for topic, zero in self._zeros.items():
            self._sampler.watch(type(zero), topic)
        self._outputs = {
            topic: self.create_publisher(type(zero), topic, RELIABLE) for topic, zero in self._zeros.items()
        }
        self._ready = self.create_publisher(Empty, "~/ready", RELIABLE)
        self._moved_at: dict[str, float] = {}  # when the last command came, for topics on which it was not zero
        self._stopped_at: dict[str, float] = {}
        self._ticks = self._stops = 0
        self._health = Health(self, lambda: ("", {"stops": str(self._stops)}))

    def tick(self) -> None:
        self._health.tick()
        self._listen()
        now = monotonic()
        for topic in [topic for topic, heard in self._moved_at.items() if now - heard > self._timeout]:
            self._stop(topic)
        for topic, stopped_at in self._stopped_at.items():
            if now - stopped_at < INSISTENCE:
                self._send_zero(topic)
        self._ticks += 1
        if self._ticks % TICKS_PER_READY == 0 and all(map(self._connected, self._zeros)):
            self._ready.publish(Empty())

    def halt(self) -> None:
        """The graph is going down, perhaps because the IK has died."""
        self._listen()
        for topic in list(self._moved_at):
            self._stop(topic)

    def _connected(self, topic: str) -> bool:
        """To the IK and to a drive; we are a publisher and a subscriber ourselves."""
        return bool(self._sampler.publishers(topic) > 1 and self._outputs[topic].get_subscription_count() > 1)

    def _listen(self) -> None:
        for topic in self._zeros:
            if (message := self._sampler.take(topic)) is None:
                continue
            if any(message.data) if isinstance(message, Float64MultiArray) else message.twist != Twist():
                self._moved_at[topic] = monotonic()
                self._stopped_at.pop(topic, None)
            else:
                self._moved_at.pop(topic, None)

    def _stop(self, topic: str) -> None:
        self._send_zero(topic)
        del self._moved_at[topic]
        self._stopped_at[topic], self._stops = monotonic(), self._stops + 1
        self.get_logger().warning(f"commands on {topic} stopped in mid-motion; sending zero")

    def _send_zero(self, topic: str) -> None:
        zero = self._zeros[topic]
        if isinstance(zero, TwistStamped):
            zero.header.stamp = self.get_clock().now().to_msg()
        self._outputs[topic].publish(zero)
