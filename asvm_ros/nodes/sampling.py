"""The newest message of a fast topic, on demand. A callback for each of 1000 messages a second would cost a core's tenth."""

from typing import Any

from rclpy.node import Node

from asvm_ros.nodes.wiring import NEWEST


class Sampler:
    def __init__(self, owner: Node, topics: dict[str, type]) -> None:
        # A node that no executor spins, so that messages wait in the middleware's queue of one.
        self._node = Node(
            f"_{owner.get_name()}_sampler",
            context=owner.context,
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._subscriptions = {
            topic: self._node.create_subscription(kind, owner.resolve_topic_name(topic), lambda message: None, NEWEST)
            for topic, kind in topics.items()
        }

    def take(self, topic: str) -> Any:
        """None if nothing has come since the last call."""
        subscription = self._subscriptions[topic]
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, False)
        return taken and taken[0]
