"""What the robot and perception report. The controller and the IK share one of these when they share a process."""

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState

from asvm_ros.motion.tracking import ObjectTracker
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.joints import JointReader
from asvm_ros.nodes.messages import read_pose, require_frame, stamp_of
from asvm_ros.nodes.parameters import fixed
from asvm_ros.nodes.wiring import Wiring
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics

MAX_LATENCY = 0.2  # s; a stamp that is older, or in the future, is taken to be on another clock


class Senses:
    def __init__(self, node: Node, wiring: Wiring, health: Health) -> None:
        self.robot = Robot()
        self.kinematics = Kinematics(self.robot)
        self.joints, self.object = JointReader(self.robot.joints), ObjectTracker()
        self.on_tick: Callable[[float], None] = lambda now: None
        self._node, self._wiring = node, wiring
        self._joint_timeout = fixed(node, "joint_timeout", 0.1)
        self._object_timeout = fixed(node, "object_timeout", 0.3)
        wiring.subscribe(node, JointState, "joint_states", health.guarded("joint_states", self._on_joints))
        wiring.subscribe(node, PoseStamped, "object_pose", health.guarded("object_pose", self._on_object))

    def now(self) -> float:
        return self._wiring.now(self._node)

    def joint_problem(self, now: float) -> str:
        return self.joints.problem(now, self._joint_timeout)

    def object_problem(self, now: float) -> str:
        if abs(now - self.object.time) <= self._object_timeout:
            return ""
        return "object_pose is stale" if self.object.seen else "no object_pose yet"

    def _on_joints(self, message: JointState) -> None:
        now = self.now()
        if self.joints.update(message, now):
            self.on_tick(now)

    def _on_object(self, message: PoseStamped) -> None:
        require_frame(message.header, self.robot.world_frame)
        now, measured = self.now(), stamp_of(message.header)
        self.object.update(read_pose(message.pose), measured if 0 <= now - measured <= MAX_LATENCY else now)
