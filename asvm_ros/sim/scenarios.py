"""Seeded scenarios. An episode depends on the seed and its own number only, so any number of processes gives one result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

from asvm_ros.motion.model import Model
from asvm_ros.sim.episode import Outcome, run_to_rest
from asvm_ros.sim.simulation import Simulation

EPISODES_PER_PROCESS = 10  # fewer do not pay for starting one


def reach(simulation: Simulation, rng: np.random.Generator) -> Outcome:
    """From a random posture to rest at a grasp."""
    simulation.reset(simulation.random_posture(rng))
    return run_to_rest(simulation)


SCENARIOS: dict[str, Callable[[Simulation, np.random.Generator], Outcome]] = {"reach": reach}


def run_episodes(scenario: str, simulation: Simulation, seed: int, numbers: range) -> list[Outcome]:
    return [SCENARIOS[scenario](simulation, np.random.default_rng([seed, number])) for number in numbers]


def run_in_parallel(scenario: str, model: Model, seed: int, episodes: int) -> list[Outcome]:
    jobs = max(1, min(cpu_count(), episodes // EPISODES_PER_PROCESS))
    shares = [range(episodes * job // jobs, episodes * (job + 1) // jobs) for job in range(jobs)]
    results = Parallel(jobs)(delayed(_run_share)(scenario, model, seed, share) for share in shares)
    return [outcome for outcomes in results for outcome in outcomes]


def _run_share(scenario: str, model: Model, seed: int, numbers: range) -> list[Outcome]:
    return run_episodes(scenario, Simulation(model), seed, numbers)


def summarise(outcomes: list[Outcome]) -> dict[str, Any]:
    good = [outcome for outcome in outcomes if outcome.succeeded]
    return {
        "episodes": len(outcomes),
        "success_rate": len(good) / len(outcomes),
        "collisions": sum(outcome.collided for outcome in outcomes),
        "failed": [number for number, outcome in enumerate(outcomes) if not outcome.succeeded],
        "median_s": round(float(np.median([outcome.seconds for outcome in outcomes])), 2),
        "worst_error_mm": round(max(outcome.error_mm for outcome in outcomes), 2),
        "worst_error_deg": round(max(outcome.error_deg for outcome in outcomes), 2),
    }
