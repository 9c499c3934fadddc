"""Keeping the robot off itself, the floor and obstacles, as inequalities on joint velocities (velocity dampers)."""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array, lengths
from asvm_ros.compiled import borrowing, compiled, inlined
from asvm_ros.motion.poses import IDENTITY, compose, to_world
from asvm_ros.motion.solids import BOX, OF_OBJECT, SOLID_COLUMNS, Shape, distance_to, solid_row, velocity_at
from asvm_ros.motion.vectors import Vector, column, cross, dot, plus, vector_at
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.shapes import covering_spheres

FLOOR = Shape(BOX, np.array([1e4, 1e4, 1.0]), IDENTITY - [0, 0, 0.5, 0, 0, 0, 0])
MARGIN, GRASPING_MARGIN = 0.015, 0.004  # m; the latter between the hand and the object
APPROACH_GAIN, ARM_BRAKING, MAX_RETREAT = 6.0, 1.5, 0.1  # 1/s, m/s², m/s
FASTEST_DODGE = 1.0  # m/s, times the robot's speed scale: a jump of a pose can look like any speed
IGNORED_SPEED = 1.1  # m/s: a damper that allows more is left out
NEAREST_BAND = 0.06  # m/s: so is a sphere that allows this much more than its part's nearest
COARSE_SPEED = 0.4  # m/s: while one sphere round a whole part allows this, it stands for the part
OWN_BODY_GAP = 3  # joints, at least, between a link and a part of the robot that it must miss
# Columns of the tables of spheres and of parts. A part is one shape: a sphere round all of it, the joint that
# carries it, which of the poses that is, its own spheres, how hard it can brake, and how fast it may dodge.
CENTRE, RADIUS, JOINT, SLOT, FIRST, END, BRAKING, DODGE, PART_COLUMNS = 0, 3, 4, 5, 6, 7, 8, 9, 10
# The robot's own solids have two more columns than others.
SOLID_JOINT, SOLID_SLOT = SOLID_COLUMNS, SOLID_COLUMNS + 1


def tables(kinematics: Kinematics, shapes: list[Shape], dodge: float) -> tuple[list[int], Array, Array, Array]:
    """The joints whose poses are needed, the last joint among them; parts; spheres; the robot's own solids."""
    robot = kinematics.robot
    first_arm_joint = len(robot.base_joints) + 1
    own = [shape for shape in shapes if shape.joint <= first_arm_joint] + (
        [FLOOR] if shapes and robot.base_joints else []
    )
    joints = sorted({shape.joint for shape in shapes + own} | {len(robot.joints)})
    parts, spheres = [], list[tuple[float, ...]]()
    for shape in (shape for shape in shapes if shape.joint):
        cover = covering_spheres(shape)
        radius = lengths(np.array(cover)[:, :3] - shape.pose[:3]).max() + cover[0][RADIUS]
        braking = ARM_BRAKING if shape.joint > first_arm_joint else 0.5 * robot.accelerations[0]
        span = len(spheres), len(spheres) + len(cover)
        parts.append((*shape.pose[:3], radius, shape.joint, joints.index(shape.joint), *span, braking, dodge))
        spheres += cover
    solids = [(*solid_row(shape), shape.joint, joints.index(shape.joint)) for shape in own]
    solid_table = np.reshape(solids, (-1, SOLID_SLOT + 1))
    return joints, np.reshape(parts, (-1, PART_COLUMNS)), np.reshape(spheres, (-1, 4)), solid_table


@inlined
def point_velocity(twists: Array, joint: int, point: Vector) -> Vector:
    """Of a point in the world, for a unit velocity of one joint."""
    return plus(column(twists, 0, joint), 1.0, cross(column(twists, 3, joint), point))


@compiled
def approach_limit(gap: float, gain: float, braking: float, retreat: float) -> float:
    """The fastest approach that can still stop within the gap. Past it, the way back."""
    return min(gain * gap, sqrt(2 * braking * gap)) if gap > 0.0 else max(gain * gap, -retreat)


@compiled
def add_dampers(
    parts: Array,
    spheres: Array,
    own: Array,
    solids: Array,
    base: int,
    twists: Array,
    poses: Array,
    rows: Array,
    count: int,
) -> int:
    """Append a row, with its bound last, for each sphere near a solid. Returns the new count."""
    for solid in own:
        placed = solid.copy()
        for entry, value in enumerate(compose(poses[int(solid[SOLID_SLOT])], solid)):
            placed[entry] = value
        for part in parts:
            if part[JOINT] > base + OWN_BODY_GAP:
                count = _add_part(part, spheres, placed, int(solid[SOLID_JOINT]), twists, poses, rows, count)
    for solid in solids:
        for part in parts:
            count = _add_part(part, spheres, solid, 0, twists, poses, rows, count)
    return count


@borrowing
def _add_part(
    part: Array, spheres: Array, solid: Array, first_joint: int, twists: Array, poses: Array, rows: Array, count: int
) -> int:
    size, pose = twists.shape[1], poses[int(part[SLOT])]
    margin = GRASPING_MARGIN if solid[OF_OBJECT] and part[JOINT] == size else MARGIN
    centre = to_world(pose, vector_at(part, CENTRE))
    allowed, normal = _allowed(part, centre, solid, margin, part)
    if allowed > IGNORED_SPEED:
        return count
    if allowed > COARSE_SPEED:
        _fill(rows[count], twists, first_joint, int(part[JOINT]), centre, normal, allowed)
        return count + 1
    least, first = IGNORED_SPEED, count
    for index in range(int(part[FIRST]), int(part[END])):
        centre = to_world(pose, vector_at(spheres[index], CENTRE))
        allowed, normal = _allowed(spheres[index], centre, solid, margin, part)
        if allowed < least - NEAREST_BAND:
            count = first
        if allowed < least + NEAREST_BAND:
            _fill(rows[count], twists, first_joint, int(part[JOINT]), centre, normal, allowed)
            least, count = min(least, allowed), count + 1
    return count


@inlined
def _fill(
    row: Array, twists: Array, first_joint: int, end_joint: int, point: Vector, normal: Vector, allowed: float
) -> None:
    for joint in range(len(row) - 1):
        row[joint] = -dot(normal, point_velocity(twists, joint, point)) if first_joint <= joint < end_joint else 0.0
    row[-1] = allowed


@inlined
def _allowed(sphere: Array, centre: Vector, solid: Array, margin: float, part: Array) -> tuple[float, Vector]:
    """How fast the sphere may move against the solid's normal, and that normal."""
    distance, normal = distance_to(solid, centre)
    limit = approach_limit(distance - sphere[RADIUS] - margin, APPROACH_GAIN, part[BRAKING], MAX_RETREAT)
    return max(limit - dot(normal, velocity_at(solid, centre)), -part[DODGE]), normal
