"""The compiled part of a control tick: which grasp, and what twist."""

from math import atan2, cos, inf, isnan, pi, sin, sqrt

from asvm_ros.arrays import Array
from asvm_ros.compiled import borrowing, compiled
from asvm_ros.motion.avoidance import around_obstacles, body_sphere, clearance, outside_sphere
from asvm_ros.motion.field import height, modulated
from asvm_ros.motion.poses import Quaternion, inverse, product, quaternion_at, rotated, to_local, to_world, turn_between
from asvm_ros.motion.vectors import ZERO, Vector, capped, cross, dot, minus, norm, plus, scaled, store, vector_at

# Columns of the table of grasps: the pose in the object's frame (a NaN quaternion if none was taught), the unit
# vector back along the takes, whether the user allows it, and how far from it the robot got stuck, if it did.
GRASP_POSE, WAY_BACK, ALLOWED, MISSED_BY = 0, 7, 10, 11
# Entries of the settings. The waypoint is NaN unless the robot is on a detour.
SPEED_SCALE, HAND_LENGTH, HAND_RADIUS, LOW_CORNER, HIGH_CORNER, WAYPOINT = 0, 1, 2, 3, 6, 9

HYSTERESIS = 0.3  # in h, whose margin is 1: how much better another grasp must be
LAST_RESORT = 1e6  # in h
MAX_SPEED, MAX_TURN_RATE = 1.0, 1.5  # m/s, rad/s
MAX_ACCELERATION, MAX_TURN_ACCELERATION = 4.0, 12.0  # m/s², rad/s²
DETOUR_SPEED = 0.4  # m/s
BRAKING = 1.0  # m/s², on the way into a grasp
POSITION_GAIN, TURN_GAIN = 7.0, 5.0  # 1/s at the grasp
NEAR = 0.5  # m from the grasp, where the wrist turns at half its full rate
STANDOFF = 0.15  # m per rad of wrist error, within which the hand slows down until it has turned
ROLL_PRICE = 0.06  # per rad of roll, against 1 per rad beyond the last joint's range, which other joints must supply
LINED_UP, ASTRAY = 0.1, 0.5  # rad of misalignment: the hand may close in on the body, or must keep right out


@borrowing
def choose(
    constants: Array,
    terms: Array,
    grasps: Array,
    settings: Array,
    current: int,
    x: Vector,
    target: Array,
    solids: Array,
) -> tuple[int, Vector]:
    """The allowed grasp with the greatest h, and its ∇h. A blocked one is a last resort, the nearest miss first."""
    best, greatest, best_gradient = -1, -inf, ZERO
    for grasp in range(len(grasps)):
        if not grasps[grasp, ALLOWED]:
            continue
        value, gradient = height(constants, terms, grasp, x)
        if not _is_free(grasps[grasp], settings, target, solids, 0.8 if grasp == current else 1.1):
            value -= 100 * LAST_RESORT
        if grasps[grasp, MISSED_BY] > 0.0:
            value -= LAST_RESORT * (1.0 + grasps[grasp, MISSED_BY] - 0.02 * (grasp == current))
        if grasp == current:
            value += HYSTERESIS
        if value > greatest:
            best, greatest, best_gradient = grasp, value, gradient
    return best, best_gradient


@borrowing
def _is_free(grasp: Array, settings: Array, target: Array, solids: Array, caution: float) -> bool:
    """Whether the grasp is in the workspace, with room for the hand there and on the way in."""
    place, back = (
        to_world(target, vector_at(grasp, GRASP_POSE)),
        rotated(quaternion_at(target, 3), vector_at(grasp, WAY_BACK)),
    )
    for axis in range(3):
        if not settings[LOW_CORNER + axis] <= place[axis] <= settings[HIGH_CORNER + axis]:
            return False
    for step in range(3):
        if clearance(plus(place, 0.5 * step * settings[HAND_LENGTH], back), solids) < caution * settings[HAND_RADIUS]:
            return False
    return True


