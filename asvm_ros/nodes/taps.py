"""Subscriptions to topics whose type and durability are whatever their publishers turn out to have."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.validate_topic_name import validate_topic_name
from rosbags.typesys import Stores

from asvm_ros.demos.storage import typestore

QUEUE = 2000  # messages


class Taps:
    def __init__(self, node: Node, topics: dict[str, str], receive: Callable[[str, str, bytes], None]) -> None:
        """`receive` gets the key of the topic, the message's type and its bytes."""
        for topic in filter(None, topics.values()):
            validate_topic_name(topic)
        self._node, self._receive = node, receive
        self._waiting = {key: node.resolve_topic_name(topic) for key, topic in topics.items() if topic}
        self.kinds: dict[str, str] = {}  # also of topics that cannot be subscribed to

    def look_for_publishers(self) -> None:
        for key, topic in list(self._waiting.items()):
            if not (publishers := self._node.get_publishers_info_by_topic(topic)):
                continue
            del self._waiting[key]
            kind = self.kinds[key] = publishers[0].topic_type
            qos = QoSProfile(depth=QUEUE, reliability=ReliabilityPolicy.BEST_EFFORT)
            if all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in publishers) and all(
                each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in publishers
            ):
                qos = QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            if kind in typestore(Stores.ROS2_JAZZY).types:
                with suppress(ImportError):  # tf2_msgs comes only with a ROS 2 installation
                    package, _, name = kind.split("/")
                    message = getattr(import_module(f"{package}.msg"), name)
                    self._node.create_subscription(message, topic, partial(self._receive, key, kind), qos, raw=True)
                    continue
            self._node.get_logger().warning(f"{topic} is not recorded: its type, {kind}, is unknown here")
