"""What a running driver has to tell others, in no hurry: its stage, the takes' variance, and what it has learned."""

import numpy as np
from nav_msgs.msg import Path
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from asvm_ros.demos.roles import STAGE
from asvm_ros.errors import ModelError
from asvm_ros.graph import CORRECTION, VARIANCE
from asvm_ros.nodes.paths import path_message
from asvm_ros.nodes.wiring import RELIABLE, Wiring
from asvm_ros.skills.driver import Driver, Percept


class Lessons:
    def __init__(self, node: Node, wiring: Wiring) -> None:
        self._node, self._send_stage = node, wiring.numbers(node, STAGE)
        self._variance = node.create_publisher(Float64MultiArray, VARIANCE, RELIABLE)
        self._corrections = node.create_publisher(Path, CORRECTION, 10)

    def tell_stage(self, stage: float) -> None:
        self._send_stage(np.array([stage]))

    def pass_on(self, driver: Driver, percept: Percept, model_path: str) -> None:
        if self._variance.get_subscription_count() and (variance := driver.variance(percept)) is not None:
            self._variance.publish(Float64MultiArray(data=variance.ravel().tolist()))
        if driver.correction:
            (grasp, times, poses, in_object_frame), driver.correction = driver.correction, None
            frame = "object" if in_object_frame else "fixed_frame"
            self._corrections.publish(path_message(f"{frame}/{grasp}", times, poses))
        if driver.learned:
            learned, driver.learned = driver.learned, None
            try:
                learned.save(model_path)
            except ModelError as error:
                self._node.get_logger().error(f"the trials are not saved: {error}")
