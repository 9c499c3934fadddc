"""What a running driver has to tell others, in no hurry: its stage, the takes' variance, and what it has learned."""

import numpy as np
from nav_msgs.msg import Path
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from asvm_ros.demos.roles import STAGE
from asvm_ros.errors import ModelError
from asvm_ros.files import user_path
from asvm_ros.graph import CORRECTION, VARIANCE
from asvm_ros.nodes.paths import path_message
from asvm_ros.nodes.wiring import RELIABLE, Wiring
from asvm_ros.skills.driver import Driver, Percept


class Lessons:
    def __init__(self, node: Node, wiring: Wiring) -> None:
        self._node, self._send_stage = node, wiring.numbers(node, STAGE)
        self._variance = node.create_publisher(Float64MultiArray, VARIANCE, RELIABLE)
        self._corrections = node.create_publisher(Path, CORRECTION, 10)

    def save_to(self, model_path: str) -> None:
        """The file that the driver has just come from."""
        self._model_path, self._written_at = model_path, _written_at(model_path)

    def tell_stage(self, stage: float) -> None:
        self._send_stage(np.array([stage]))

    def pass_on(self, driver: Driver, percept: Percept) -> None:
        if self._variance.get_subscription_count() and (variance := driver.variance(percept)) is not None:
            self._variance.publish(Float64MultiArray(data=variance.ravel().tolist()))
        if driver.correction:
            (grasp, times, poses, in_object_frame), driver.correction = driver.correction, None
            frame = "object" if in_object_frame else "fixed_frame"
            self._corrections.publish(path_message(f"{frame}/{grasp}", times, poses))
        if driver.learned:
            learned, driver.learned = driver.learned, None
            try:
                if _written_at(self._model_path) not in (self._written_at, None):
                    raise ModelError(f"{self._model_path}: has been replaced; set the parameter model to load it")
                learned.save(self._model_path)
                self.save_to(self._model_path)
            except ModelError as error:
                self._node.get_logger().error(f"the trials are not saved: {error}")


def _written_at(path: str) -> int | None:
    try:
        return user_path(path).stat().st_mtime_ns
    except OSError:
        return None
