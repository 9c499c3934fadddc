"""MuJoCo's model: the URDF, with the drives, floor, object and props that a URDF cannot hold."""

from typing import Any

import mujoco
import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.solids import BOX, CYLINDER, SPHERE, Shape
from asvm_ros.robot.description import ROTOR_INERTIA, Robot
from asvm_ros.robot.urdf import attribute, parse
from asvm_ros.sim import props
from asvm_ros.sim.setting import Fixture, Setting
from asvm_ros.sim.things import Thing

TIMESTEP = 0.001  # s
DRIVE_BANDWIDTH = 500.0  # 1/s on the rotor alone; the links' inertia makes it slower
BASE_DRIVE_GAIN = 20_000.0  # N·s/m and N·m·s
FINGER_STIFFNESS, FINGER_DAMPING, FINGER_INERTIA = 4000.0, 60.0, 0.2  # N/m, N·s/m, kg
FIXTURE_CONTACT_TIME = 0.006  # s
OFFSTAGE = [0.0, 0.0, -10.0]
GEOMS = {BOX: mujoco.mjtGeom.mjGEOM_BOX, SPHERE: mujoco.mjtGeom.mjGEOM_SPHERE, CYLINDER: mujoco.mjtGeom.mjGEOM_CYLINDER}


def build_model(robot: Robot, setting: Setting) -> mujoco.MjModel:
    """Each actuator's user data is its speed limit and its acceleration limit."""
    spec = mujoco.MjSpec.from_file(str(robot.urdf))
    spec.compiler.fusestatic = False
    spec.option.timestep, spec.option.integrator = TIMESTEP, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10.0  # or a held object would creep
    for body in spec.bodies[1:]:
        body.gravcomp = 1.0
    _add_drives(spec, robot)
    spec.add_exclude(bodyname1="arm_link_5", bodyname2="arm_link_7")  # their shapes overlap at the wrist
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for body, fixtures in ((spec.worldbody, setting.fixtures), (spec.body(robot.tool_frame), setting.club)):
        for fixture in fixtures:
            _add_fixture(body, fixture)
    if setting.thing:
        _add_thing(spec, setting.thing)
    for name, shape in props.SHAPES.items() if setting.table else ():
        _add_geom(spec.worldbody.add_body(name=name, mocap=True, pos=OFFSTAGE), shape)
    return spec.compile()


def _add_geom(body: Any, shape: Shape, **options: Any) -> None:
    body.add_geom(type=GEOMS[shape.kind], size=_half_size(shape), **options)


def _half_size(shape: Shape) -> Array:
    return shape.size[[0, 2, 1] if shape.kind == CYLINDER else [0, 1, 2]] / 2


def _add_fixture(body: Any, fixture: Fixture) -> None:
    pose, surface = fixture.shape.pose, [fixture.friction, fixture.rolling, fixture.rolling]
    _add_geom(
        body, fixture.shape, pos=pose[:3], quat=np.roll(pose[3:], 1), density=0.0, priority=1, friction=surface,
        condim=6 if fixture.rolling else 3, solref=[FIXTURE_CONTACT_TIME / fixture.damping, fixture.damping],
    )  # fmt: skip


def _add_drives(spec: mujoco.MjSpec, robot: Robot) -> None:
    spec.nuser_actuator = 2
    described = {joint.get("name"): joint for joint in parse(robot.urdf).findall("joint")}
    accelerations = dict(zip(robot.joints, robot.accelerations, strict=True))
    for name in robot.joints + robot.finger_joints:
        speed, effort = (float(attribute(described[name], "limit", key)) for key in ("velocity", "effort"))
        joint = spec.joint(name)
        joint.actgravcomp = True  # holding the arm up counts against the torque limit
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


def _add_thing(spec: mujoco.MjSpec, thing: Thing) -> None:
    """A free body, tied softly to a carrier that goes where it is told."""
    body = mujoco.MjSpec.from_file(str(thing.urdf)).body(thing.name)
    for geom, shape in zip([geom for geom in body.geoms if geom.contype], thing.shapes, strict=True):
        geom.pos, geom.size = shape.pose[:3], _half_size(shape)  # it may be of another size than its file says
    held = spec.worldbody.add_frame().attach_body(body, "object/", "")
    held.add_freejoint()
    held.gravcomp = 1.0
    spec.worldbody.add_body(name="carrier", mocap=True)
    weld = spec.add_equality(
        type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, name1="carrier", name2=held.name
    )
    weld.data[:3] = 0.0  # the anchor, which by default is a metre to the side
