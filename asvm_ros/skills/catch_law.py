"""The compiled part of catching: when and by which grasp to meet a flying object, and how to get there in time."""

from math import atan2, copysign, inf, sqrt

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.field import HEIGHT, survey
from asvm_ros.motion.poses import advanced, displacement, inverse, quaternion_at, rotated, to_world
from asvm_ros.motion.vectors import Vector, cross, direction, dot, minus, norm, plus, scaled, store, vector_at
from asvm_ros.robot.clearance import point_velocity
from asvm_ros.robot.least_squares import factor, inner, solve
from asvm_ros.skills.flight import FORECAST_VELOCITY

# Columns of the table of grasps: the point between the fingers in the object's frame, and whether it is allowed.
POINT, ALLOWED = 0, 3
# Entries of the body: the object's centre of mass and long axis, and how far from the tool the fingers are to meet it.
CENTRE, LONG_AXIS, GRIP = 0, 3, 6
# Rows of the table of the arm's joints.
LOWER, UPPER, SPEED, ACCELERATION, POSITION, VELOCITY = range(6)

AHEAD = 0.35  # m along the object's path: the grasp whose region holds this point faces the hand
FARTHEST = 0.8  # m from the tool
SLACKS = 0.05, 0.2, 0.4  # rad by which the hand may be tilted, and rolled, off its best
SLACK_PRICE = 0.6  # per rad
DAMPING, TURN_DAMPING = 1e-3, 1e-2  # (m/s)², (rad/s)²
GAIN, BRAKING_SHARE, SETTLING = 30.0, 0.7, 0.03  # 1/s; of the acceleration limit; s
LIMIT_MARGIN = 0.15  # rad
# What a meeting costs.
SPARE, HASTE_PRICE = 0.15, 3.0  # s to spare that are enough; per s less
TIME_PRICE, LIMIT_PRICE, LEVER_PRICE = 0.5, 2.0, 4.0  # per s; per rad past a limit; per m beside the centre of mass
AVERTED_PRICE, CHANGE_PRICE = 0.05, 0.03  # of a grasp that does not face the hand; of another grasp than before


@compiled
def _turned(pose: Array, start: Vector, goal: Vector, allowance: float) -> Array:
    """The pose, turned the short way that takes one direction to within an allowance of another."""
    twist, axis = np.zeros(6), cross(start, goal)
    store(twist, 3, scaled(max(atan2(norm(axis), dot(start, goal)) - allowance, 0.0), direction(axis)))
    return advanced(pose, twist, 1.0)


@compiled
def _meeting_pose(tool: Array, row: Array, point: Vector, body: Array, slack: float) -> Array:
    """The palm faces the oncoming object, and the fingers lie either side of its long axis."""
    oncoming = direction(scaled(-1.0, vector_at(row, FORECAST_VELOCITY)))
    pose = _turned(tool, rotated(quaternion_at(tool, 3), (0.0, 0.0, 1.0)), oncoming, slack)
    z, y = rotated(quaternion_at(pose, 3), (0.0, 0.0, 1.0)), rotated(quaternion_at(pose, 3), (0.0, 1.0, 0.0))
    across = cross(rotated(quaternion_at(row, 3), vector_at(body, LONG_AXIS)), z)
    pose = _turned(pose, y, scaled(1.0 if dot(across, y) > 0.0 else -1.0, across), slack / max(norm(across), 1e-3))
    store(pose, 0, plus(to_world(row, point), -body[GRIP], z))
    return pose


@compiled
def linearise(twists: Array, tool: Array, joints: Array) -> tuple[Array, Array]:
    """The arm's Jacobian by joints, and its damped inverse, in which a faster joint takes a greater share."""
    size, base = joints.shape[1], twists.shape[1] - joints.shape[1]
    jacobian, gram = np.empty((size, 6)), np.zeros((6, 6))
    for joint in range(size):
        store(jacobian[joint], 0, point_velocity(twists, base + joint, vector_at(tool, 0)))
        store(jacobian[joint], 3, (twists[3, base + joint], twists[4, base + joint], twists[5, base + joint]))
    for row in range(6):
        gram[row, row] = DAMPING if row < 3 else TURN_DAMPING
        for column in range(row + 1):
            for joint in range(size):
                gram[row, column] += joints[SPEED, joint] ** 2 * jacobian[joint, row] * jacobian[joint, column]
    factor(gram, 0, 6)
    rates = jacobian.copy()
    for joint in range(size):
        solve(gram, 6, rates[joint])
        for axis in range(6):
            rates[joint, axis] *= joints[SPEED, joint] ** 2
    return jacobian, rates


