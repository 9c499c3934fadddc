"""MuJoCo dynamics of the robot, and of the object, which an unseen hand holds out."""

import mujoco
import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import advanced, compose, displacement, inverse, quaternion_at, rotated
from asvm_ros.motion.vectors import capped, store, vector_at
from asvm_ros.robot.description import Robot
from asvm_ros.sim import props
from asvm_ros.sim.contacts import Contacts
from asvm_ros.sim.drives import Drives
from asvm_ros.sim.mujoco_model import TIMESTEP, build_model
from asvm_ros.sim.setting import EMPTY, Setting

CARRY_SPEED, CARRY_TURN_RATE = 1.5, 6.0  # m/s, rad/s
TO_MUJOCO, FROM_MUJOCO = [0, 1, 2, 6, 3, 4, 5], np.array([0, 1, 2, 4, 5, 6, 3])  # MuJoCo puts w first


class World:
    def __init__(self, robot: Robot, setting: Setting = EMPTY) -> None:
        self.robot, self.setting, self.thing = robot, setting, (thing := setting.thing)
        self.model = build_model(robot, setting)
        self.data = mujoco.MjData(self.model)
        self._driven, count = len(robot.joints), len(robot.joints) + len(robot.finger_joints)
        # Views into MuJoCo's state: base, arm, fingers.
        self.positions, self.velocities = self.data.qpos[:count], self.data.qvel[:count]
        self.q = self.positions[: self._driven]
        self._object, self.drives = self.data.qpos[count:], Drives(robot, self.model, self.data)
        self.pushed = self.data.xfrc_applied[self.model.body("palm").id]
        self._tool = self.model.body(robot.tool_frame).id
        self._held = self.model.body(f"object/{thing.name}").id if thing else -1
        self._contacts = Contacts(robot, self.model, self.data, self._held, self.drives.finger_commands)
        bodies = [self.model.body(index) for index in np.flatnonzero(self.model.body_mocapid >= 0)]
        self._mocaps = {b.name: (self.data.mocap_pos[b.mocapid[0]], self.data.mocap_quat[b.mocapid[0]]) for b in bodies}
        self.reset()
        self.step()  # compiles now, not in the loop
        self.reset()

    def reset(self, q: Array | None = None, object_pose: Array | None = None) -> None:
        """By default, as the setting has them."""
        setting, q = self.setting, self.setting.posture if q is None else q
        mujoco.mj_resetData(self.model, self.data)
        self.q[:] = [0.0] * len(self.robot.base_joints) + list(self.robot.home) if q is None else q
        self.drives.reset(setting.grip and setting.grip + setting.squeeze)
        self._carried = self._carried_to = setting.object_pose if object_pose is None else object_pose
        self.obstacles = setting.obstacles
        if setting.table:
            self.place("table", props.SHAPES["table"].pose)
        if setting.grip:
            self.positions[self._driven :] = setting.grip
            mujoco.mj_kinematics(self.model, self.data)
            self.put_object(compose(self.tool_pose, self._carried))
            self.let_object_go()
        elif self.thing:
            self.put_object(self._carried)
        mujoco.mj_forward(self.model, self.data)

    @property
    def time(self) -> float:
        return float(self.data.time)

    @property
    def object_pose(self) -> Array:
        return self._object[FROM_MUJOCO]

    @property
    def object_velocity(self) -> Array:
        return np.array(self.data.qvel[-6:-3])

    @property
    def tool_pose(self) -> Array:
        return np.concatenate([self.data.xpos[self._tool], self.data.xquat[self._tool]])[FROM_MUJOCO]

    @property
    def in_contact(self) -> bool:
        """Whether the robot touches anything, or itself. Fingers that are closing may touch the object."""
        return self._contacts.judge().collides

    @property
    def object_is_touched(self) -> bool:
        """By fingers that are closing."""
        return self._contacts.judge().grips

    @property
    def object_is_carried(self) -> bool:
        """By the unseen hand."""
        return bool(self.thing and self.data.eq_active[0])

    @property
    def object_is_moving(self) -> bool:
        """In the unseen hand."""
        return self._carried is not self._carried_to

    @property
    def object_is_held(self) -> bool:
        """By closing fingers. It may touch the palm too, and nothing else."""
        return self._contacts.judge().holds and not self.object_is_carried

    def carry_object_to(self, pose: Array) -> None:
        if not self.object_is_carried:
            self._carried = self.object_pose
        self._carried_to, self.data.eq_active[:], self.model.body_gravcomp[self._held] = pose, True, 1.0

    def put_object(self, pose: Array) -> None:
        """At once, and into the unseen hand."""
        self._object[:], self.data.qvel[-6:] = pose[TO_MUJOCO], 0.0
        self.carry_object_to(pose)
        self._carried = pose
        self._carry()

    def let_object_go(self, twist: Array | None = None) -> None:
        """With this velocity of its origin and this spin, in the world."""
        if twist is not None:  # MuJoCo wants the spin in the object's frame
            self.data.qvel[-6:] = *twist[:3], *rotated(inverse(quaternion_at(self.object_pose, 3)), vector_at(twist, 3))
        self.data.eq_active[:], self.model.body_gravcomp[self._held] = False, 0.0

    def place(self, name: str, pose: Array) -> None:
        """Bring one of the props into the world, or move it."""
        self.obstacles[name] = props.SHAPES[name]._replace(pose=pose)
        self._move_mocap(name, pose)

    def push(self, wrench: Array) -> None:
        """A force and a torque on the hand, along the world's axes, until the next call."""
        self.pushed[:] = wrench

    def push_object(self, force: Array, torque: Array) -> None:
        """The same, on the object."""
        self.data.xfrc_applied[self._held, :3], self.data.xfrc_applied[self._held, 3:] = force, torque

    def step(self) -> None:
        self.drives.step()
        if self._carried is not self._carried_to:
            self._carry()
        mujoco.mj_step(self.model, self.data)

    def _carry(self) -> None:
        self._carried, arrived = _carried_on(self._carried, self._carried_to)
        if arrived:
            self._carried = self._carried_to
        self._move_mocap("carrier", self._carried)

    def _move_mocap(self, name: str, pose: Array) -> None:
        _place_mocap(*self._mocaps[name], pose)


@compiled
def _place_mocap(position: Array, quaternion: Array, pose: Array) -> None:
    store(position, 0, vector_at(pose, 0))
    quaternion[0] = pose[6]
    store(quaternion, 1, vector_at(pose, 3))


@compiled
def _carried_on(pose: Array, goal: Array) -> tuple[Array, bool]:
    whole = displacement(pose, goal)
    part = np.empty(6)
    store(part, 0, capped(vector_at(whole, 0), CARRY_SPEED * TIMESTEP))
    store(part, 3, capped(vector_at(whole, 3), CARRY_TURN_RATE * TIMESTEP))
    return advanced(pose, part, 1.0), bool((part == whole).all())
