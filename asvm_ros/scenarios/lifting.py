"""The scenario `grasp`: pick a pitcher up from the table, though it is moved as the fingers close."""

from collections.abc import Iterator
from math import degrees

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import unit
from asvm_ros.scenarios import disturbances
from asvm_ros.scenarios.episode import Episode, Outcome
from asvm_ros.sim import things
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.simulation import Simulation

LIFT, RAISED, HOLD_TIME = 0.15, 0.1, 1.0  # m asked for; m that count; s


def snatch(episode: Episode, rng: Generator) -> None:
    """Just as the fingers close, the pitcher is drawn 10 to 25 cm away from the hand, and turned."""
    disturbances.approach(episode, rng.uniform(0.01, 0.04))
    place = episode.world.object_pose[:3]
    away = place - episode.world.tool_pose[:3] + rng.normal(0, 0.02, 3)
    goal = np.clip(place + rng.uniform(0.1, 0.25) * unit(away * [1, 1, 0]), disturbances.LOWEST, disturbances.HIGHEST)
    disturbances.carry_by(episode, np.array([*(goal - place)[:2], 0, 0, 0, rng.uniform(-0.5, 0.5)]))


def move(episode: Episode, rng: Generator) -> None:
    disturbances.approach(episode, rng.uniform(0.02, 0.3))
    goal = rng.uniform(disturbances.LOWEST, disturbances.HIGHEST) - episode.world.object_pose[:3]
    disturbances.carry_by(episode, np.array([*goal[:2], 0, 0, 0, rng.uniform(-np.pi, np.pi)]))


DISTURBANCES = (snatch, move, disturbances.spin, disturbances.push, disturbances.disable)


def grasp(simulation: Simulation, rng: Generator, uncoupled: bool) -> Outcome:
    """The baseline's fingers follow a clock: they close as they would have in this episode, left undisturbed."""
    seed, disturbance = int(rng.integers(2**32)), DISTURBANCES[rng.integers(len(DISTURBANCES))]
    closures = _rehearse(_start(simulation, seed)) if uncoupled else None
    episode = _start(simulation, seed)
    simulation.fingers_by_clock = closures
    disturbance(episode, rng)
    episode.run(100)  # the unseen hand steadies the pitcher, and lets go
    episode.world.let_object_go()
    return _run_until_held(episode, disturbance.__name__)


def _start(simulation: Simulation, seed: int) -> Episode:
    episode = disturbances.start(simulation, np.random.default_rng(seed), on_table=True)
    simulation.reacher.closes_hand, simulation.reacher.lift = True, LIFT
    return episode


def _rehearse(episode: Episode) -> Iterator[float]:
    closures = []
    while not (episode.simulation.reacher.hand.holds or episode.out_of_time):
        episode.run(1)
        closures.append(float(np.nan_to_num(episode.simulation.command.closure)))
    return iter(closures)


def _run_until_held(episode: Episode, kind: str) -> Outcome:
    world, since, miss = episode.world, episode.world.time, episode.miss
    while world.time - since < HOLD_TIME + TIMESTEP and not episode.out_of_time:
        episode.run(5)
        miss = miss if episode.simulation.reacher.hand.holds else episode.miss
        if not (world.object_pose[2] > things.START[2] + RAISED and world.object_is_held):
            since = world.time
    held = world.time - since >= HOLD_TIME
    return Outcome(kind, held, episode.collided, since, miss.grasp, 1e3 * miss.distance, degrees(miss.angle))
