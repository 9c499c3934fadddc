"""Damped least squares over base and arm, compiled: min |Jq̇ − v|² + λ²|q̇ − q̇₀|²_W, within all limits.

With no limit active and q̇₀ = 0, that is q̇ = W⁻¹Jᵀ(JW⁻¹Jᵀ + λ²I)⁻¹v. q̇₀ leads to a comfortable posture.
"""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import to_world
from asvm_ros.motion.vectors import Vector, column, norm, scaled, store, vector_at
from asvm_ros.robot.clearance import (
    APPROACH_GAIN,
    ARM_BRAKING,
    MAX_RETREAT,
    add_dampers,
    approach_limit,
    point_velocity,
)
from asvm_ros.robot.least_squares import factor, inner, project, solve

DAMPING = 0.015  # λ, m
# s·m: λ² grows with the part of the twist that cannot be met, or an arm at full stretch would shake (Levenberg-Marquardt).
SHORTFALL_DAMPING = 0.15
TURN_LENGTH = 0.25  # m: an error of 1 rad/s counts as this many m/s
MAX_GOAL = 1.5  # m/s
# The base is parked while the arm's strain is under the first of these. Strain is 1 if each joint moves the tool the
# way that it is to go, and grows as they work against each other, as near full stretch, or fall short.
EASY_STRAIN, FULL_STRAIN, SHORTFALL_STRAIN = 3.3, 5.5, 15.0
PARKED_WEIGHT, DRIVING_WEIGHT, PARKED_SPEED = 4e5, 4.0, 1e-3
UNDER_WAY = 0.15  # m/s
# Posture costs joint motion in proportion to the tool's, so a tool at rest leaves the arm at rest.
HOME_GAIN, LIMIT_PULL = 2.0, 12.0  # rad per m, at 1 rad from home and at a limit
IDLE_SPEED, BUSY_SPEED = 0.01, 0.4  # m/s
LIMIT_GAIN, LIMIT_RETREAT = 8.0, 0.1  # 1/s, rad/s
# Rows of the table of joints.
LOWER, UPPER, SPEED, ACCELERATION, HOME = range(5)
# Entries of the setup: how many joints the base has, the tool's place on the last joint, the workspace's corners.
BASE, TOOL, LOW_CORNER, HIGH_CORNER = 0, 1, 4, 7


@compiled
def joint_velocities(
    joints: Array,
    setup: Array,
    parts: Array,
    spheres: Array,
    own: Array,
    solids: Array,
    twists: Array,
    poses: Array,
    q: Array,
    twist: Array,
    interval: float,
    rows: Array,
    velocities: Array,
) -> None:
    """Updates the velocities. `rows` is room for the inequalities."""
    size, base = len(q), int(setup[BASE])
    tool = to_world(poses[-1], vector_at(setup, TOOL))
    _limit_rows(joints, q, rows)
    count = _add_workspace(setup, twists, tool, rows, 2 * size)
    rows = rows[: add_dampers(parts, spheres, own, solids, base, twists, poses, rows, count)]

    jacobian, goal = _task(twists, tool, twist)
    speed, hessian, wanted = sqrt(inner(goal, goal)), np.empty((size, size)), np.empty(size)
    damping, weight = DAMPING**2, PARKED_WEIGHT
    shortfall = _solve(jacobian, goal, base, damping, weight, rows, hessian, wanted)
    if base:
        need = (_strain(jacobian, wanted, shortfall) / max(speed, 1e-9) - EASY_STRAIN) / (FULL_STRAIN - EASY_STRAIN)
        # A base that is under way drives on, so that the arm does not arrive at full stretch.
        need = min(max(need, sqrt(inner(velocities[:base], velocities[:base])) / UNDER_WAY - 0.1), 1.0)
        if need > 0.0:
            weight = 1.0 / (1.0 / PARKED_WEIGHT + need * need / DRIVING_WEIGHT)
            shortfall = _solve(jacobian, goal, base, damping, weight, rows, hessian, wanted)
    damping += SHORTFALL_DAMPING * shortfall * shortfall / max(speed, 1e-9)
    _damped(jacobian, goal, base, damping, weight, hessian, wanted)
    _add_posture(joints, q, speed, base, damping, weight, hessian, wanted)
    _slow_alike(joints, wanted)
    project(hessian, wanted, rows)
    parked = weight == PARKED_WEIGHT and inner(wanted[:base], wanted[:base]) < PARKED_SPEED**2
    _within_reach_of_drives(joints, base if parked else 0, interval, hessian, wanted, rows, velocities)
    for joint in range(size):
        velocities[joint] = wanted[joint]


@compiled
def _limit_rows(joints: Array, q: Array, rows: Array) -> None:
    size = len(q)
    rows[: 2 * size] = 0.0
    for joint in range(size):
        braking = 0.5 * joints[ACCELERATION, joint]
        rows[joint, joint], rows[size + joint, joint] = 1.0, -1.0
        rows[joint, size] = approach_limit(joints[UPPER, joint] - q[joint], LIMIT_GAIN, braking, LIMIT_RETREAT)
        rows[size + joint, size] = approach_limit(q[joint] - joints[LOWER, joint], LIMIT_GAIN, braking, LIMIT_RETREAT)


