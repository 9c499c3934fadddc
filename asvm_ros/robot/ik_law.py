"""Damped least squares over base and arm, compiled: min |Jq̇ − v|² + λ²|q̇ − q̇₀|²_W, within all limits.

With no limit active and q̇₀ = 0, that is q̇ = W⁻¹Jᵀ(JW⁻¹Jᵀ + λ²I)⁻¹v. q̇₀ leads to a comfortable posture. With the
takes' variance, the first norm is weighted so that λ²I becomes λ²I + c·var(ẋ).
"""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import borrowing, compiled
from asvm_ros.motion.poses import to_world
from asvm_ros.motion.vectors import ZERO, Vector, column, dot, norm, plus, scaled, store, vector_at
from asvm_ros.robot.clearance import (
    APPROACH_GAIN,
    ARM_BRAKING,
    FASTEST_DODGE,
    MAX_RETREAT,
    add_dampers,
    approach_limit,
    point_velocity,
)
from asvm_ros.robot.least_squares import factor, inner, project, room_to_project, solve

DAMPING = 0.015  # λ, m
# Near full stretch the least singular value σ is about LEVER/strain. While σ² + λ² stays above SETTLING times the
# speed, the elbow straightens like a first-order lag, not at full speed and past its end. Slowing down keeps the
# direction, so that comes first, down to SLOWEST; then λ grows.
LEVER, SETTLING, SLOWEST = 0.45, 0.06, 0.15  # m, m·s, m/s
TURN_LENGTH = 0.25  # m: an error of 1 rad/s counts as this many m/s
MAX_GOAL = 1.5  # m/s
# The base is parked while the arm's strain is under the first of these. Strain is 1 if each joint moves the tool the
# way that it is to go, and grows as they work against each other, as near full stretch, or fall short.
EASY_STRAIN, FULL_STRAIN, SHORTFALL_STRAIN = 3.3, 5.5, 15.0
PARKED_WEIGHT, DRIVING_WEIGHT, PARKED_SPEED = 4e5, 4.0, 1e-3
UNDER_WAY, PASSING_SPEED = 0.15, 0.3  # m/s; the latter close beside an obstacle
# Posture costs joint motion in proportion to the tool's, so a tool at rest leaves the arm at rest.
HOME_GAIN, LIMIT_PULL = 2.0, 12.0  # rad per m, at 1 rad from home and at a limit
CENTRED_SHARE = 0.15  # of the pull, for a joint whose home is the middle of its range: the base need not drive for that
IDLE_SPEED, BUSY_SPEED = 0.01, 0.4  # m/s
LIMIT_GAIN, LIMIT_RETREAT = 8.0, 0.1  # 1/s, rad/s
WALL_WEIGHT = 50.0  # of the workspace against an obstacle, which must not push the tool out of it
# Rows of the table of joints.
LOWER, UPPER, SPEED, ACCELERATION, HOME = range(5)
# Entries of the setup: how many joints the base has, the tool's place on the last joint, the workspace's corners,
# and how much faster than asked the tool may go.
BASE, TOOL, LOW_CORNER, HIGH_CORNER, EXCESS = 0, 1, 4, 7, 10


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
    weights: Array,
    interval: float,
    rows: Array,
    velocities: Array,
) -> None:
    """Updates the velocities. `weights` is (3, 3), or empty for none; `rows` is room for the inequalities."""
    size, base = len(q), int(setup[BASE])
    tool = to_world(poses[-1], vector_at(setup, TOOL))
    _limit_rows(joints, q, rows)
    count = _add_workspace(setup, twists, tool, rows, 2 * size)
    rows = rows[: add_dampers(parts, spheres, own, solids, base, twists, poses, rows, count)]
    _slow_base_near_obstacles(base, rows)

    jacobian, goal = _task(twists, tool, twist)
    speed, hessian, wanted = sqrt(inner(goal, goal)), np.empty((size, size)), np.empty(size)
    weight, room = PARKED_WEIGHT, room_to_project(size)
    strain = arm_strain = _strain(jacobian, goal, base, weight, rows, room, hessian, wanted)
    if base:
        need = (strain - EASY_STRAIN) / (FULL_STRAIN - EASY_STRAIN)
        # A base that is under way drives on, so that the arm does not arrive at full stretch.
        need = min(max(need, sqrt(inner(velocities[:base], velocities[:base])) / UNDER_WAY - 0.1), 1.0)
        if need > 0.0:
            weight = 1.0 / (1.0 / PARKED_WEIGHT + need * need / DRIVING_WEIGHT)
            strain = _strain(jacobian, goal, base, weight, rows, room, hessian, wanted)
    slowing = min(max(_safe_speed(strain), SLOWEST) / max(speed, 1e-9), 1.0)
    for axis in range(6):
        goal[axis] *= slowing
    speed *= slowing
    damping = _damping(speed, strain)
    if len(weights):
        for row in jacobian:
            _weigh(weights, row)
        _weigh(weights, goal)
    _damped(jacobian, goal, base, damping, weight, hessian, wanted)
    _add_posture(joints, q, speed, base, damping, weight, hessian, wanted)
    _slow_alike(joints, wanted)
    project(hessian, wanted, rows, room)
    if setup[EXCESS] < FASTEST_DODGE:
        _slow_dodge(twists, tool, norm(vector_at(twist, 0)) + setup[EXCESS], wanted, rows[count:])
    if arm_strain > strain and speed > _safe_speed(arm_strain):  # a strained arm must not make up for a lagging base
        _damped(jacobian, goal, base, _damping(speed, arm_strain), weight, hessian, np.empty(size))
    parked = weight == PARKED_WEIGHT and inner(wanted[:base], wanted[:base]) < PARKED_SPEED**2
    _within_reach_of_drives(joints, base if parked else 0, interval, hessian, wanted, rows, room, velocities)
    for joint in range(size):
        velocities[joint] = wanted[joint]


