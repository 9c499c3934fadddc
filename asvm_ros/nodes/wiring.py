"""What the nodes of one process share: a clock, and topics that skip the middleware."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float64MultiArray, String

from asvm_ros.arrays import Array
from asvm_ros.nodes.packing import PACKED_KINDS, Unpacker, pack

# A reliable publisher and a best-effort subscriber each match whatever the other side chose.
RELIABLE = QoSProfile(depth=1)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

Callback = Callable[[Any], object]


class Wiring:
    """Messages on the direct topics are handed to the callbacks here, and are published too, for others to see."""

    def __init__(self, direct: Iterable[str] = ()) -> None:
        self._direct = set(direct)
        self._callbacks: dict[str, list[Callback]] = defaultdict(list)
        self.tick_time: float | None = None  # s; set by a simulator in this process

    def now(self, node: Node) -> float:
        return 1e-9 * node.get_clock().now().nanoseconds if self.tick_time is None else self.tick_time

    def is_direct(self, topic: str) -> bool:
        return topic in self._direct

    def subscribe(self, node: Node, kind: type, topic: str, callback: Callback) -> None:
        """The callback must not keep the message, which may be refilled."""
        if topic in self._direct:
            self._callbacks[topic].append(callback)
        elif kind in PACKED_KINDS:
            unpack = Unpacker(kind)
            node.create_subscription(kind, topic, lambda data: callback(unpack(data)), NEWEST, raw=True)
        else:
            node.create_subscription(kind, topic, callback, NEWEST)

    def subscribe_to_all(self, node: Node, kind: type, topic: str, callback: Callback) -> None:
        """For a slow topic whose messages must not be missed, even those latched before we started."""
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)  # no warning about publishers that do not latch
        latched = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(kind, topic, callback, latched, event_callbacks=quiet)
        node.create_subscription(kind, topic, callback, QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT))

    def publisher(self, node: Node, kind: type, topic: str) -> Callback:
        publish, packed = node.create_publisher(kind, topic, RELIABLE).publish, kind in PACKED_KINDS
        callbacks = self._callbacks[topic] if topic in self._direct else []

        def send(message: Any) -> None:
            for callback in callbacks:
                callback(message)
            publish(pack(message) if packed else message)

        return send

    def numbers(self, node: Node, topic: str) -> Callable[[Array], None]:
        """A publisher of an array's values."""
        message, send = Float64MultiArray(), self.publisher(node, Float64MultiArray, topic)

        def send_numbers(values: Array) -> None:
            message.data = array("d", values.tobytes())
            send(message)

        return send_numbers


class Latch:
    """A latched text topic, published when its text changes."""

    def __init__(self, node: Node, topic: str) -> None:
        self.text: str | None = None
        self._publisher = node.create_publisher(String, topic, LATCHED)

    def set(self, text: str, even_if_same: bool = False) -> None:
        if even_if_same or text != self.text:
            self.text = text
            self._publisher.publish(String(data=text))
