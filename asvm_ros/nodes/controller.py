"""The controller node: joint states and the object's pose in, a twist out."""

from array import array
from math import inf
from typing import Any

from geometry_msgs.msg import PoseStamped, TwistStamped
from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger

import asvm_ros
from asvm_ros.arrays import Array
from asvm_ros.errors import AsvmError, RobotError
from asvm_ros.graph import OBJECT_IN_WORLD
from asvm_ros.motion.hand import HOLDING, Hand
from asvm_ros.motion.poses import STILL
from asvm_ros.motion.reacher import Command, Reacher, compile_tick, load_for_robot
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.messages import fill_pose, fill_twist, stamp
from asvm_ros.nodes.parameters import checked, declare, fixed
from asvm_ros.nodes.senses import MAX_INTERVAL, Senses
from asvm_ros.nodes.wiring import LATCHED, Callback, Latch, Wiring
from asvm_ros.robot.scout import Scout
from asvm_ros.skills.catcher import Catcher

TOOL_PERIOD = 0.0045  # s: ee_pose is for recording and watching, and 200 Hz serves that
FINGER_STEP = 0.02  # of their travel: moving fingers get a command for each such step
MAX_LIFT = 0.5  # m
CHECK_PERIOD = 0.02  # s between looks at whether input has stopped


