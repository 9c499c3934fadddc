"""The scenarios of reaching: `reach`, `switch`, `obstacles` and `grasp`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from asvm_ros.errors import ModelError
from asvm_ros.motion.model import Model
from asvm_ros.scenarios import disturbances, lifting
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.episode import Episode, Outcome
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim.loop import Watch
from asvm_ros.sim.simulation import Simulation
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.teachers.example import example_model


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


EPISODES = {"reach": reach, "switch": switch, "obstacles": obstacles, "grasp": lifting.grasp}


def run_episodes(name: str, simulation: Simulation, seed: int, numbers: range, baseline: bool = False) -> list[Outcome]:
    return [EPISODES[name](simulation, np.random.default_rng([seed, number]), baseline) for number in numbers]


def _episodes(name: str, model: Model, seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Outcome]:
    return run_episodes(name, Simulation(model, watch), seed, numbers, bool(baseline))


def _summarise(outcomes: list[Outcome], baseline: Sequence[Outcome] = ()) -> dict[str, Any]:
    return success_rates(outcomes, baseline) | {
        "collisions": sum(outcome.collided for outcome in outcomes),
        "median_s": round(float(np.median([outcome.seconds for outcome in outcomes])), 2),
        "worst_error_mm": round(max(outcome.error_mm for outcome in outcomes), 2),
        "worst_error_deg": round(max(outcome.error_deg for outcome in outcomes), 2),
    }


def scenario(name: str, path: str | None) -> Scenario:
    model, disturbs_object = load_for_robot(path or example_model(), ""), name != "reach"
    if disturbs_object and not model.in_object_frame:
        raise ModelError(f"{path}: its takes hold no object, and the scenario {name} moves one")
    if name == "grasp" and any(part.closing is None for part in model.parts):
        raise ModelError(f"{path}: the fingers do not close in the takes of every grasp")
    return Scenario(partial(_episodes, name, model), _summarise, ("baseline",) * disturbs_object)
