"""What the buttons of the teaching panel do. They wait for services, so they run in turn on a thread of their own."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import time

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path as Stroke
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from asvm_ros.arrays import Array
from asvm_ros.errors import RobotError
from asvm_ros.nodes.messages import fill_pose
from asvm_ros.nodes.operator import Operator
from asvm_ros.nodes.paths import path_message
from asvm_ros.robot.description import Robot

MODEL_NAME = "model.npz"  # in the folder of takes, unless the trainer has a file already
PATIENCE = 20.0  # s


class Desk:
    def __init__(self, owner: Node, robot: Robot, simulated: bool, skill: str, tell: Callable[[str], None]) -> None:
        self.simulated, self._robot, self._tell, self._closing = simulated, robot, tell, False
        self._operator = Operator(self._check, "_viewer_operator", context=owner.context)
        self._grip = owner.create_publisher(PoseStamped, "sim/guide_pose", 1)
        self._fingers = owner.create_publisher(Float64MultiArray, "hand_controller/commands", 1)
        self._strokes = owner.create_publisher(Stroke, "recorder/stroke", 10)
        self._skill, self._own_choice = skill, ""
        self._worker = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._closing = True
        self._worker.shutdown(cancel_futures=True)

    def ask_grasp(self, answer: Callable[[str], None]) -> None:
        self._later(lambda: answer(self._operator.text_parameter("recorder", "grasp")))

    def guide(self) -> None:
        stop = "controller/hold" if self._skill else "controller/release"  # a skill's object stays in the hand
        self._later(lambda: self._operator.trigger(stop, PATIENCE))
        self._later(lambda: self._operator.trigger("simulator/guide", PATIENCE))

    def pull(self, pose: Array) -> None:
        goal = PoseStamped()
        fill_pose(goal.pose, pose)
        self._grip.publish(goal)

    def close_fingers(self, closure: float) -> None:
        self._fingers.publish(
            Float64MultiArray(data=[closure * self._robot.finger_travel] * self._robot.finger_commands)
        )

    def record(self, grasp: str) -> None:
        self._later(lambda: self._operator.configure("recorder", grasp=grasp))
        self._later(lambda: self._operator.trigger("recorder/start", PATIENCE))

    def stop(self) -> None:
        self._later(lambda: self._operator.trigger("recorder/stop", PATIENCE))

    def discard(self) -> None:
        self._later(lambda: self._operator.trigger("recorder/discard", PATIENCE))

    def save_stroke(self, grasp: str, times: Array, poses: Array) -> None:
        stroke = path_message(self._robot.world_frame, time() - times[-1] + times, poses)
        self._later(lambda: self._operator.configure("recorder", grasp=grasp))
        self._later(lambda: self._strokes.publish(stroke))

    def train(self) -> None:
        self._later(self._train)

    def run(self) -> None:
        if self._skill:  # one that has finished starts again when it is activated anew
            self._later(lambda: self._operator.trigger("controller/hold", PATIENCE))
        self._later(lambda: self._operator.activate(PATIENCE))

    def _train(self) -> None:
        self._tell("training")
        demos = self._operator.text_parameter("recorder", "demos")
        model = self._operator.text_parameter("trainer", "model")
        if model in ("", self._own_choice):  # which may be of another folder's takes
            model = self._own_choice = str(Path(demos, MODEL_NAME))
        self._operator.configure("trainer", demos=demos, model=model)
        self._tell(self._operator.trigger("trainer/train"))

    def _later(self, action: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                action()
            except RobotError as error:
                self._tell(f"failed: {error}")

        self._worker.submit(attempt)

    def _check(self) -> None:
        if self._closing:
            raise RobotError("the viewer is closing")