@borrowing
def reach(
    constants: Array,
    terms: Array,
    nominal: Array,
    grasps: Array,
    settings: Array,
    current: int,
    tool: Array,
    target: Array,
    target_twist: Array,
    solids: Array,
    roll_room: tuple[float, float],
    interval: float,
    twist: Array,
) -> tuple[int, float, float, float]:
    """Updates the twist. Returns the grasp, the distance and angle left to it, and how far aside its way in we are."""
    position, object_rotation = vector_at(tool, 0), quaternion_at(target, 3)
    x = to_local(target, position)
    index, gradient = choose(constants, terms, grasps, settings, current, x, target, solids)
    if index < 0:
        twist[:] = 0.0
        return index, inf, inf, inf
    grasp, turn, scale = grasps[index], ZERO, settings[SPEED_SCALE]
    distance = norm(minus(x, vector_at(grasp, GRASP_POSE)))
    if not isnan(grasp[GRASP_POSE + 6]):
        turn = _turn(quaternion_at(tool, 3), product(object_rotation, quaternion_at(grasp, GRASP_POSE + 3)), roll_room)

    room = max(distance - STANDOFF * min(norm(turn), 1.5), 0.3 * distance)
    limit = min(MAX_SPEED, sqrt(2 * BRAKING * room), POSITION_GAIN * room)
    learned = rotated(object_rotation, capped(modulated(constants[index], nominal[index], x, gradient), limit))
    if not isnan(settings[WAYPOINT]):
        learned = capped(scaled(POSITION_GAIN, minus(vector_at(settings, WAYPOINT), position)), DETOUR_SPEED)
    learned = scaled(scale, _around_body(learned, position, x, grasp, norm(turn), settings, target, solids))
    # Only a hand near the grasp goes round with the object. A far one lets it turn, and takes the grasp that comes.
    nearness = 1.0 / (1.0 + (distance / NEAR) ** 2)
    spin = scaled(nearness**4, vector_at(target_twist, 3))
    velocity = plus(
        plus(learned, 1.0, vector_at(target_twist, 0)), 1.0, cross(spin, minus(position, vector_at(target, 0)))
    )
    hand = to_world(tool, (0.0, 0.0, settings[HAND_LENGTH] / 3))
    velocity = capped(around_obstacles(velocity, hand, settings[HAND_RADIUS], distance, solids), scale * MAX_SPEED)
    turning = plus(spin, scale * nearness, capped(scaled(TURN_GAIN, turn), MAX_TURN_RATE))
    approach(twist, 0, velocity, MAX_ACCELERATION * interval)
    approach(twist, 3, capped(turning, 2 * scale * MAX_TURN_RATE), MAX_TURN_ACCELERATION * interval)
    return index, distance, norm(turn), _aside(x, grasp)


@compiled
def _turn(start: Quaternion, goal: Quaternion, roll_room: tuple[float, float]) -> Vector:
    """Tilt the tool's axis the short way, and roll about it the way that the last joint has room for."""
    relative = product(inverse(start), goal)
    half_roll = atan2(relative[0][2], relative[1])
    rolled = product(start, ((0.0, 0.0, sin(half_roll)), cos(half_roll)))
    best, least = 0.0, inf
    for roll in (2 * half_roll - 2 * pi, 2 * half_roll, 2 * half_roll + 2 * pi):
        cost = ROLL_PRICE * abs(roll) + max(roll_room[0] - roll, roll - roll_room[1], 0.0)
        if cost < least:
            best, least = roll, cost
    # Facing the other way, the roll means nothing yet.
    facing = min(4 * (relative[0][2] ** 2 + relative[1] ** 2), 1.0)
    return plus(turn_between(rolled, goal), facing * best, rotated(start, (0.0, 0.0, 1.0)))


@borrowing
def _aside(x: Vector, grasp: Array) -> float:
    offset, back = minus(x, vector_at(grasp, GRASP_POSE)), vector_at(grasp, WAY_BACK)
    return norm(plus(offset, -max(dot(offset, back), 0.0), back))


@borrowing
def _around_body(
    velocity: Vector,
    position: Vector,
    x: Vector,
    grasp: Array,
    angle: float,
    settings: Array,
    target: Array,
    solids: Array,
) -> Vector:
    """The hand stays a hand's length from the body, unless it is lined up with the way that the takes came in."""
    centre, radius = body_sphere(solids)
    if radius == 0.0:
        return velocity
    offset, back = minus(x, vector_at(grasp, GRASP_POSE)), vector_at(grasp, WAY_BACK)
    aside = _aside(x, grasp)
    misalignment = angle + aside / (settings[HAND_LENGTH] + 2 * max(dot(offset, back), 0.0))
    astray = min(max((misalignment - LINED_UP) / (ASTRAY - LINED_UP), 0.0), 1.0)
    at_grasp = norm(minus(to_world(target, vector_at(grasp, GRASP_POSE)), centre)) - 0.02
    keep_out = at_grasp + astray * max(radius + settings[HAND_LENGTH] + 0.03 - at_grasp, 0.0)
    return outside_sphere(velocity, minus(position, centre), keep_out, 0.5 * astray * min(aside / radius, 1.0))


@compiled
def approach(twist: Array, start: int, wanted: Vector, most: float) -> None:
    """So that a change of grasp is no jump in velocity."""
    before = vector_at(twist, start)
    store(twist, start, plus(before, 1.0, capped(minus(wanted, before), most)))
