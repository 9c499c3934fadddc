"""The viewer node: RViz markers, and the browser view."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from asvm_ros.arrays import Array
from asvm_ros.errors import ModelError
from asvm_ros.motion.poses import compose, displacement
from asvm_ros.motion.solids import Shape
from asvm_ros.motion.vectors import capped, scaled, vector_at
from asvm_ros.nodes.desk import Desk
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.joints import JointReader
from asvm_ros.nodes.markers import picture_markers
from asvm_ros.nodes.messages import fill_pose, read_pose
from asvm_ros.nodes.parameters import choice, fixed
from asvm_ros.nodes.sampling import SampledWiring
from asvm_ros.nodes.senses import Senses
from asvm_ros.nodes.wiring import LATCHED, Latch
from asvm_ros.sim.venues import venue_of
from asvm_ros.skills import SKILLS
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.view.figure import Figure
from asvm_ros.view.picture import Picture

FRAMES_PER_MARKERS = 3
PULL, TWIST = (400.0, 100.0), (4.0, 4.0)  # N/m and N at most; N·m/rad and N·m at most


class Viewer(Node):
    period = 1 / 30  # s

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self._wiring, self._health = SampledWiring(self), Health(self)
        self._senses = Senses(self, self._wiring, self._health)
        robot = self._senses.robot
        self._figure, self._fingers = Figure(robot), JointReader(robot.finger_joints)
        self._picture, self._frames = Picture(), 0
        on_fingers = self._health.guarded("joint_states", lambda message: self._fingers.update(message, 0.0))
        self._wiring.subscribe(self, JointState, robot.topic("joint_states"), on_fingers)
        self.create_subscription(String, "model", self._on_model, LATCHED)
        self.create_subscription(PoseStamped, "fixed_frame", self._on_fixed_frame, LATCHED)
        for topic in ("grasp", "status", "hand"):
            self.create_subscription(String, topic, lambda m, name=topic: setattr(self._picture, name, m.data), LATCHED)
        self._desk: Desk | None = None
        self._planar = fixed(self, "planar", False)
        self.create_subscription(String, "recorder/status", self._on_recorder, LATCHED)
        self.create_subscription(String, "simulator/mode", self._on_mode, LATCHED)
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self._object_goal = self.create_publisher(PoseStamped, "sim/set_object_pose", 1)
        self._pushes = self.create_publisher(WrenchStamped, "sim/push", 1)
        self._skill, self._club = choice(self, "skill", SKILLS), list[Shape]()
        if self._skill and not self.get_parameter("robot").value:
            self._club = [fixture.shape for fixture in venue_of(self._skill).SETTING.club]
        self._browser, pushable = None, fixed(self, "pushable", False)
        port, draggable = fixed(self, "port", 8080), fixed(self, "draggable", True)
        if fixed(self, "browser", True):
            from asvm_ros.view.browser import Browser  # viser is slow to import

            self._browser = Browser(port, self._figure.shapes, self._move_object if draggable else None)
            if pushable:
                self._browser.let_push(self._push)
            Latch(self, "~/url").set(self._browser.url)
            self.get_logger().info(f"open {self._browser.url}")

    def tick(self) -> None:
        self._health.tick()
        self._frames += 1
        markers_due = self._frames % FRAMES_PER_MARKERS == 0 and self._markers.get_subscription_count()
        if not (markers_due or self._browser):
            return
        self._wiring.poll()
        senses, picture = self._senses, self._picture
        picture.tool = senses.kinematics.pose(senses.joints.q)
        picture.show_scene(senses.scene, senses.now())
        picture.solids += [shape._replace(pose=compose(picture.tool, shape.pose)) for shape in self._club]
        if self._browser:
            self._browser.show(picture, self._figure.joint_poses(np.append(senses.joints.q, self._fingers.q)))
        if markers_due:
            self._markers.publish(MarkerArray(markers=list(picture_markers(picture, senses.robot.world_frame))))

    def halt(self) -> None:
        if self._desk:
            self._desk.close()
        if self._browser:
            self._browser.close()

    def _on_recorder(self, message: String) -> None:
        """The panel for teaching appears once there is a recorder."""
        self._tell(message.data)
        if self._browser and not self._desk:
            simulated = not self.get_parameter("robot").value
            self._desk = Desk(self, self._senses.robot, simulated, self._skill, self._tell)
            self._name_grasp = self._browser.teach(self._desk, self._planar).name_grasp
            self._desk.ask_grasp(self._name_grasp)
        elif self._desk and message.data == "ready":  # another `asvm record`
            self._desk.ask_grasp(self._name_grasp)

    def _tell(self, text: str) -> None:
        self._picture.message = text

    def _on_mode(self, message: String) -> None:
        self._picture.guided = message.data == "guided"

    def _on_model(self, message: String) -> None:
        try:
            self._picture.model = load_for_robot(message.data) if message.data else None
        except ModelError as error:
            self.get_logger().error(str(error))

    def _on_fixed_frame(self, message: PoseStamped) -> None:
        self._picture.fixed_frame = read_pose(message.pose)

    def _push(self, pose: Array) -> None:
        """With a spring from the hand to where its handle is dragged."""
        if self._picture.tool is not None:
            push, stretch = WrenchStamped(), displacement(self._picture.tool, pose)
            force, torque = push.wrench.force, push.wrench.torque
            force.x, force.y, force.z = capped(scaled(PULL[0], vector_at(stretch, 0)), PULL[1])
            torque.x, torque.y, torque.z = capped(scaled(TWIST[0], vector_at(stretch, 3)), TWIST[1])
            self._pushes.publish(push)

    def _move_object(self, pose: Array) -> None:
        goal = PoseStamped()
        fill_pose(goal.pose, pose)
        self._object_goal.publish(goal)
