"""The newest message of a fast topic, on demand. A callback for each of 1000 a second would take a tenth of a core."""

from typing import Any

from rclpy.node import Node

from asvm_ros.nodes.wiring import NEWEST, Callback, Wiring


class Sampler:
    def __init__(self, owner: Node) -> None:
        # A node that no executor spins, so that messages wait in the middleware's queue of one.
        self._node = Node(
            f"_{owner.get_name()}_sampler",
            context=owner.context,
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        owner.context.on_shutdown(self._node.destroy_node)
        self._owner, self._subscriptions = owner, dict[str, Any]()

    def watch(self, kind: type, topic: str) -> None:
        if topic not in self._subscriptions:
            name = self._owner.resolve_topic_name(topic)
            self._subscriptions[topic] = self._node.create_subscription(kind, name, lambda message: None, NEWEST)

    def publishers(self, topic: str) -> int:
        return int(self._subscriptions[topic].get_publisher_count())

    def take(self, topic: str) -> Any:
        """None if nothing has come since the last call."""
        subscription = self._subscriptions[topic]
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, False)
        return taken and taken[0]


class SampledWiring(Wiring):
    """Callbacks get the newest message at each poll, not every message."""

    def __init__(self, owner: Node) -> None:
        super().__init__()
        self._sampler = Sampler(owner)

    def subscribe(self, node: Node, kind: type, topic: str, callback: Callback) -> None:
        self._sampler.watch(kind, topic)
        self._callbacks[topic].append(callback)

    def poll(self) -> None:
        for topic, callbacks in self._callbacks.items():
            if (message := self._sampler.take(topic)) is not None:
                for callback in callbacks:
                    callback(message)
