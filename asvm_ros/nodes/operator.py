"""A client of a running graph, which does what a person at a terminal would. Every wait has a limit."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from asvm_ros.arrays import Array
from asvm_ros.errors import RobotError
from asvm_ros.graph import DISCOVERY, NAMESPACE
from asvm_ros.nodes.messages import fill_pose, read_pose
from asvm_ros.nodes.sampling import Sampler
from asvm_ros.nodes.wiring import LATCHED

PATIENCE = 300.0  # s; a first start compiles
POLL, ASK_AGAIN = 0.02, 1.0  # s
# A server that has not yet discovered a new client loses its answer. These do no harm when they are asked twice.
REPEATABLE = ("/get_state", "/hold", "/get_parameters", "/set_parameters_atomically")


class Operator(Node):
    def __init__(self, between_polls: Callable[[], None], name: str = "operator", **options: Any) -> None:
        super().__init__(name, namespace=NAMESPACE, **options)
        self.texts = dict.fromkeys(["status", "grasp", "hand", "model", "viewer/url", "recorder/status"], "")
        self.between_polls, self._poses = between_polls, dict[str, Array]()
        self._sampler = Sampler(self)
        self._spinner = SingleThreadedExecutor(context=self.context)
        self._spinner.add_node(self)
        self.context.on_shutdown(self.destroy_node)
        self._object_goal = self.create_publisher(PoseStamped, "sim/set_object_pose", 1)
        for topic in self.texts:
            self.create_subscription(String, topic, lambda m, key=topic: self.texts.update({key: m.data}), LATCHED)

    def wait_for(self, what: str, condition: Callable[[], object], seconds: float = PATIENCE) -> None:
        deadline = monotonic() + seconds
        while not condition():
            if monotonic() > deadline:
                raise RobotError(f"waited {seconds:g} s for {what}; the status is {self.texts['status']!r}")
            self._listen()

    def pause(self, seconds: float) -> None:
        end = monotonic() + seconds
        while (left := end - monotonic()) > 0:
            self._listen(left)

    def _listen(self, seconds: float = POLL) -> None:
        self.between_polls()
        self._spinner.spin_once(timeout_sec=min(seconds, POLL))

    def pose(self, topic: str) -> Array:
        """The newest of ee_pose or object_pose."""

        def heard() -> bool:
            if message := self._sampler.take(topic):
                self._poses[topic] = read_pose(message.pose)
            return topic in self._poses

        self._sampler.watch(PoseStamped, topic)
        self.wait_for(topic, heard)
        return self._poses[topic]

    def move_object(self, pose: Array) -> None:
        self.wait_for("the simulator", self._object_goal.get_subscription_count)
        goal = PoseStamped()
        fill_pose(goal.pose, pose)
        self._object_goal.publish(goal)

    def call(self, service: str, kind: Any, request: Any, seconds: float = PATIENCE) -> Any:
        client = self.create_client(kind, service)
        self.wait_for(f"the service {service}", client.service_is_ready, seconds)
        answers, asked_at = [client.call_async(request)], monotonic()

        def answered() -> bool:
            if service.endswith(REPEATABLE) and monotonic() - asked_at > len(answers) * ASK_AGAIN:
                answers.append(client.call_async(request))
            return any(answer.done() for answer in answers)

        self.wait_for(f"an answer from {service}", answered, seconds)
        self.destroy_client(client)
        return next(answer.result() for answer in answers if answer.done())

    def trigger(self, service: str, seconds: float = PATIENCE) -> str:
        response = self.call(service, Trigger, Trigger.Request(), seconds)
        if not response.success:
            raise RobotError(response.message)
        return str(response.message)

    def activate(self, seconds: float = PATIENCE) -> None:
        steps = {
            State.PRIMARY_STATE_UNCONFIGURED: Transition.TRANSITION_CONFIGURE,
            State.PRIMARY_STATE_INACTIVE: Transition.TRANSITION_ACTIVATE,
        }
        for _ in range(len(steps) + 1):
            state = self.call("controller/get_state", GetState, GetState.Request(), seconds).current_state
            if state.id in steps:
                request = ChangeState.Request(transition=Transition(id=steps[state.id]))
                self.call("controller/change_state", ChangeState, request, seconds)
        if state.id != State.PRIMARY_STATE_ACTIVE:
            raise RobotError(f"the controller is {state.label}, and cannot be activated")

    def text_parameter(self, node: str, name: str) -> str:
        answer = self.call(f"{node}/get_parameters", GetParameters, GetParameters.Request(names=[name]))
        return str(answer.values[0].string_value)

    def configure(self, node: str, **values: Any) -> None:
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        result = self.call(f"{node}/set_parameters_atomically", SetParametersAtomically, request).result
        if not result.successful:
            raise RobotError(result.reason)


@contextmanager
def operate(between_polls: Callable[[], None] = lambda: None) -> Iterator[Operator]:
    os.environ.setdefault(DISCOVERY, "LOCALHOST")
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield Operator(between_polls, context=context)
    finally:
        rclpy.shutdown(context=context)
