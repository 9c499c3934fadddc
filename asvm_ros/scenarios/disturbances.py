"""What happens to the robot in mid-reach. docs/simulation.md states each distribution."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths, minimum_jerk, unit
from asvm_ros.motion.poses import IDENTITY, advanced, compose, displacement, to_world
from asvm_ros.scenarios.episode import Episode
from asvm_ros.sim import things
from asvm_ros.sim.camera import POOR_CAMERA
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.simulation import Simulation

TOP_SPEED, TOP_TURN_RATE = 0.3, 2.5  # m/s, rad/s; the latter moves the handle at 0.25 m/s
# Where the arm can reach the top grasp from beside the table, so that every episode has a solution.
LOWEST, HIGHEST = np.array([1.6, -0.3, things.START[2]]), np.array([1.85, 0.5, things.START[2] + 0.25])
STEP = 5  # ticks between two places of something that moves


def object_pose(rng: Generator) -> Array:
    """Upright, on or above the table, facing anywhere."""
    place = rng.uniform(LOWEST - [0, 0, 0.15], HIGHEST).clip(LOWEST)
    return advanced(IDENTITY, np.array([*place, 0, 0, rng.uniform(-np.pi, np.pi)]), 1.0)


def start(
    simulation: Simulation, rng: Generator, base_x: tuple[float, float] = (-0.6, 0.0), on_table: bool = False
) -> Episode:
    held = object_pose(rng)
    held[2] = LOWEST[2] if on_table else held[2]
    base = np.array([rng.uniform(*base_x), rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)])
    q = np.append(base, simulation.robot.home + rng.uniform(-0.5, 0.5, len(simulation.robot.home)))
    simulation.reset(q, held, POOR_CAMERA, int(rng.integers(2**32)))
    return Episode(simulation)


def approach(episode: Episode, distance: float) -> None:
    episode.run(100)
    while episode.miss.distance > distance and not episode.out_of_time:
        episode.run()


def carry_by(episode: Episode, motion: Array) -> None:
    """With minimum jerk, as a person would, and so fast that the peak is the top speed."""
    start = episode.world.object_pose
    seconds = 1.875 * np.max([lengths(motion[:3]) / TOP_SPEED, lengths(motion[3:]) / TOP_TURN_RATE, 0.3])
    for share in minimum_jerk(np.linspace(0, 1, int(seconds / TIMESTEP / STEP) + 2)):
        episode.world.carry_object_to(advanced(start, motion, share))
        episode.run(STEP)


def _chosen(episode: Episode) -> str:
    return episode.simulation.model.grasps[episode.simulation.command.grasp]


def move(episode: Episode, rng: Generator) -> None:
    approach(episode, rng.uniform(0.02, 0.5))
    carry_by(episode, displacement(episode.world.object_pose, object_pose(rng)))


def spin(episode: Episode, rng: Generator) -> None:
    approach(episode, rng.uniform(0.02, 0.5))
    carry_by(episode, np.array([0, 0, 0, 0, 0, rng.choice([-1, 1]) * rng.uniform(np.pi / 2, np.pi)]))


def carry(episode: Episode, rng: Generator) -> None:
    approach(episode, rng.uniform(0.02, 0.5))
    for _ in range(3):
        carry_by(episode, np.append(object_pose(rng)[:3] - episode.world.object_pose[:3], np.zeros(3)))


def push(episode: Episode, rng: Generator) -> None:
    """Sideways or upwards, and early, so that the push itself does not throw the hand against something."""
    approach(episode, rng.uniform(0.45, 0.7))
    heading = rng.normal(size=3)
    episode.world.push(np.append(rng.uniform(150, 300) * unit(np.append(heading[:2], abs(heading[2]))), np.zeros(3)))
    episode.run(200)
    episode.world.push(np.zeros(6))


def disable(episode: Episode, rng: Generator) -> None:
    approach(episode, rng.uniform(0.02, 0.5))
    if len(episode.grasps) > 1:
        del episode.grasps[name := _chosen(episode)]
        episode.simulation.reacher.restrict(episode.pinned, [name])


def block(episode: Episode, rng: Generator) -> None:
    """A block appears where the wrist was to go."""
    approach(episode, rng.uniform(0.55, 0.7))
    grasp = compose(episode.world.object_pose, episode.grasps[_chosen(episode)])
    episode.world.place("block", np.append(to_world(grasp, (0.0, 0.0, -0.05)), IDENTITY[3:]))


def turn_away(episode: Episode, rng: Generator) -> None:
    """The object goes to the middle of the table and turns round, which puts a grasp from the side out of reach."""
    approach(episode, rng.uniform(0.1, 0.5))
    carry_by(episode, np.array([HIGHEST[0] - episode.world.object_pose[0], 0, 0, 0, 0, np.pi]))


def obstacles(episode: Episode, rng: Generator) -> None:
    """A crate in the base's way, a ball in the hand's, and another ball that crosses in front of the table."""
    world = episode.world
    base, goal = world.q[:2], world.object_pose[:3]
    crate = [base[0] + rng.uniform(1.1, 1.3), base[1] + rng.choice([-1, 1]) * rng.uniform(0.25, 0.6), 0.25]
    world.place("crate", np.append(crate, IDENTITY[3:]))
    ball = goal + rng.uniform(0.55, 0.7) * unit(world.tool_pose[:3] - goal) + rng.normal(0, 0.05, 3)
    world.place("ball", np.append(ball[:2], [max(ball[2], 1.0), *IDENTITY[3:]]))
    side, speed = rng.choice([-1, 1]), rng.uniform(0.15, TOP_SPEED)
    start = np.array([rng.uniform(1.0, 1.4), goal[1] - side * 1.2, rng.uniform(1.1, 1.6), *IDENTITY[3:]])
    for time in np.arange(0, 2.4 / speed, STEP * TIMESTEP):
        world.place("moving ball", start + time * side * speed * np.eye(7)[1])
        episode.run(STEP)


Disturbance = Callable[[Episode, Generator], None]
SWITCHES: tuple[Disturbance, ...] = (move, spin, carry, push, disable, block, turn_away)