@compiled
def _effort(change: Array, rates: Array, joints: Array) -> tuple[float, float]:
    """For a change of the tool's pose: the time that the slowest joint needs, and how far they go past their limits."""
    longest = beyond = 0.0
    for joint in range(len(rates)):
        way = inner(rates[joint], change)
        v, top, a = joints[VELOCITY, joint] * copysign(1.0, way), joints[SPEED, joint], joints[ACCELERATION, joint]
        peak = min(sqrt(2 * a * abs(way) + v * v), top)  # it need not be at rest there
        longest = max(longest, (peak - v) / a + max(abs(way) - (peak * peak - v * v) / (2 * a), 0.0) / top)
        end = joints[POSITION, joint] + way
        beyond += max(end - joints[UPPER, joint] + LIMIT_MARGIN, joints[LOWER, joint] + LIMIT_MARGIN - end, 0.0)
    return longest, beyond


@compiled
def choose_meeting(
    constants: Array,
    terms: Array,
    grasps: Array,
    body: Array,
    joints: Array,
    rates: Array,
    tool: Array,
    forecast: Array,
    times_left: Array,
    current: int,
    goal: Array,
) -> tuple[int, int]:
    """The cheapest row of the forecast and grasp, or −1. Sets the goal to the tool's pose there."""
    best, least, surveyed = (-1, -1), inf, np.empty((len(grasps), HEIGHT + 1))
    for index, row in enumerate(forecast):
        heading = direction(vector_at(row, FORECAST_VELOCITY))
        if heading[2] > 0.0 or norm(minus(vector_at(row, 0), vector_at(tool, 0))) > FARTHEST:
            continue
        own_heading = rotated(inverse(quaternion_at(row, 3)), heading)
        facing = survey(constants, terms, scaled(AHEAD, own_heading), surveyed)
        for grasp in range(len(grasps)):
            if not grasps[grasp, ALLOWED]:
                continue
            point = vector_at(grasps[grasp], POINT)
            price = LEVER_PRICE * norm(cross(minus(point, vector_at(body, CENTRE)), own_heading))
            price += AVERTED_PRICE * (grasp != facing) + CHANGE_PRICE * (grasp != current)
            for slack in SLACKS:
                if price + SLACK_PRICE * slack >= least:
                    break
                pose = _meeting_pose(tool, row, point, body, slack)
                needed, beyond = _effort(displacement(tool, pose), rates, joints)
                cost = HASTE_PRICE * max(needed + SPARE - times_left[index], 0.0) + price + SLACK_PRICE * slack
                cost += TIME_PRICE * needed + LIMIT_PRICE * beyond
                if cost < least:
                    best, least = (index, grasp), cost
                    for entry in range(7):
                        goal[entry] = pose[entry]
    return best


@compiled
def hurry(jacobian: Array, rates: Array, joints: Array, change: Array, time_left: float, interval: float) -> Array:
    """The twist with which each joint does its part of a change as fast as it can stop. Updates their velocities."""
    twist = np.zeros(6)
    for joint in range(len(rates)):
        way, a = inner(rates[joint], change), joints[ACCELERATION, joint]
        speed = max(min(GAIN * abs(way), sqrt(2 * BRAKING_SHARE * a * abs(way))), abs(way) / max(time_left, SETTLING))
        wanted = copysign(min(speed, joints[SPEED, joint]), way)
        joints[VELOCITY, joint] += min(max(wanted - joints[VELOCITY, joint], -a * interval), a * interval)
        for axis in range(6):
            twist[axis] += wanted * jacobian[joint, axis]
    return twist
