"""Seeded scenarios. An episode depends only on the seed and its own number, however many processes run."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.motion.model import Model
from asvm_ros.sim import disturbances, lifting
from asvm_ros.sim.batches import in_parallel, success_rates
from asvm_ros.sim.episode import Episode, Outcome
from asvm_ros.sim.simulation import Simulation


def reach(simulation: Simulation, rng: Generator, baseline: bool) -> Outcome:
    """From a random posture to rest at a grasp."""
    simulation.reset(simulation.random_posture(rng))
    return Episode(simulation).run_to_rest()


def switch(simulation: Simulation, rng: Generator, baseline: bool) -> Outcome:
    disturbance = disturbances.SWITCHES[rng.integers(len(disturbances.SWITCHES))]
    return _disturbed(simulation, rng, disturbance, (-0.6, 0.0), baseline)


def obstacles(simulation: Simulation, rng: Generator, baseline: bool) -> Outcome:
    return _disturbed(simulation, rng, disturbances.obstacles, (-1.4, -0.9), baseline)


def _disturbed(
    simulation: Simulation,
    rng: Generator,
    disturbance: disturbances.Disturbance,
    base_x: tuple[float, float],
    baseline: bool,
) -> Outcome:
    episode = disturbances.start(simulation, rng, base_x)
    if baseline:
        episode.keep_first_grasp()
    disturbance(episode, rng)
    return episode.run_to_rest(disturbance.__name__)


class Scenario(NamedTuple):
    run: Callable[[Simulation, Generator, bool], Outcome]
    disturbs_object: bool  # it then needs the pitcher, and has a baseline


SCENARIOS = {
    "reach": Scenario(reach, False),
    "switch": Scenario(switch, True),
    "obstacles": Scenario(obstacles, True),
    "grasp": Scenario(lifting.grasp, True),
}


def run_episodes(
    scenario: str, simulation: Simulation, seed: int, numbers: range, baseline: bool = False
) -> list[Outcome]:
    return [SCENARIOS[scenario].run(simulation, np.random.default_rng([seed, number]), baseline) for number in numbers]


def run_in_parallel(scenario: str, model: Model, seed: int, episodes: int, baseline: bool = False) -> list[Outcome]:
    return in_parallel(partial(_run_share, scenario, model, seed, baseline), episodes)


def _run_share(scenario: str, model: Model, seed: int, baseline: bool, numbers: range) -> list[Outcome]:
    return run_episodes(scenario, Simulation(model), seed, numbers, baseline)


def summarise(outcomes: list[Outcome], baseline: list[Outcome]) -> dict[str, Any]:
    return success_rates(outcomes, baseline) | {
        "collisions": sum(outcome.collided for outcome in outcomes),
        "median_s": round(float(np.median([outcome.seconds for outcome in outcomes])), 2),
        "worst_error_mm": round(max(outcome.error_mm for outcome in outcomes), 2),
        "worst_error_deg": round(max(outcome.error_deg for outcome in outcomes), 2),
    }
