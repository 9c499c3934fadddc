"""The trainer node: a service that turns a folder of takes into a model file, and tells the controller."""

from collections.abc import Callable
from dataclasses import fields
from time import monotonic, sleep
from typing import Any

from nav_msgs.msg import Path as Run
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from asvm_ros.demos.corrections import save_correction
from asvm_ros.demos.options import Reading
from asvm_ros.errors import AsvmError, TrainingError
from asvm_ros.files import user_path
from asvm_ros.graph import CORRECTION
from asvm_ros.job import Job, train_to_file
from asvm_ros.nodes.parameters import fixed, robot_of
from asvm_ros.nodes.paths import read_path

DISCOVERY_TIME = 3.0  # s
PARAMETERS = ("demos", "model", "skill", "reuse", *(field.name for field in fields(Reading)))


class Trainer(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("trainer", **options)
        self.declare_parameters("", [(name, "") for name in PARAMETERS])
        self._robot = robot_of(self)
        self._progress = self.create_publisher(String, "~/progress", 1000)
        self._trained = self.create_publisher(String, "~/trained", 10)
        if fixed(self, "train_at_start", False):
            self._train()
        self.create_subscription(Run, CORRECTION, self._on_correction, 10)
        self.create_service(Trigger, "~/train", self._on_train)

    def _on_train(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = self._try(self._train)
        return response

    def _on_correction(self, path: Run) -> None:
        def learn() -> str:
            frame, _, grasp = path.header.frame_id.partition("/")
            saved = save_correction(user_path(self._job().demos), grasp, *read_path(path), frame == "object")
            self._report(news := f"saved {saved}, a correction of {grasp!r}; to undo it, delete that and train again")
            self.get_logger().info(news)
            return self._train()

        self._try(learn)

    def _try(self, action: Callable[[], str]) -> tuple[bool, str]:
        try:
            return True, action()
        except AsvmError as error:
            self._report(f"failed: {error}")
            self.get_logger().error(str(error))
            return False, str(error)

    def _job(self) -> Job:
        demos, model, skill, reuse, *choices = (self.get_parameter(name).value for name in PARAMETERS)
        if not (demos and model):
            raise TrainingError("set the trainer's parameters demos (a folder of takes) and model (the file to write)")
        return Job(demos, model, Reading(*choices), skill, reuse, self._robot)

    def _train(self) -> str:
        job = self._job()
        model, summary = job.model, train_to_file(job, lambda step, done: self._report(step))
        deadline = monotonic() + DISCOVERY_TIME  # a controller that started with us may not be known yet
        while not self._trained.get_subscription_count() and monotonic() < deadline:
            sleep(0.02)
        self._trained.publish(String(data=str(user_path(model).absolute())))
        learned = job.skill or ", ".join(grasp["name"] for grasp in summary["grasps"])
        result = f"wrote {model}: {learned}, from {summary['takes']} takes"
        result += f"; now {step}" if (step := summary.get("facts", {}).get("next")) else ""
        result += "".join(f"; left out {reason}" for reason in summary["left_out"])
        self._report(result)
        self.get_logger().info(result)
        return result

    def _report(self, step: str) -> None:
        self._progress.publish(String(data=step))
