"""Run the simulation until the robot is at rest at a grasp, and judge it by MuJoCo's own state."""

from math import degrees, radians
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import compose, separation
from asvm_ros.sim.simulation import Simulation
from asvm_ros.sim.world import TIMESTEP

MAX_DISTANCE, MAX_ANGLE = 0.005, radians(3)
TIME_LIMIT = 30.0  # s
REST_TIME, REST_SPEED = 0.25, 0.01  # s for which every joint stays under this many rad/s or m/s
TICKS_PER_CHECK = 25


class Miss(NamedTuple):
    """How far the hand is from the nearest grasp."""

    grasp: str
    distance: float  # m
    angle: float  # rad

    @property
    def within_tolerance(self) -> bool:
        return self.distance < MAX_DISTANCE and self.angle < MAX_ANGLE


class Outcome(NamedTuple):
    arrived: bool
    collided: bool
    seconds: float
    grasp: str
    error_mm: float
    error_deg: float

    @property
    def succeeded(self) -> bool:
        return self.arrived and not self.collided


def model_grasps(model: Model) -> dict[str, Array]:
    """Each grasp's pose in the model's frame; the quaternion is NaN where none was taught."""
    unknown = np.full(4, np.nan)
    return {
        part.name: np.append(part.potential.attractor, unknown if part.orientation is None else part.orientation)
        for part in model.parts
    }


def nearest_grasp(tool: Array, frame: Array, grasps: dict[str, Array]) -> Miss:
    misses = []
    for name, pose in grasps.items():
        distance, angle = separation(tool, compose(frame, pose))
        misses.append(Miss(name, distance, 0.0 if np.isnan(pose[6]) else angle))
    return min(misses, key=lambda miss: (not miss.within_tolerance, miss.distance))


def run_to_rest(simulation: Simulation) -> Outcome:
    world, grasps = simulation.world, model_grasps(simulation.model)
    collided, resting_since = False, 0.0
    while True:
        for _ in range(TICKS_PER_CHECK):
            simulation.tick()
            collided |= world.in_contact
        miss = nearest_grasp(world.tool_pose, simulation.model_frame, grasps)
        if not (miss.within_tolerance and np.abs(world.velocities).max() < REST_SPEED):
            resting_since = world.time
        arrived = world.time - resting_since >= REST_TIME
        if arrived or world.time >= TIME_LIMIT - TIMESTEP:
            return Outcome(arrived, collided, resting_since, miss.grasp, 1e3 * miss.distance, degrees(miss.angle))
