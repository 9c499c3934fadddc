"""The trainer node: a service that turns a folder of takes into a model file, and tells the controller."""

from dataclasses import fields
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from asvm_ros.demos.options import Reading
from asvm_ros.errors import AsvmError, TrainingError
from asvm_ros.learning.job import train_to_file
from asvm_ros.nodes.parameters import fixed

DISCOVERY_TIME = 3.0  # s
PARAMETERS = ("demos", "model", *(field.name for field in fields(Reading)))


class Trainer(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("trainer", **options)
        self.declare_parameters("", [(name, "") for name in PARAMETERS])
        self._progress = self.create_publisher(String, "~/progress", 1000)
        self._trained = self.create_publisher(String, "~/trained", 10)
        if fixed(self, "train_at_start", False):
            self._train()
        self.create_service(Trigger, "~/train", self._on_train)

    def _on_train(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            response.success, response.message = True, self._train()
        except AsvmError as error:
            response.success, response.message = False, str(error)
            self._report(f"failed: {error}")
            self.get_logger().error(str(error))
        return response

    def _train(self) -> str:
        demos, model, *choices = (self.get_parameter(name).value for name in PARAMETERS)
        if not (demos and model):
            raise TrainingError("set the trainer's parameters demos (a folder of takes) and model (the file to write)")
        summary = train_to_file(demos, model, Reading(*choices), lambda step, done: self._report(step))
        deadline = monotonic() + DISCOVERY_TIME  # a controller that started with us may not be known yet
        while not self._trained.get_subscription_count() and monotonic() < deadline:
            sleep(0.02)
        self._trained.publish(String(data=str(Path(model).expanduser().absolute())))
        result = (
            f"wrote {model}: {', '.join(grasp['name'] for grasp in summary['grasps'])}, from {summary['takes']} takes"
        )
        result += "".join(f"; left out {reason}" for reason in summary["left_out"])
        self._report(result)
        self.get_logger().info(result)
        return result

    def _report(self, step: str) -> None:
        self._progress.publish(String(data=step))
