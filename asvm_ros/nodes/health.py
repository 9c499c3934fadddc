"""A node's line on /diagnostics: its rate, its worst gap, and the input that it refuses."""

from collections.abc import Callable
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from asvm_ros.nodes.messages import Refused
from asvm_ros.nodes.wiring import Callback

PERIOD = 0.5  # s
REMEMBERED = 2.0  # s for which a refusal is shown; once at least, however slow a simulated clock


class Health:
    def __init__(self, node: Node, describe: Callable[[], tuple[str, dict[str, str]]] = lambda: ("", {})) -> None:
        """`describe` gives what is wrong, if anything, and further values."""
        self._node, self._describe = node, describe
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._refusals: dict[str, tuple[float, str]] = {}
        self._since = self._last_tick = monotonic()
        self._ticks, self._worst_gap = 0, 0.0
        node.create_timer(PERIOD, self._publish)

    def tick(self) -> None:
        now = monotonic()
        self._ticks, self._worst_gap, self._last_tick = (
            self._ticks + 1,
            max(self._worst_gap, now - self._last_tick),
            now,
        )

    def guarded(self, topic: str, callback: Callback) -> Callback:
        """The callback, with the messages that it refuses reported instead of raised."""

        def receive(message: Any) -> None:
            try:
                callback(message)
            except Refused as cause:
                if topic not in self._refusals:
                    self._node.get_logger().error(f"refused {topic}: {cause}")
                self._refusals[topic] = monotonic(), f"refused {topic}: {cause}"

        return receive

    def _publish(self) -> None:
        now = monotonic()
        problem, values = self._describe()
        values["rate_hz"] = f"{self._ticks / (now - self._since):.0f}"
        values["worst_gap_ms"] = f"{1e3 * max(self._worst_gap, now - self._last_tick):.2f}"
        self._since, self._ticks, self._worst_gap = now, 0, 0.0
        refusals = [text for _, text in self._refusals.values()]
        self._refusals = {topic: entry for topic, entry in self._refusals.items() if now - entry[0] < REMEMBERED}
        status = DiagnosticStatus(
            name=self._node.get_fully_qualified_name(),
            level=DiagnosticStatus.ERROR if refusals else DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            message="; ".join(filter(None, [*refusals, problem])) or "ok",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