@borrowing
def _limit_rows(joints: Array, q: Array, rows: Array) -> None:
    size = len(q)
    rows[: 2 * size] = 0.0
    for joint in range(size):
        braking = 0.5 * joints[ACCELERATION, joint]
        rows[joint, joint], rows[size + joint, joint] = 1.0, -1.0
        rows[joint, size] = approach_limit(joints[UPPER, joint] - q[joint], LIMIT_GAIN, braking, LIMIT_RETREAT)
        rows[size + joint, size] = approach_limit(q[joint] - joints[LOWER, joint], LIMIT_GAIN, braking, LIMIT_RETREAT)


@borrowing
def _slow_base_near_obstacles(base: int, rows: Array) -> None:
    """A damper limits only the approach. Passing a corner at speed, that can grow faster than the base can brake."""
    size = rows.shape[1] - 1
    for row in rows[2 * size :]:
        if not inner(row[base:size], row[base:size]):
            for joint in range(base):
                for bound in (joint, size + joint):
                    rows[bound, size] = min(rows[bound, size], PASSING_SPEED + max(row[size], 0.0))


@borrowing
def _add_workspace(setup: Array, twists: Array, tool: Vector, rows: Array, count: int) -> int:
    size = twists.shape[1]
    for face in range(6):
        axis, sign = face % 3, 1.0 if face >= 3 else -1.0
        gap = sign * (setup[LOW_CORNER + face] - tool[axis])
        if gap < 1.0:
            for joint in range(size):
                rows[count, joint] = WALL_WEIGHT * sign * point_velocity(twists, joint, tool)[axis]
            rows[count, size] = WALL_WEIGHT * approach_limit(gap, APPROACH_GAIN, ARM_BRAKING, MAX_RETREAT)
            count += 1
    return count


@borrowing
def _slow_dodge(twists: Array, tool: Vector, fastest: float, wanted: Array, dampers: Array) -> None:
    """Sliding round an obstacle multiplies the speed of a retreat. Slow all joints alike, and ask no more of them."""
    size, velocity = len(wanted), ZERO
    for joint in range(size):
        velocity = plus(velocity, wanted[joint], point_velocity(twists, joint, tool))
    if norm(velocity) > fastest:
        for joint in range(size):
            wanted[joint] *= fastest / norm(velocity)
        for row in dampers:
            row[size] = max(row[size], inner(wanted, row))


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


@borrowing
def _weigh(weights: Array, twist: Array) -> None:
    v = vector_at(twist, 0)
    for axis in range(3):
        twist[axis] = dot(vector_at(weights[axis], 0), v)


@borrowing
def _damped(
    jacobian: Array, goal: Array, base: int, damping: float, base_weight: float, hessian: Array, out: Array
) -> None:
    """Factor the Hessian, and solve with no limits."""
    for joint in range(len(out)):
        for other in range(joint + 1):
            hessian[joint, other] = inner(jacobian[joint], jacobian[other])
        hessian[joint, joint] += DAMPING**2 * base_weight if joint < base else damping
        out[joint] = inner(jacobian[joint], goal)
    factor(hessian, 0, len(out))
    solve(hessian, len(out), out)


@borrowing
def _strain(
    jacobian: Array, goal: Array, base: int, base_weight: float, rows: Array, room: Array, hessian: Array, out: Array
) -> float:
    """Of the least damped solution within the inequalities."""
    _damped(jacobian, goal, base, DAMPING**2, base_weight, hessian, out)
    project(hessian, out, rows, room)
    strain = 0.0
    for axis in range(6):
        strain += (SHORTFALL_STRAIN * (inner(jacobian[:, axis], out) - goal[axis])) ** 2
    for joint in range(len(out)):
        strain += (out[joint] * norm(vector_at(jacobian[joint], 0))) ** 2
    return sqrt(strain / max(inner(goal, goal), 1e-18))


@compiled
def _safe_speed(strain: float) -> float:
    return (LEVER / max(strain, 1.0)) ** 2 / SETTLING


@compiled
def _damping(speed: float, strain: float) -> float:
    return DAMPING**2 + SETTLING * max(speed - _safe_speed(strain), 0.0)


@borrowing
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
        if abs(joints[HOME, joint] - joints[LOWER, joint] - half_range) < 0.1:
            homeward *= CENTRED_SHARE
        pull[joint] = activity * (HOME_GAIN * homeward - LIMIT_PULL * outward**3)
    for _ in range(2):  # damping makes one projection into the null space leak into the tool's motion
        for joint in range(size):
            pull[joint] *= DAMPING**2 * base_weight if joint < base else damping
        solve(hessian, size, pull)
    for joint in range(size):
        out[joint] += pull[joint]


@borrowing
def _within_reach_of_drives(
    joints: Array,
    parked: int,
    interval: float,
    hessian: Array,
    wanted: Array,
    rows: Array,
    room: Array,
    previous: Array,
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
    project(hessian, wanted, rows, room)
    for joint in range(size):
        wanted[joint] = min(max(wanted[joint], -rows[size + joint, size]), rows[joint, size])
