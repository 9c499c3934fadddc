"""Damped least squares over base and arm: min |Jq̇ − v|² + λ²|q̇ − q̇₀|²_W, within all limits.

With no limit active and q̇₀ = 0, that is q̇ = W⁻¹Jᵀ(JW⁻¹Jᵀ + λ²I)⁻¹v. q̇₀ leads to a comfortable posture.
"""

from math import cos, sin

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import to_world
from asvm_ros.motion.vectors import Vector, column, norm, scaled, store, vector_at
from asvm_ros.robot import clearance
from asvm_ros.robot.clearance import add_dampers, approach_limit, point_velocity
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.least_squares import factor, inner, project, solve

DAMPING = 0.03  # λ, m
TURN_LENGTH = 0.25  # m: an error of 1 rad/s counts as this many m/s
BASE_WEIGHT = 10.0
POSTURE_GAIN = 4.0  # rad/s, per rad from home and per m/s asked of the tool: a tool at rest leaves the arm at rest
LIMIT_MARGIN, LIMIT_GAIN, LIMIT_RETREAT = 0.01, 8.0, 0.1  # rad, 1/s, rad/s
JOINT_GIVE, DAMPER_GIVE = 1e-7, 1e-3
# Rows of the table of joints.
LOWER, UPPER, SPEED, ACCELERATION, WEIGHT, HOME, PULL = range(7)


class InverseKinematics:
    def __init__(self, kinematics: Kinematics) -> None:
        robot, base = kinematics.robot, len(kinematics.robot.base_joints)
        arm = len(robot.arm_joints)
        self._kinematics = kinematics
        self._joints = np.array(
            [
                kinematics.lower + LIMIT_MARGIN,
                kinematics.upper - LIMIT_MARGIN,
                kinematics.speed_limits,
                robot.accelerations,
                [BASE_WEIGHT] * base + [1.0] * arm,
                [0.0] * base + list(robot.home),
                [0.0] * base + [POSTURE_GAIN] * arm,
            ]
        )
        self._posed_joints, self._spheres, self._solids = clearance.tables(kinematics)
        self._tool = kinematics.offset(robot.tool_frame)
        self.velocities = np.zeros(base + arm)
        self.step(self._joints[HOME], np.zeros(6), 1e-3)  # compiles now, not in the loop
        self.reset()

    def reset(self) -> None:
        """The robot is at rest."""
        self.velocities = np.zeros_like(self.velocities)

    def step(self, q: Array, twist: Array, interval: float) -> Array:
        """Joint velocities for a twist of the tool along the world's axes, `interval` s after the last ones."""
        twists, poses = self._kinematics.motion(q, self._posed_joints)
        self.velocities = _step(
            self._joints, self._spheres, self._solids, self._tool, twists, poses, q, twist, self.velocities, interval
        )
        return self.velocities

    def brake(self, interval: float) -> Array:
        """Slow every joint as fast as it may. This needs no joint positions, which may be stale."""
        change = self._joints[ACCELERATION] * interval
        self.velocities = self.velocities - np.clip(self.velocities, -change, change)
        return self.velocities

    def at_limit(self, q: Array) -> list[str]:
        near = (q < self._joints[LOWER] + LIMIT_MARGIN) | (q > self._joints[UPPER] - LIMIT_MARGIN)
        return [name for name, flag in zip(self._kinematics.robot.joints, near, strict=True) if flag]


def along_base(velocities: Array, yaw: float) -> tuple[float, float, float]:
    """The base joints' velocities as forward, left and turn. With −yaw, the reverse."""
    x, y, turn = velocities[:3].tolist()
    return cos(yaw) * x + sin(yaw) * y, cos(yaw) * y - sin(yaw) * x, turn


@compiled
def _step(
    joints: Array,
    spheres: Array,
    solids: Array,
    tool: Array,
    twists: Array,
    poses: Array,
    q: Array,
    twist: Array,
    previous: Array,
    interval: float,
) -> Array:
    size = len(q)
    hessian, free = _unconstrained(joints, twists, to_world(poses[-1], vector_at(tool, 0)), q, twist)
    rows = np.empty((2 * size + len(spheres) * len(solids), size))
    most, give = np.empty(len(rows)), np.full(len(rows), DAMPER_GIVE)
    rows[: 2 * size], give[: 2 * size] = 0.0, JOINT_GIVE
    for joint in range(size):
        rows[joint, joint], rows[size + joint, joint] = 1.0, -1.0
        braking = 0.5 * joints[ACCELERATION, joint]
        most[joint] = approach_limit(joints[UPPER, joint] - q[joint], LIMIT_GAIN, braking, LIMIT_RETREAT)
        most[size + joint] = approach_limit(q[joint] - joints[LOWER, joint], LIMIT_GAIN, braking, LIMIT_RETREAT)
    count = add_dampers(spheres, solids, twists, poses, rows, most, 2 * size)
    wanted = project(hessian, free, rows[:count], most, give)

    # Slowing all joints alike keeps the tool's direction.
    excess = 1.0
    for joint in range(size):
        excess = max(excess, abs(wanted[joint]) / joints[SPEED, joint])
    # What one joint cannot do in this interval, the others make up for where they can.
    for joint in range(size):
        wanted[joint] /= excess
        change, speed = joints[ACCELERATION, joint] * interval, joints[SPEED, joint]
        slowest, fastest = max(previous[joint] - change, -speed), min(previous[joint] + change, speed)
        most[joint] = min(max(most[joint], slowest), fastest)
        most[size + joint] = -min(max(-most[size + joint], slowest), fastest)
    velocities = project(hessian, wanted, rows[:count], most, give)
    for joint in range(size):
        velocities[joint] = min(max(velocities[joint], -most[size + joint]), most[joint])
    return velocities


@compiled
def _unconstrained(joints: Array, twists: Array, tool: Vector, q: Array, twist: Array) -> tuple[Array, Array]:
    """The factored Hessian, and the damped least-squares solution."""
    size = len(q)
    jacobian, goal = np.empty((size, 6)), twist.copy()
    store(goal, 3, scaled(TURN_LENGTH, vector_at(twist, 3)))
    activity = min(norm(vector_at(goal, 0)) + norm(vector_at(goal, 3)), 0.4)
    hessian, free = np.empty((size, size)), np.empty(size)
    for joint in range(size):
        store(jacobian[joint], 0, point_velocity(twists, joint, tool))
        store(jacobian[joint], 3, scaled(TURN_LENGTH, column(twists, 3, joint)))
        for other in range(joint + 1):
            hessian[joint, other] = inner(jacobian[joint], jacobian[other])
        stiffness = DAMPING**2 * joints[WEIGHT, joint]
        homeward = activity * joints[PULL, joint] * (joints[HOME, joint] - q[joint])
        hessian[joint, joint] += stiffness
        free[joint] = inner(jacobian[joint], goal) + stiffness * homeward
    factor(hessian, size)
    solve(hessian, size, free)
    return hessian, free
