"""The controller node: joint states and the object's pose in, a twist out."""

from math import inf
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from asvm_ros.arrays import Array
from asvm_ros.errors import AsvmError
from asvm_ros.graph import OBJECT_IN_WORLD
from asvm_ros.motion.hand import HOLDING
from asvm_ros.motion.poses import STILL
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.lessons import Lessons
from asvm_ros.nodes.messages import fill_pose, fill_twist
from asvm_ros.nodes.parameters import declare, fixed
from asvm_ros.nodes.repertoire import Repertoire
from asvm_ros.nodes.senses import MAX_INTERVAL, Senses
from asvm_ros.nodes.wiring import LATCHED, Callback, Latch, Wiring
from asvm_ros.robot.description import TORQUE_TOPIC
from asvm_ros.robot.reacher import Command
from asvm_ros.skills.driver import Driver, moving
from asvm_ros.stamps import stamp

TOOL_PERIOD = 0.0045  # s: ee_pose is for recording and watching, and 200 Hz serves that
FINGER_STEP = 0.02  # of their travel: moving fingers get a command for each such step
CHECK_PERIOD = 0.02  # s between looks at whether input has stopped


class Controller(LifecycleNode):
    """It ticks on each joint state of the arm, and commands nothing until it is activated."""

    def __init__(self, wiring: Wiring, **options: Any) -> None:
        super().__init__("controller", **options)
        self._status, self._grasp, self._model_path = Latch(self, "status"), Latch(self, "grasp"), Latch(self, "model")
        self._hand = Latch(self, "hand")
        self._health = Health(self, self._describe)
        self.senses = Senses(self, wiring, self._health)
        self._repertoire = Repertoire(self, self.senses.kinematics)
        self._lessons = Lessons(self, wiring)
        self._driver: Driver | None = None
        self._anchored, self._commanded_at = False, -inf
        self._inactive, self._closure, self._last_closure = "not activated", -1.0, -1.0
        self._tool_sent_at, self._driving = -inf, False

        self._twist, self._pose = TwistStamped(), PoseStamped()
        self._twist.header.frame_id = self._pose.header.frame_id = self.senses.robot.world_frame
        self._send_twist = wiring.publisher(self, TwistStamped, "cmd_twist")
        self._send_tool = wiring.publisher(self, PoseStamped, "ee_pose")
        self._send_fingers = wiring.numbers(self, self.senses.robot.topic("hand_commands"))
        self._send_torques = wiring.numbers(self, TORQUE_TOPIC)
        self._send_object = self.senses.robot.camera and wiring.publisher(self, PoseStamped, OBJECT_IN_WORLD)
        self.senses.on_object, self.senses.on_success = self._on_object, self._on_success
        self._anchor_publisher = self.create_publisher(PoseStamped, "fixed_frame", LATCHED)

        self._settings = {name: declare(self, name, default) for name, default in self._repertoire.defaults.items()}
        self._apply(self._settings)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.create_subscription(String, "trainer/trained", self._on_trained, 10)
        self.create_service(Trigger, "~/hold", self._on_hold)
        self.create_service(Trigger, "~/release", self._on_release)
        self.create_timer(CHECK_PERIOD, self._check)
        self.senses.on_tick = self._tick
        if fixed(self, "activate", False):
            self.trigger_configure()
            self.trigger_activate()
        self._check()

    def on_activate(self, state: Any) -> Any:
        self._inactive = ""
        if self._driver:
            self._driver.activate()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self._inactive = "held"
        self._check()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        self.halt()
        return TransitionCallbackReturn.SUCCESS

    def destroy_node(self) -> None:
        # rclpy leaves this to the garbage collector, and with it the middleware's threads and shared memory.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    def halt(self) -> None:
        self._inactive = "shut down"
        self._check()

    def _tick(self, now: float) -> None:
        self._health.tick()
        senses, problem = self.senses, self._problem(now)
        if problem:
            self._stop(problem, now)
            if senses.joint_problem(now):
                return
        percept = senses.percept
        percept.tool, percept.now = senses.kinematics.pose(percept.q), now
        if not self._anchored:
            self._anchor()
        if self._driver and not problem:
            self._follow(self._driver, now)
        if abs(now - self._tool_sent_at) >= TOOL_PERIOD:
            self._tool_sent_at = now
            self._send_pose(self._send_tool, percept.tool, now)
            if self._driver and self._driver.stage is not None:
                self._lessons.tell_stage(self._driver.stage)

    def _send_pose(self, send: Callback, pose: Array, time: float) -> None:
        stamp(self._pose.header, time)
        fill_pose(self._pose.pose, pose)
        send(self._pose)

    def _on_object(self, pose: Array, time: float) -> None:
        if self._driver:
            self._driver.see(pose, time)
        if self._send_object:
            self._send_pose(self._send_object, pose, time)

    def _on_success(self, success: bool) -> None:
        if self._driver:
            self._driver.hear(success)

    def _follow(self, driver: Driver, now: float) -> None:
        percept = self.senses.percept
        percept.interval = min(abs(now - self._commanded_at), MAX_INTERVAL) if self._driving else 1e-3
        command = driver.step(percept)
        self._move_hand(command, driver.hand_state)
        self._command(command.twist, now)
        if command.torques is not None:
            self._send_torques(command.torques)
        self._grasp.set(driver.grasps[command.grasp] if command.grasp >= 0 else "")
        self._status.set(command.status)
        driver.after_step(percept, command)

    def _problem(self, now: float) -> str:
        if self._driver is None:
            return "no model"
        return self._inactive or self.senses.robot_problem(now) or self.senses.input_problem(self._driver.needs, now)

    def _check(self) -> None:
        now = self.senses.now()
        if problem := self._problem(now):
            self._stop(problem, now)
        if self._driver:
            self._lessons.pass_on(self._driver, self.senses.percept)

    def _stop(self, reason: str, now: float) -> None:
        """One zero twist, then silence, which leaves cmd_twist to other sources."""
        if self._driving:
            self._command(STILL, now)
            self._driving = False
            if self._driver:
                self._driver.reset()
        self._status.set(f"stopped: {reason}")

    def _command(self, twist: Array, now: float) -> None:
        self._commanded_at, self._driving = now, True
        stamp(self._twist.header, now)
        fill_twist(self._twist.twist, twist.tolist())
        self._send_twist(self._twist)

    def _move_hand(self, command: Command, state: str) -> None:
        robot, closure, self.senses.holding = self.senses.robot, command.closure, state in HOLDING
        self._hand.set(state)
        settled, self._last_closure = closure == self._last_closure, closure
        if command.fingers is not None:
            self._send_fingers(command.fingers)
            self._closure = -1.0
        elif robot.finger_commands and abs(closure - self._closure) > (0.0 if settled else FINGER_STEP):
            self._send_fingers(np.full(robot.finger_commands, closure * robot.finger_travel))
            self._closure = closure

    def _anchor(self) -> None:
        """The fixed frame is where the arm's mount is at the first tick."""
        percept, message, self._anchored = self.senses.percept, PoseStamped(header=self._pose.header), True
        percept.fixed_frame = self.senses.kinematics.pose(percept.q, self.senses.robot.mount_frame)
        fill_pose(message.pose, percept.fixed_frame)
        self._anchor_publisher.publish(message)

    def _apply(self, changes: dict[str, Any]) -> None:
        """All of the changes, or none."""
        settings = self._settings | changes
        self._driver = self._repertoire.driver_for(settings, self._driver, "model" in changes)
        self._settings = settings
        if "model" in changes:
            self.senses.listen_for(self._driver.needs if self._driver else ())
            self._lessons.save_to(settings["model"])
            self._model_path.set(settings["model"], even_if_same=True)

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self._apply(
                {parameter.name: parameter.value for parameter in parameters if parameter.name in self._settings}
            )
        except AsvmError as error:
            self.get_logger().error(f"{error}; nothing was changed")
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_trained(self, message: String) -> None:
        self.set_parameters([Parameter("model", value=message.data)])

    def _on_hold(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if not self._inactive:
            self.trigger_deactivate()
        response.success, response.message = True, "holding until the controller is activated again"
        return response

    def _on_release(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """It holds still too, or it would grasp again at once."""
        self._on_hold(request, response)
        if self._driver:
            self._driver.release()
        self._closure = -1.0  # someone else may have closed the fingers
        self._move_hand(moving(STILL, closure=0.0), "open")
        return response

    def _describe(self) -> tuple[str, dict[str, str]]:
        now, status = self.senses.now(), self._status.text or ""
        ages = {"joint_states_age_s": self.senses.joints.age(now), "object_pose_age_s": self.senses.object_age(now)}
        doubt = "the model is not certified" if self._driver and not self._driver.certified else ""
        return status if status.startswith("stopped") else doubt, {name: f"{age:.3f}" for name, age in ages.items()}
