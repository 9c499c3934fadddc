"""Run the simulation until the robot is at rest at a grasp, and judge it by MuJoCo's own state."""

from math import degrees, radians
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion.poses import compose, separation, to_local
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.simulation import Simulation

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
    kind: str  # of disturbance
    arrived: bool
    collided: bool
    seconds: float
    grasp: str
    error_mm: float
    error_deg: float

    @property
    def succeeded(self) -> bool:
        return self.arrived and not self.collided


def nearest_grasp(tool: Array, frame: Array, grasps: dict[str, Array]) -> Miss:
    misses = []
    for name, pose in grasps.items():
        distance, angle = separation(tool, compose(frame, pose))
        misses.append(Miss(name, distance, 0.0 if np.isnan(pose[6]) else angle))
    return min(misses, key=lambda miss: (not miss.within_tolerance, miss.distance))


class Episode:
    """Steps a simulation, and keeps count of what touches."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.world = simulation, simulation.world
        self.grasps = {part.name: part.pose for part in simulation.model.parts}
        self.collided, self.pinned = False, ""

    def keep_first_grasp(self) -> None:
        """The baseline: the same controller with a single grasp, the one whose region the hand starts in."""
        model = self.simulation.model
        self.pinned = model.grasps[model.select(to_local(self.simulation.model_frame, tuple(self.world.tool_pose[:3])))]
        self.simulation.reacher.restrict(self.pinned)

    @property
    def miss(self) -> Miss:
        return nearest_grasp(self.world.tool_pose, self.simulation.model_frame, self.grasps)

    @property
    def out_of_time(self) -> bool:
        return self.world.time >= TIME_LIMIT - TIMESTEP

    def run(self, ticks: int = TICKS_PER_CHECK) -> None:
        for _ in range(ticks):
            self.simulation.tick()
            self.collided |= self.world.in_contact

    def run_to_rest(self, kind: str = "") -> Outcome:
        resting_since = self.world.time
        while True:
            self.run()
            miss = self.miss
            if not (miss.within_tolerance and np.abs(self.world.velocities).max() < REST_SPEED):
                resting_since = self.world.time
            arrived = self.world.time - resting_since >= REST_TIME
            if arrived or self.out_of_time:
                return Outcome(
                    kind, arrived, self.collided, resting_since, miss.grasp, 1e3 * miss.distance, degrees(miss.angle)
                )
