"""The simulator node: MuJoCo behind the topics of a real robot and its camera."""

from array import array
from math import inf
from time import time
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped, WrenchStamped
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from asvm_ros.arrays import Array
from asvm_ros.nodes.health import Health
from asvm_ros.nodes.markers import OBJECT_FRAME, shape_marker
from asvm_ros.nodes.messages import (
    Refused,
    fill_pose,
    read_numbers,
    read_pose,
    read_vectors,
    require_finite,
    require_frame,
)
from asvm_ros.nodes.parameters import choice, fixed
from asvm_ros.nodes.wiring import LATCHED, Latch, Wiring
from asvm_ros.robot.description import TORQUE_TOPIC, Robot
from asvm_ros.sim import things
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.camera import Feed
from asvm_ros.sim.guidance import Guidance
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.sensors import Sensors
from asvm_ros.sim.setting import EMPTY, TABLE, Setting
from asvm_ros.sim.throws import Thrower, setting_for
from asvm_ros.sim.venues import venue_of
from asvm_ros.sim.world import World
from asvm_ros.skills import SKILLS
from asvm_ros.skills.driver import NUDGE, SUCCESS, TOUCH
from asvm_ros.stamps import stamp

SILENCE, NUDGE_TICKS = 100, 10  # ticks
TEACHING_PLACE = (0.58, 0.1, 0.0)  # of the base, from which the arm reaches the pitcher
MAX_PUSH = 1000.0  # N or N·m


