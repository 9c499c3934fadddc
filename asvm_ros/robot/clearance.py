"""Keeping the arm off the robot's own base and the floor, as inequalities on joint velocities (velocity dampers)."""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import IDENTITY, compose, quaternion_at, rotated, to_local, to_world
from asvm_ros.motion.vectors import Vector, column, cross, dot, plus, vector_at
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.shapes import BOX, Shape, covering_spheres, signed_distance

FLOOR = Shape(BOX, np.array([1e4, 1e4, 1.0]), IDENTITY - [0, 0, 0.5, 0, 0, 0, 0])
MARGIN, INFLUENCE = 0.02, 0.25  # m
APPROACH_GAIN, BRAKING, MAX_RETREAT = 6.0, 1.5, 0.1  # 1/s, m/s², m/s
# Columns of the tables of spheres and of solids. SLOT indexes the poses of the joints in use.
JOINT, SLOT, CENTRE, RADIUS = 0, 1, 2, 5
KIND, HALF, POSE = 2, 3, 6


def tables(kinematics: Kinematics) -> tuple[list[int], Array, Array]:
    """The joints whose poses are needed, the spheres that cover the outer arm, and the solids that they must miss."""
    first_arm_joint = len(kinematics.robot.base_joints) + 1
    solids = [FLOOR, *(shape for shape in kinematics.shapes if shape.joint <= first_arm_joint)]
    outer = [shape for shape in kinematics.shapes if shape.joint >= first_arm_joint + 3]
    joints = sorted({shape.joint for shape in solids + outer} | {kinematics.model.njoints - 1})
    spheres = [(shape.joint, joints.index(shape.joint), *sphere) for shape in outer for sphere in covering_spheres(shape)]
    rows = [(shape.joint, joints.index(shape.joint), shape.kind, *shape.size / 2, *shape.pose) for shape in solids]
    return joints, np.array(spheres, float).reshape(-1, 6), np.array(rows, float)


@compiled
def point_velocity(twists: Array, joint: int, point: Vector) -> Vector:
    """Of a point in the world, for a unit velocity of one joint."""
    return plus(column(twists, 0, joint), 1.0, cross(column(twists, 3, joint), point))


@compiled
def approach_limit(gap: float, gain: float, braking: float, retreat: float) -> float:
    """The fastest approach that can still stop within the gap. Past it, the way back."""
    return min(gain * gap, sqrt(2 * braking * gap)) if gap > 0.0 else max(gain * gap, -retreat)


@compiled
def add_dampers(spheres: Array, solids: Array, twists: Array, poses: Array, rows: Array, most: Array, count: int) -> int:
    """Append a row for each sphere that is near a solid, and return the new count."""
    for solid in solids:
        pose = compose(poses[int(solid[SLOT])], solid[POSE:])
        for sphere in spheres:
            centre = to_world(poses[int(sphere[SLOT])], vector_at(sphere, CENTRE))
            distance, normal = signed_distance(int(solid[KIND]), vector_at(solid, HALF), to_local(pose, centre))
            gap = distance - sphere[RADIUS] - MARGIN
            if gap > INFLUENCE:
                continue
            normal = rotated(quaternion_at(pose, 3), normal)
            for joint in range(rows.shape[1]):
                between = solid[JOINT] <= joint < sphere[JOINT]
                rows[count, joint] = -dot(normal, point_velocity(twists, joint, centre)) if between else 0.0
            most[count] = approach_limit(gap, APPROACH_GAIN, BRAKING, MAX_RETREAT)
            count += 1
    return count