class Controller(LifecycleNode):
    """It ticks on each joint state of the arm, and commands nothing until it is activated."""

    def __init__(self, wiring: Wiring, **options: Any) -> None:
        super().__init__("controller", **options)
        self._status, self._grasp, self._model_path = Latch(self, "status"), Latch(self, "grasp"), Latch(self, "model")
        self._hand = Latch(self, "hand")
        self._health = Health(self, self._describe)
        self.senses = Senses(self, wiring, self._health)
        self._reacher: Reacher | None = None
        self._anchor: Array | None = None  # the frame of a model that has no object
        self._commanded_at: float | None = None
        self._inactive, self._closure, self._last_closure = "not activated", -1.0, -1.0
        self._tool_sent_at = -inf
        self._scout = Scout(self.senses.kinematics)
        self._catcher: Catcher | None = None
        # Reading flights is slow to import, so it comes through the package, on first use.
        self._ballistics = asvm_ros.learn_ballistics(flights) if (flights := fixed(self, "flights", "")) else None
        compile_tick()

        self._twist, self._pose, self._fingers = TwistStamped(), PoseStamped(), Float64MultiArray()
        self._twist.header.frame_id = self._pose.header.frame_id = self.senses.robot.world_frame
        self._send_twist = wiring.publisher(self, TwistStamped, "cmd_twist")
        self._send_tool = wiring.publisher(self, PoseStamped, "ee_pose")
        self._send_fingers = wiring.publisher(self, Float64MultiArray, self.senses.robot.topic("hand_commands"))
        self._send_object = self.senses.robot.camera and wiring.publisher(self, PoseStamped, OBJECT_IN_WORLD)
        self.senses.on_object = self._on_object
        self._anchor_publisher = self.create_publisher(PoseStamped, "fixed_frame", LATCHED)

        defaults = {
            "model": "",
            "grasp": "",
            "disabled_grasps": [""],
            "close_hand": True,
            "lift": 0.0,
            "speed_scale": self.senses.robot.speed_scale,
        }
        self._settings = {name: declare(self, name, default) for name, default in defaults.items()}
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
        if self._catcher:
            self._catcher.wait_here()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self._inactive = "held"
        self._check()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        self.halt()
        return TransitionCallbackReturn.SUCCESS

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
        tool, frame = senses.kinematics.pose(senses.joints.q), self._fixed_frame()
        if self._reacher is not None and not problem:
            self._follow(self._reacher, tool, frame, now)
        if abs(now - self._tool_sent_at) >= TOOL_PERIOD:
            self._tool_sent_at = now
            self._send_pose(self._send_tool, tool, now)

    def _send_pose(self, send: Callback, pose: Array, time: float) -> None:
        stamp(self._pose.header, time)
        fill_pose(self._pose.pose, pose)
        send(self._pose)

    def _on_object(self, pose: Array, time: float) -> None:
        if self._catcher:
            self._catcher.see(pose, time)
        if self._send_object:
            self._send_pose(self._send_object, pose, time)

    def _follow(self, reacher: Reacher, tool: Array, fixed_frame: Array, now: float) -> None:
        q, interval = self.senses.joints.q, 1e-3
        if self._commanded_at is not None:
            interval = min(abs(now - self._commanded_at), MAX_INTERVAL)
        if self._catcher:
            self._obey(reacher, self._catcher.step(q, tool, now, interval), "catching", now)
            return
        frame, twist, solids = seen = self.senses.scene.at(now, None if reacher.model.in_object_frame else fixed_frame)
        command = reacher.step(tool, frame, interval, twist, solids, q)
        self._obey(reacher, command, reacher.hand.state, now)
        self._scout.look_ahead(command, q, seen)

    def _obey(self, reacher: Reacher, command: Command, hand: str, now: float) -> None:
        self._close_hand(command.closure, hand)
        self._command(command.twist, now)
        self._grasp.set(reacher.model.grasps[command.grasp] if command.grasp >= 0 else "")
        self._status.set(command.status)

    def _problem(self, now: float) -> str:
        if self._reacher is None:
            return "no model"
        needs_object = self._reacher.model.in_object_frame
        return (
            self._inactive
            or self.senses.robot_problem(now)
            or (self.senses.object_problem(now) if needs_object else "")
        )

    def _check(self) -> None:
        now = self.senses.now()
        if problem := self._problem(now):
            self._stop(problem, now)

    def _stop(self, reason: str, now: float) -> None:
        """One zero twist, then silence, which leaves cmd_twist to other sources."""
        if self._commanded_at is not None:
            self._command(STILL, now)
            self._commanded_at = None
            if self._reacher is not None:
                self._reacher.reset()
                self._scout.reset()
            if self._catcher:
                self._catcher.reset()
        self._status.set(f"stopped: {reason}")

    def _command(self, twist: Array, now: float) -> None:
        self._commanded_at = now
        stamp(self._twist.header, now)
        fill_twist(self._twist.twist, twist.tolist())
        self._send_twist(self._twist)

    def _close_hand(self, closure: float, state: str) -> None:
        robot, self.senses.holding = self.senses.robot, state in HOLDING
        self._hand.set(state)
        settled, self._last_closure = closure == self._last_closure, closure
        if robot.finger_commands and abs(closure - self._closure) > (0.0 if settled else FINGER_STEP):
            self._fingers.data = array("d", [closure * robot.finger_travel] * robot.finger_commands)
            self._send_fingers(self._fingers)
            self._closure = closure

    def _fixed_frame(self) -> Array:
        """Where the arm's mount was at the first tick."""
        if self._anchor is None:
            self._anchor = self.senses.kinematics.pose(self.senses.joints.q, self.senses.robot.mount_frame)
            message = PoseStamped(header=self._pose.header)
            fill_pose(message.pose, self._anchor)
            self._anchor_publisher.publish(message)
        return self._anchor

    def _apply(self, changes: dict[str, Any]) -> None:
        """All of the changes, or none."""
        settings = self._settings | changes
        path, pinned = checked("model", settings["model"], str), checked("grasp", settings["grasp"], str)
        disabled = settings["disabled_grasps"] or []
        disabled = [
            checked("disabled_grasps", name, str) for name in (disabled if isinstance(disabled, list) else [disabled])
        ]
        if (scale := checked("speed_scale", settings["speed_scale"], float)) > 1:
            raise RobotError(f"parameter speed_scale is {scale}; it must be 1 at most")
        closes, lift = checked("close_hand", settings["close_hand"], bool), settings["lift"]
        if lift and checked("lift", lift, float) > MAX_LIFT:
            raise RobotError(f"parameter lift is {lift}; it must be {MAX_LIFT} m at most")
        reacher, catcher = self._reacher, self._catcher
        if "model" in changes:
            if catcher and catcher.closure:
                raise RobotError("the hand has caught the object; release it before the model is changed")
            reacher = self._load(path) if path else None
            known = self._ballistics
            catcher = Catcher(reacher.model, known, self.senses.kinematics) if reacher and known else None
        if reacher is None and self._reacher is not None and self._reacher.hand.carries:
            raise RobotError("the hand carries the object; release it before the model is taken away")
        if reacher is not None:
            reacher.restrict(pinned, disabled)
            reacher.set_speed_scale(scale)
            reacher.closes_hand, reacher.lift = closes and self.senses.robot.finger_commands > 0, float(lift or 0)
            self._scout.serve(reacher)
            if catcher:
                catcher.restrict(reacher.allowed, scale)
        self._settings, self._reacher, self._catcher = settings, reacher, catcher
        if "model" in changes:
            self._model_path.set(path, even_if_same=True)

    def _load(self, path: str) -> Reacher:
        reacher = Reacher(load_for_robot(path), self.senses.kinematics)
        if self._reacher is not None:
            reacher.succeed(self._reacher)
        return reacher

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
        if self._reacher is not None:
            self._reacher.hand = Hand()
        if self._catcher:
            self._catcher.closure = 0.0
            self._catcher.reset()
        self._closure = -1.0  # someone else may have closed the fingers
        self._close_hand(0.0, "open")
        return response

    def _describe(self) -> tuple[str, dict[str, str]]:
        now, status = self.senses.now(), self._status.text or ""
        ages = {"joint_states_age_s": self.senses.joints.age(now), "object_pose_age_s": self.senses.object_age(now)}
        doubt = "the model is not certified" if self._reacher and not self._reacher.model.certified else ""
        return status if status.startswith("stopped") else doubt, {name: f"{age:.3f}" for name, age in ages.items()}
