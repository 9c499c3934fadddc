"""MuJoCo dynamics of the robot, with velocity drives, and of the object, which an unseen hand holds out."""

import mujoco
import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import advanced, displacement, inverse, quaternion_at, rotated
from asvm_ros.motion.solids import Shape
from asvm_ros.motion.vectors import capped, store, vector_at
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import along_base
from asvm_ros.sim import props, things
from asvm_ros.sim.mujoco_model import TIMESTEP, build_model

CARRY_SPEED, CARRY_TURN_RATE = 1.5, 6.0  # m/s, rad/s
CLOSING = 0.001  # m of a finger's command
TO_MUJOCO, FROM_MUJOCO = [0, 1, 2, 6, 3, 4, 5], np.array([0, 1, 2, 4, 5, 6, 3])  # MuJoCo puts w first


class World:
    """Each drive holds its last command, as a real one does, and keeps to its speed and acceleration limits."""

    def __init__(self, robot: Robot, thing: things.Thing | None, with_table: bool = True) -> None:
        self.robot, self.thing, self._with_table = robot, thing, with_table
        self.model = build_model(robot, thing)
        self.data = mujoco.MjData(self.model)
        self._driven, count = len(robot.joints), len(robot.joints) + len(robot.finger_joints)
        # Views into MuJoCo's state: base, arm, fingers.
        self.positions, self.velocities = self.data.qpos[:count], self.data.qvel[:count]
        self.q = self.positions[: self._driven]
        self._object, self._setpoints = self.data.qpos[count:], self.data.ctrl
        self._commands = np.zeros(count)  # the base's in its own frame
        self._limits = self.model.actuator_user[:, :2].T.copy()
        self._tool = self.model.body(robot.tool_frame).id
        self._is_robot = self.model.body_rootid[self.model.geom_bodyid] == self.model.body_rootid[self._tool]
        self._held = self.model.body(f"object/{thing.name}").id if thing else -1
        fingers = [self.model.joint(name).bodyid[0] for name in robot.finger_joints]
        self._is_finger, self._is_object = (
            np.isin(self.model.geom_bodyid, fingers),
            self.model.geom_bodyid == self._held,
        )
        bodies = [self.model.body(index) for index in np.flatnonzero(self.model.body_mocapid >= 0)]
        self._mocaps = {b.name: (self.data.mocap_pos[b.mocapid[0]], self.data.mocap_quat[b.mocapid[0]]) for b in bodies}
        self.reset()
        self.step()  # compiles now, not in the loop
        self.reset()

    def reset(self, q: Array | None = None, object_pose: Array = things.START) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.q[:] = [0.0] * len(self.robot.base_joints) + list(self.robot.home) if q is None else q
        self._commands[:] = 0.0
        self._carried = self._carried_to = object_pose
        self.obstacles: dict[str, Shape] = {}
        if self.thing:
            self.put_object(object_pose)
            if self._with_table:
                self.place("table", props.SHAPES["table"].pose)
        mujoco.mj_forward(self.model, self.data)

    @property
    def time(self) -> float:
        return float(self.data.time)

    @property
    def object_pose(self) -> Array:
        return self._object[FROM_MUJOCO]

    @property
    def tool_pose(self) -> Array:
        return np.concatenate([self.data.xpos[self._tool], self.data.xquat[self._tool]])[FROM_MUJOCO]

    @property
    def in_contact(self) -> bool:
        """Whether the robot touches anything, or itself. Fingers that are closing may touch the object."""
        return bool(self.data.ncon and (self._is_robot[self.data.contact.geom].any(axis=1) & ~self._grips()).any())

    @property
    def object_is_touched(self) -> bool:
        """By fingers that are closing."""
        return bool(self.data.ncon and self._grips().any())

    @property
    def object_is_moving(self) -> bool:
        """In the unseen hand."""
        return self._carried is not self._carried_to

    @property
    def object_is_held(self) -> bool:
        """By the robot's contacts, and nothing else."""
        pairs = self.data.contact.geom[self._is_object[self.data.contact.geom].any(axis=1)]
        return bool(len(pairs) and self._is_robot[pairs].any(axis=1).all() and not self.data.eq_active.any())

    def _grips(self) -> Array:
        pairs, closing = self.data.contact.geom, self._commands[self._driven :].max() > CLOSING
        return self._is_finger[pairs].any(axis=1) & self._is_object[pairs].any(axis=1) & closing

    def command(self, velocities: Array) -> None:
        """Of base and arm, as the IK gives them."""
        self.command_base(*along_base(velocities, self.q[2]))
        self.command_arm(velocities[3:])

    def command_base(self, forward: float, left: float, turn: float) -> None:
        self._commands[:3] = forward, left, turn

    def command_arm(self, velocities: Array) -> None:
        self._commands[3 : self._driven] = velocities

    def command_fingers(self, positions: Array | float) -> None:
        self._commands[self._driven :] = positions

    def carry_object_to(self, pose: Array) -> None:
        if not self.data.eq_active.any():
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
        self.data.xfrc_applied[self.model.body("palm").id] = wrench

    def step(self) -> None:
        base = along_base(self._commands, -self.q[2])
        _ramp(self._setpoints, base, self._commands, self._driven, self._limits)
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
def _ramp(setpoints: Array, base: tuple[float, float, float], commands: Array, driven: int, limits: Array) -> None:
    """Velocity setpoints change no faster than the acceleration limit; finger positions, than the speed limit."""
    for joint in range(len(setpoints)):
        command, rate = base[joint] if joint < 3 else commands[joint], limits[0, joint]
        if joint < driven:
            command, rate = min(max(command, -rate), rate), limits[1, joint]
        setpoints[joint] += min(max(command - setpoints[joint], -rate * TIMESTEP), rate * TIMESTEP)


@compiled
def _carried_on(pose: Array, goal: Array) -> tuple[Array, bool]:
    whole = displacement(pose, goal)
    part = np.empty(6)
    store(part, 0, capped(vector_at(whole, 0), CARRY_SPEED * TIMESTEP))
    store(part, 3, capped(vector_at(whole, 3), CARRY_TURN_RATE * TIMESTEP))
    return advanced(pose, part, 1.0), bool((part == whole).all())
