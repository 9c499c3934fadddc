"""What the robot and perception report. The controller and the IK share one of these when they share a process."""

from collections import deque
from collections.abc import Callable
from math import atan2, inf
from time import monotonic
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Empty, Float64MultiArray
from visualization_msgs.msg import Marker, MarkerArray

from asvm_ros.arrays import Array
from asvm_ros.motion.poses import IDENTITY, STILL, compose, turned
from asvm_ros.motion.scene import Scene
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.joints import JointReader
from asvm_ros.nodes.markers import OBJECT_FRAME, read_shape
from asvm_ros.nodes.messages import Refused, read_numbers, read_pose, read_vectors, require_frame
from asvm_ros.nodes.parameters import fixed, robot_of
from asvm_ros.nodes.wiring import Callback, Wiring
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.skills.driver import NUDGE, OBJECT, PER_FINGER, SUCCESS, TOUCH, VELOCITIES, Percept
from asvm_ros.stamps import stamp_of

MAX_LATENCY = 0.2  # s; a stamp that is older, or in the future, is taken to be on another clock
WATCHDOG_TIMEOUT = 1.0  # s
MAX_INTERVAL = 0.05  # s of motion that one command may carry
MAX_OBSTACLES = 100


class Senses:
    def __init__(self, node: Node, wiring: Wiring, health: Health) -> None:
        robot = self.robot = robot_of(node)
        self.kinematics, self.scene = Kinematics(robot), Scene()
        self.joints = JointReader(robot.joints, endless=self.kinematics.endless_joints)
        self.on_tick: Callable[[float], None] = lambda now: None
        self.on_object: Callable[[Array, float], None] = lambda pose, time: None
        self.on_success: Callable[[bool], None] = lambda success: None
        self.percept = Percept(self.joints.q, IDENTITY, scene=self.scene)
        self._velocities: JointReader | None = None
        self._heard: dict[str, float] = {}  # when, for each input that a driver has needed
        self.holding = False  # the object, which is then no obstacle
        self._node, self._wiring, self._health = node, wiring, health
        self._joint_timeout, self._object_timeout = (
            fixed(node, "joint_timeout", 0.1),
            fixed(node, "object_timeout", 0.3),
        )
        self._frames = [robot.world_frame, *([robot.camera.frame] if robot.camera else [])]
        self._camera_moves = bool(robot.camera and self.kinematics.moves(robot.camera.parent))
        self._postures = deque[tuple[float, Array]]()  # of the last MAX_LATENCY, if it does
        self._object_heard, self._next_tick = -inf, -inf
        turned(compose(IDENTITY, IDENTITY), STILL)  # compiles now, not in the loop
        inputs = [
            (JointState, robot.topic("joint_states"), self._on_joints),
            (PoseStamped, robot.topic("object_pose"), self._on_object),
        ]
        for kind, topic, callback in inputs + (
            [(Odometry, robot.odometry_topic, self._on_odometry)] if robot.odometry_topic else []
        ):
            wiring.subscribe(node, kind, topic, health.guarded(topic, callback))
        wiring.subscribe_to_all(
            node, MarkerArray, robot.topic("obstacles"), health.guarded("obstacles", self._on_obstacles)
        )
        self._guarded_at: float | None = None
        if fixed(node, "needs_watchdog", False):
            self._guarded_at = -inf
            wiring.subscribe(node, Empty, "watchdog/ready", self._on_watchdog)

    def now(self) -> float:
        return self._wiring.now(self._node)

    def joint_problem(self, now: float) -> str:
        if self.joints.age(now) <= self._joint_timeout:
            return ""
        stale = self.joints.older_than(self._joint_timeout, now)
        if self.robot.odometry_topic and set(stale) <= set(self.robot.base_joints):
            return f"no fresh odometry on {self.robot.odometry_topic}"
        return "no fresh joint_states" + (
            "" if set(stale) >= set(self.robot.arm_joints) else f" for {', '.join(stale)}"
        )

    def robot_problem(self, now: float) -> str:
        """Why the robot must not move. Discovery can take seconds, and until it ends a watchdog guards nothing."""
        unguarded = self._guarded_at is not None and monotonic() - self._guarded_at > WATCHDOG_TIMEOUT
        return self.joint_problem(now) or ("no watchdog is connected to the IK and the drives" if unguarded else "")

    def object_age(self, now: float) -> float:
        return abs(now - self._object_heard)

    def listen_for(self, needs: tuple[str, ...]) -> None:
        """Subscribe to what only some skills need."""
        inputs: dict[str, tuple[type, Callback]] = {
            TOUCH: (Float64MultiArray, self._on_touch),
            NUDGE: (WrenchStamped, self._on_nudge),
            SUCCESS: (Bool, lambda message: self.on_success(message.data)),
        }
        for topic in set(needs) & set(inputs) - set(self._heard):
            self._heard[topic] = -inf
            self._wiring.subscribe(self._node, inputs[topic][0], topic, self._health.guarded(topic, inputs[topic][1]))
        if VELOCITIES in needs and not self._velocities:
            self._velocities = JointReader(self.robot.joints, "velocity")
            self.percept.velocities = self._velocities.q

    def input_problem(self, needs: tuple[str, ...], now: float) -> str:
        if NUDGE in needs and abs(now - self._heard[NUDGE]) > self._joint_timeout:
            self.percept.nudge = STILL  # pads may be silent while nobody touches them
        if TOUCH in needs and abs(now - self._heard[TOUCH]) > self._joint_timeout:
            return "no fresh touch"
        if VELOCITIES in needs and not (self._velocities and self._velocities.age(now) <= self._joint_timeout):
            return "no fresh velocities in joint_states"
        return "no fresh object_pose" if OBJECT in needs and self.object_age(now) > self._object_timeout else ""

    def _on_touch(self, message: Float64MultiArray) -> None:
        self.percept.touch = read_numbers(message, PER_FINGER * self.robot.finger_commands).reshape(-1, PER_FINGER)
        self._heard[TOUCH] = self.now()

    def _on_nudge(self, message: WrenchStamped) -> None:
        require_frame(message.header, self.robot.world_frame, self.robot.tool_frame)
        wrench = read_vectors(message.wrench.force, message.wrench.torque)
        if message.header.frame_id.lstrip("/") == self.robot.tool_frame:
            wrench = turned(self.percept.tool, wrench)
        self.percept.nudge, self._heard[NUDGE] = wrench, self.now()

    def _on_watchdog(self, message: Empty) -> None:
        self._guarded_at = monotonic()

    def _on_joints(self, message: JointState) -> None:
        now = self.now()
        if self._velocities and message.velocity:
            self._velocities.update(message, now)
        if not self.joints.update(message, now):
            return
        if self._camera_moves and not self.joint_problem(now):
            self._postures.append((now, self.joints.q.copy()))
            while abs(now - self._postures[0][0]) > MAX_LATENCY:
                self._postures.popleft()
        if rate := self.robot.rate:
            if 0.1 / rate < self._next_tick - now < 2 / rate:
                return
            self._next_tick = min(max(self._next_tick, now - 0.5 / rate), now + 0.1 / rate) + 1 / rate
        self.on_tick(now)

    def _on_odometry(self, message: Odometry) -> None:
        require_frame(message.header, self.robot.world_frame)
        x, y, _, qx, qy, qz, qw = read_pose(message.pose.pose).tolist()
        self.joints.set(range(3), [x, y, atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))], self.now())

    def _on_object(self, message: PoseStamped) -> None:
        pose, now = self._in_world(message.header, read_pose(message.pose)), self.now()
        self.scene.object.update(pose, measured_at := _measured_at(message.header, now))
        self.on_object(pose, measured_at)
        self._object_heard = now

    def _on_obstacles(self, message: MarkerArray) -> None:
        """A bad marker does not hide the good ones."""
        if len(message.markers) > MAX_OBSTACLES:
            raise Refused(f"it has {len(message.markers)} markers; the limit is {MAX_OBSTACLES}")
        now, refusals = self.now(), []
        for marker in message.markers:
            try:
                self._on_marker(marker, now)
            except Refused as cause:
                refusals.append(f"marker {marker.ns}/{marker.id}: {cause}")
        if refusals:
            raise Refused(refusals[0])

    def _on_marker(self, marker: Marker, now: float) -> None:
        key, lifetime = (marker.ns, marker.id), marker.lifetime.sec + 1e-9 * marker.lifetime.nanosec or inf
        if marker.action != Marker.ADD:
            self.scene.forget(None if marker.action == Marker.DELETEALL else key)
        elif marker.header.frame_id == OBJECT_FRAME:
            self.scene.see_object_part(key, read_shape(marker), now, lifetime)
        else:
            shape = read_shape(marker)
            placed = shape._replace(pose=self._in_world(marker.header, shape.pose))
            measured_at = _measured_at(marker.header, now)
            self.scene.see_obstacle(key, placed, measured_at, now - measured_at + lifetime)  # it lives from now

    def _in_world(self, header: Any, pose: Array) -> Array:
        require_frame(header, *self._frames)
        camera = self.robot.camera
        if camera and not header.frame_id:
            raise Refused(f"its frame_id is empty, and could mean {' or '.join(self._frames)}")
        if camera is None or header.frame_id.lstrip("/") != camera.frame:
            return pose
        q = self._posture_at(header) if self._camera_moves else self.joints.q
        return compose(self.kinematics.pose(q, camera.parent), compose(np.array(camera.pose), pose))

    def _posture_at(self, header: Any) -> Array:
        """With the present one, a still object would seem to move with the camera."""
        now = self.now()
        if problem := self.joint_problem(now):
            raise Refused(f"the camera cannot be placed: {problem}")
        measured_at = _measured_at(header, now)
        return next((q for heard, q in self._postures if heard >= measured_at), self.joints.q)


def _measured_at(header: Any, now: float) -> float:
    return stamp_of(header) if 0 <= now - stamp_of(header) <= MAX_LATENCY else now