@compiled
def _add_workspace(setup: Array, twists: Array, tool: Vector, rows: Array, count: int) -> int:
    size = twists.shape[1]
    for face in range(6):
        axis, sign = face % 3, 1.0 if face >= 3 else -1.0
        gap = sign * (setup[LOW_CORNER + face] - tool[axis])
        if gap < 1.0:
            for joint in range(size):
                rows[count, joint] = sign * point_velocity(twists, joint, tool)[axis]
            rows[count, size] = approach_limit(gap, APPROACH_GAIN, ARM_BRAKING, MAX_RETREAT)
            count += 1
    return count


@compiled
def _task(twists: Array, tool: Vector, twist: Array) -> tuple[Array, Array]:
    """Jᵀ and v, with turning weighted as a length."""
    jacobian, goal = np.empty((twists.shape[1], 6)), twist.copy()
    store(goal, 3, scaled(TURN_LENGTH, vector_at(twist, 3)))
    excess = max(sqrt(inner(goal, goal)) / MAX_GOAL, 1.0)
    for axis in range(6):
        goal[axis] /= excess
    for joint in range(len(jacobian)):
        store(jacobian[joint], 0, point_velocity(twists, joint, tool))
        store(jacobian[joint], 3, scaled(TURN_LENGTH, column(twists, 3, joint)))
    return jacobian, goal


@compiled
def _damped(
    jacobian: Array, goal: Array, base: int, damping: float, base_weight: float, hessian: Array, out: Array
) -> None:
    """Factor the Hessian, and solve with no limits."""
    for joint in range(len(out)):
        for other in range(joint + 1):
            hessian[joint, other] = inner(jacobian[joint], jacobian[other])
        hessian[joint, joint] += DAMPING**2 * base_weight if joint < base else damping
        out[joint] = inner(jacobian[joint], goal)
    factor(hessian, len(out))
    solve(hessian, len(out), out)


@compiled
def _solve(
    jacobian: Array, goal: Array, base: int, damping: float, base_weight: float, rows: Array, hessian: Array, out: Array
) -> float:
    """Solve within the inequalities, and return the part of the twist that is not met."""
    _damped(jacobian, goal, base, damping, base_weight, hessian, out)
    project(hessian, out, rows)
    shortfall = 0.0
    for axis in range(6):
        shortfall += (inner(jacobian[:, axis], out) - goal[axis]) ** 2
    return sqrt(shortfall)


@compiled
def _strain(jacobian: Array, velocities: Array, shortfall: float) -> float:
    strain = (SHORTFALL_STRAIN * shortfall) ** 2
    for joint in range(len(velocities)):
        strain += (velocities[joint] * norm(vector_at(jacobian[joint], 0))) ** 2
    return sqrt(strain)


@compiled
def _slow_alike(joints: Array, velocities: Array) -> None:
    """Within the speed limits, and in the same direction."""
    excess = 1.0
    for joint in range(len(velocities)):
        excess = max(excess, abs(velocities[joint]) / joints[SPEED, joint])
    for joint in range(len(velocities)):
        velocities[joint] /= excess


@compiled
def _add_posture(
    joints: Array, q: Array, speed: float, base: int, damping: float, base_weight: float, hessian: Array, out: Array
) -> None:
    size, activity = len(q), min(max(speed - IDLE_SPEED, 0.0), BUSY_SPEED)
    pull = np.zeros(size)
    for joint in range(base, size):
        half_range = (joints[UPPER, joint] - joints[LOWER, joint]) / 2
        outward = (q[joint] - joints[LOWER, joint]) / half_range - 1.0
        homeward = min(max(joints[HOME, joint] - q[joint], -2.0), 2.0) if half_range < 100.0 else 0.0
        pull[joint] = activity * (HOME_GAIN * homeward - LIMIT_PULL * outward**3)
    for _ in range(2):  # damping makes one projection into the null space leak into the tool's motion
        for joint in range(size):
            pull[joint] *= DAMPING**2 * base_weight if joint < base else damping
        solve(hessian, size, pull)
    for joint in range(size):
        out[joint] += pull[joint]


@compiled
def _within_reach_of_drives(
    joints: Array, parked: int, interval: float, hessian: Array, wanted: Array, rows: Array, previous: Array
) -> None:
    """What one joint cannot do in this interval, the others make up for where they can."""
    size = len(wanted)
    _slow_alike(joints, wanted)
    for joint in range(size):
        change, speed = joints[ACCELERATION, joint] * interval, joints[SPEED, joint]
        slowest, fastest = max(previous[joint] - change, -speed), min(previous[joint] + change, speed)
        if joint < parked:
            slowest = fastest = min(max(0.0, slowest), fastest)
        rows[joint, size] = min(max(rows[joint, size], slowest), fastest)
        rows[size + joint, size] = -min(max(-rows[size + joint, size], slowest), fastest)
    project(hessian, wanted, rows)
    for joint in range(size):
        wanted[joint] = min(max(wanted[joint], -rows[size + joint, size]), rows[joint, size])
