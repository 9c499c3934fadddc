"""The viewer node: RViz markers, and the browser view."""

from contextlib import suppress
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from asvm_ros.arrays import Array
from asvm_ros.errors import ModelError
from asvm_ros.motion.model import load
from asvm_ros.nodes.joints import JointReader
from asvm_ros.nodes.markers import picture_markers
from asvm_ros.nodes.messages import Refused, fill_pose, read_pose
from asvm_ros.nodes.parameters import fixed
from asvm_ros.nodes.sampling import Sampler
from asvm_ros.nodes.wiring import LATCHED, Latch
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.sim import pitcher
from asvm_ros.view.figure import Figure
from asvm_ros.view.picture import Picture

FRAMES_PER_MARKERS = 3


class Viewer(Node):
    period = 1 / 30  # s

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self._robot, self._picture, self._frames = Robot(), Picture(), 0
        self._figure, self._kinematics = Figure(self._robot.urdf), Kinematics(self._robot)
        self._held = Figure(pitcher.URDF).shapes if fixed(self, "pitcher", True) else []
        self._joints = JointReader(self._figure.joint_names)
        self._driven = [self._figure.joint_names.index(name) for name in self._robot.joints]
        self._sampler = Sampler(self, {"joint_states": JointState, "object_pose": PoseStamped})
        self.create_subscription(String, "model", self._on_model, LATCHED)
        self.create_subscription(PoseStamped, "fixed_frame", self._on_fixed_frame, LATCHED)
        for topic in ("grasp", "status"):
            self.create_subscription(String, topic, lambda m, name=topic: setattr(self._picture, name, m.data), LATCHED)
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self._object_goal = self.create_publisher(PoseStamped, "sim/set_object_pose", 1)
        self._browser = None
        port = fixed(self, "port", 8080)
        if fixed(self, "browser", True):
            from asvm_ros.view.browser import Browser  # viser is slow to import

            self._browser = Browser(port, self._figure.shapes, self._held, self._move_object)
            Latch(self, "~/url").set(self._browser.url)
            self.get_logger().info(f"open {self._browser.url}")

    def tick(self) -> None:
        picture = self._picture
        with suppress(Refused):  # the controller reports it
            if message := self._sampler.take("joint_states"):
                self._joints.update(message, 0.0)
                picture.tool = self._kinematics.pose(self._joints.q[self._driven])
            if message := self._sampler.take("object_pose"):
                picture.object_pose = read_pose(message.pose)
        if self._browser:
            self._browser.show(picture, self._figure.joint_poses(self._joints.q))
        self._frames += 1
        if self._frames % FRAMES_PER_MARKERS == 0 and self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=list(picture_markers(picture, self._held, self._robot.world_frame))))

    def halt(self) -> None:
        if self._browser:
            self._browser.close()

    def _on_model(self, message: String) -> None:
        try:
            self._picture.model = load(message.data) if message.data else None
        except ModelError as error:
            self.get_logger().error(str(error))

    def _on_fixed_frame(self, message: PoseStamped) -> None:
        self._picture.fixed_frame = read_pose(message.pose)

    def _move_object(self, pose: Array) -> None:
        goal = PoseStamped()
        goal.header.frame_id = self._robot.world_frame
        fill_pose(goal.pose, pose)
        self._object_goal.publish(goal)
