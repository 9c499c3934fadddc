"""Twists that take the tool to a pose, or along a timed path."""

from math import sqrt

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import displacement
from asvm_ros.motion.reach_law import POSITION_GAIN, TURN_GAIN, approach
from asvm_ros.motion.vectors import capped, norm, scaled, vector_at

ACCELERATION, BRAKING = 1.0, 0.8  # m/s²
TURN_PER_METRE = 4.0  # rad: what a limit on speed or acceleration allows of turning
TRACKING_GAIN = 10.0  # 1/s


@compiled
def go_to(tool: Array, goal: Array, speed: float, interval: float, twist: Array) -> tuple[float, float]:
    """Updates the twist, for a straight line. Returns the distance and the angle that are left."""
    error = displacement(tool, goal)
    for start, gain, unit in ((0, POSITION_GAIN, 1.0), (3, TURN_GAIN, TURN_PER_METRE)):
        left = vector_at(error, start)
        most = min(unit * speed, sqrt(2 * unit * BRAKING * norm(left)))
        approach(twist, start, capped(scaled(gain, left), most), unit * ACCELERATION * interval)
    return norm(vector_at(error, 0)), norm(vector_at(error, 3))


def tracking(tool: Array, pose: Array, twist: Array) -> Array:
    """For a pose that moves with this twist."""
    return twist + TRACKING_GAIN * displacement(tool, pose)
