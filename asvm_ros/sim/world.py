"""MuJoCo dynamics of the robot, with velocity drives, and of the pitcher, which an unseen hand holds out."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import advanced, displacement
from asvm_ros.motion.vectors import capped, store, vector_at
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import along_base
from asvm_ros.sim import pitcher

TIMESTEP = 0.001  # s
ROTOR_INERTIA = 0.01  # kg·m² per N·m of a joint's torque limit
DRIVE_BANDWIDTH = 500.0  # 1/s on the rotor alone; the links' inertia makes it slower
BASE_DRIVE_GAIN = 20_000.0  # N·s/m and N·m·s
FINGER_STIFFNESS, FINGER_DAMPING, FINGER_INERTIA = 4000.0, 60.0, 0.2  # N/m, N·s/m, kg
CARRY_SPEED, CARRY_TURN_RATE = 1.5, 6.0  # m/s, rad/s
TO_MUJOCO, FROM_MUJOCO = [0, 1, 2, 6, 3, 4, 5], np.array([0, 1, 2, 4, 5, 6, 3])  # MuJoCo puts w first


class World:
    """Each drive holds its last command, as a real one does, and keeps to its speed and acceleration limits."""

    def __init__(self, robot: Robot, with_pitcher: bool) -> None:
        self.robot, self.with_pitcher = robot, with_pitcher
        self.model = _build(robot, with_pitcher)
        self.data = mujoco.MjData(self.model)
        self._driven, count = len(robot.joints), len(robot.joints) + len(robot.finger_joints)
        # Views into MuJoCo's state: base, arm, fingers.
        self.positions, self.velocities = self.data.qpos[:count], self.data.qvel[:count]
        self.q = self.positions[: self._driven]
        self._object, self._setpoints = self.data.qpos[count:], self.data.ctrl
        self._commands = np.zeros(count)  # the base's in its own frame
        self._limits = self.model.actuator_user[:, :2].T.copy()
        self._tool = self.model.body(robot.tool_frame).id
        self.reset()
        self.step()  # compiles now, not in the loop
        self.reset()

    def reset(self, q: Array | None = None, object_pose: Array = pitcher.START) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.q[:] = [0.0] * len(self.robot.base_joints) + list(self.robot.home) if q is None else q
        self._commands[:] = 0.0
        self._carried = self._carried_to = object_pose
        if self.with_pitcher:
            self._object[:] = object_pose[TO_MUJOCO]
            self._carry()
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
        return bool(self.data.ncon)

    def command_base(self, forward: float, left: float, turn: float) -> None:
        self._commands[:3] = forward, left, turn

    def command_arm(self, velocities: Array) -> None:
        self._commands[3 : self._driven] = velocities

    def command_fingers(self, positions: Array) -> None:
        self._commands[self._driven :] = positions

    def carry_object_to(self, pose: Array) -> None:
        self._carried_to = pose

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
        pose = self._carried[TO_MUJOCO]
        self.data.mocap_pos[0], self.data.mocap_quat[0] = pose[:3], pose[3:]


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


def _build(robot: Robot, with_pitcher: bool) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_file(str(robot.urdf))
    spec.compiler.fusestatic = False
    spec.option.timestep, spec.option.integrator = TIMESTEP, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.nuser_actuator = 2
    for body in spec.bodies[1:]:
        body.gravcomp = 1.0
    # MuJoCo does not read a URDF's speed limits.
    limits = {joint.get("name"): joint.find("limit") for joint in ElementTree.parse(robot.urdf).iter("joint")}
    accelerations = dict(zip(robot.joints, robot.accelerations, strict=True))
    for name in robot.joints + robot.finger_joints:
        speed, effort = float(limits[name].get("velocity")), float(limits[name].get("effort"))
        joint = spec.joint(name)
        joint.actgravcomp = True
        drive = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        drive.userdata = [speed, accelerations.get(name, 0.0)]
        if name in robot.finger_joints:
            joint.armature = FINGER_INERTIA
            drive.set_to_position(kp=FINGER_STIFFNESS, kv=FINGER_DAMPING)
        elif name in robot.arm_joints:
            joint.armature = ROTOR_INERTIA * effort
            drive.set_to_velocity(kv=DRIVE_BANDWIDTH * ROTOR_INERTIA * effort)
        else:
            drive.set_to_velocity(kv=BASE_DRIVE_GAIN)
    # The shapes of links that meet at the wrist overlap by design.
    spec.add_exclude(bodyname1="arm_link_5", bodyname2="arm_link_7")
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    if with_pitcher:
        _add_pitcher(spec)
    return spec.compile()


def _add_pitcher(spec: mujoco.MjSpec) -> None:
    """A free body, tied softly to a carrier that goes where it is told."""
    body = mujoco.MjSpec.from_file(str(pitcher.URDF)).body("pitcher")
    held = spec.worldbody.add_frame().attach_body(body, "object/", "")
    held.add_freejoint()
    held.gravcomp = 1.0
    spec.worldbody.add_body(name="carrier", mocap=True)
    spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, name1="carrier", name2=held.name)