class Simulator(Node):
    """Its program calls `tick` every period. With use_sim_time it publishes /clock."""

    period = TIMESTEP

    def __init__(self, wiring: Wiring, **options: Any) -> None:
        super().__init__("simulator", **options)
        self._robot, self._wiring = Robot(), wiring
        setting, attendant = _scene(self)
        self.world, self._feed = World(self._robot, setting), Feed[tuple[float, Array]](setting.camera)
        self._attendant, self._sensors = attendant(self.world), Sensors(self.world)
        self._guidance, self._mode, self._commanded_at = Guidance(self.world), Latch(self, "~/mode"), -inf
        self._mode.set("driven")
        if fixed(self, "guided", False):
            if setting.table:
                self.world.reset(np.append(TEACHING_PLACE, self._robot.home))
            self._guide()
        self.create_service(Trigger, "~/guide", self._on_guide)
        self._push_duration, self._push_ends = fixed(self, "push_duration", 0.3), inf
        self._ticks = self._contact_ticks = 0
        self._health = Health(self, lambda: ("", {"contact_s": f"{self._contact_ticks * TIMESTEP:.3f}"}))

        self._joints = JointState(name=list(self._robot.joints + self._robot.finger_joints))
        self._object = PoseStamped()
        self._object.header.frame_id = self._robot.world_frame
        self._send_joints = wiring.publisher(self, JointState, "joint_states")
        self._send_object = wiring.publisher(self, PoseStamped, "object_pose")
        self._send_clock = wiring.publisher(self, Clock, "/clock") if self.get_parameter("use_sim_time").value else None
        self._send_touch = wiring.numbers(self, TOUCH)
        self._send_nudge = wiring.publisher(self, WrenchStamped, NUDGE)
        self._send_success = wiring.publisher(self, Bool, SUCCESS)
        self.listen_every = 10 if wiring.is_direct("cmd_vel") and not (self._send_clock or setting.touch) else 1
        for kind, topic, callback in [
            (Float64MultiArray, "arm_velocity_controller/commands", self._on_arm),
            (Float64MultiArray, "hand_controller/commands", self._on_fingers),
            (Float64MultiArray, TORQUE_TOPIC, self._on_torques),
            (TwistStamped, "cmd_vel", self._on_base),
            (PoseStamped, "sim/set_object_pose", self._on_object),
            (WrenchStamped, "sim/push", self._on_push),
            (PoseStamped, "sim/guide_pose", self._on_guide_pose),
        ]:
            wiring.subscribe(self, kind, topic, self._health.guarded(topic, callback))
        solids = [(shape, self._robot.world_frame) for shape in self.world.obstacles.values()]
        solids += [(shape, OBJECT_FRAME) for shape in (self.world.thing.shapes if self.world.thing else [])]
        markers = [shape_marker("simulator", index, *solid) for index, solid in enumerate(solids)]
        self.create_publisher(MarkerArray, "obstacles", LATCHED).publish(MarkerArray(markers=markers))

    def tick(self) -> None:
        world = self.world
        self._health.tick()
        self._ticks += 1
        if self._ticks >= self._push_ends:
            self._push_ends = inf
            world.push(np.zeros(6))
        if self._guidance.active:
            self._guidance.pull()
        self._attendant.tick()
        world.step()
        self._contact_ticks += world.in_contact
        now = self._wiring.tick_time = self._ticks * TIMESTEP if self._send_clock else time()
        stamp(self._joints.header, now)
        if self._send_clock:
            self._send_clock(Clock(clock=self._joints.header.stamp))
        if world.thing and (frame := self._feed.frame(self._ticks - 1, lambda: (now, world.object_pose))):
            stamp(self._object.header, frame[1][0])
            fill_pose(self._object.pose, self._feed.noisy(frame[1][1]))
            self._send_object(self._object)
        self._feel(now)
        self._joints.position = array("d", world.positions.tobytes())
        self._joints.velocity = array("d", world.velocities.tobytes())
        self._send_joints(self._joints)

    def _feel(self, now: float) -> None:
        if self.world.setting.touch:
            self._send_touch(self._sensors.touch())
        if self._push_ends < inf and self._ticks % NUDGE_TICKS == 0:
            nudge = WrenchStamped()
            stamp(nudge.header, now)
            force, torque = nudge.wrench.force, nudge.wrench.torque
            force.x, force.y, force.z, torque.x, torque.y, torque.z = self._sensors.nudge().tolist()
            self._send_nudge(nudge)
        if self._attendant.verdict is not None:
            self._send_success(Bool(data=self._attendant.verdict))
            self._attendant.verdict = None

    def _on_torques(self, message: Float64MultiArray) -> None:
        self._end_guidance()
        self.world.drives.command_torques(read_numbers(message, len(self._robot.arm_joints)))

    def _end_guidance(self) -> None:
        if self._guidance.active:
            self._guidance.end()
            self._mode.set("driven")

    def _on_arm(self, message: Float64MultiArray) -> None:
        """Guidance ends when commands begin anew; those that were braking the arm as it began do not count."""
        velocities = read_numbers(message, len(self._robot.arm_joints))
        if self._guidance.active and self._ticks - self._commanded_at > SILENCE and any(velocities):
            self._end_guidance()
        self._commanded_at = self._ticks
        if not self._guidance.active:
            self.world.drives.command_arm(velocities)

    def _on_fingers(self, message: Float64MultiArray) -> None:
        if self.world.setting.touch:
            self._end_guidance()
        self.world.drives.command_fingers(read_numbers(message, len(self._robot.finger_joints)))

    def _on_base(self, message: TwistStamped) -> None:
        require_frame(message.header, self._robot.base_frame)
        twist = message.twist
        if not self._guidance.active:
            self.world.drives.command_base(*require_finite([twist.linear.x, twist.linear.y, twist.angular.z]))

    def _on_object(self, message: PoseStamped) -> None:
        require_frame(message.header, self._robot.world_frame)
        if not self.world.thing:
            raise Refused("this world has no object")
        self.world.carry_object_to(read_pose(message.pose))

    def _guide(self) -> None:
        self._guidance.begin()
        self._mode.set("guided")

    def _on_guide(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._guide()
        response.success, response.message = True, "the arm follows sim/guide_pose until it is commanded again"
        return response

    def _on_guide_pose(self, message: PoseStamped) -> None:
        require_frame(message.header, self._robot.world_frame)
        if not self._guidance.active:
            raise Refused("the arm is stiff; call simulator/guide first")
        self._guidance.goal = read_pose(message.pose)

    def _on_push(self, message: WrenchStamped) -> None:
        require_frame(message.header, self._robot.world_frame)
        self.world.push(np.clip(read_vectors(message.wrench.force, message.wrench.torque), -MAX_PUSH, MAX_PUSH))
        self._push_ends = self._ticks + self._push_duration / TIMESTEP


def _scene(node: Node) -> tuple[Setting, type[Attendant]]:
    pitcher, thrown, skill = (
        fixed(node, "pitcher", True),
        choice(node, "throws", things.THINGS),
        choice(node, "skill", SKILLS),
    )
    if skill:
        return venue_of(skill).SETTING, venue_of(skill).ATTENDANT
    if thrown:
        return setting_for(things.THINGS[thrown]), Thrower
    return TABLE if pitcher else EMPTY, Attendant
