"""Seeded scenarios. An episode depends only on the seed and its own number, however many processes run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, cpu_count, delayed
from numpy.random import Generator

from asvm_ros.motion.model import Model
from asvm_ros.sim import disturbances, lifting
from asvm_ros.sim.episode import Episode, Outcome
from asvm_ros.sim.simulation import Simulation

EPISODES_PER_PROCESS = 8  # fewer do not pay for starting one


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
    jobs = max(1, min(cpu_count(), episodes // EPISODES_PER_PROCESS))
    shares = [range(episodes * job // jobs, episodes * (job + 1) // jobs) for job in range(jobs)]
    results = Parallel(jobs)(delayed(_run_share)(scenario, model, seed, share, baseline) for share in shares)
    return [outcome for outcomes in results for outcome in outcomes]


def _run_share(scenario: str, model: Model, seed: int, numbers: range, baseline: bool) -> list[Outcome]:
    return run_episodes(scenario, Simulation(model), seed, numbers, baseline)


def summarise(outcomes: list[Outcome], baseline: list[Outcome]) -> dict[str, Any]:
    summary = {
        "episodes": len(outcomes),
        "success_rate": _success_rate(outcomes),
        "collisions": sum(outcome.collided for outcome in outcomes),
        "failed": [number for number, outcome in enumerate(outcomes) if not outcome.succeeded],
        "median_s": round(float(np.median([outcome.seconds for outcome in outcomes])), 2),
        "worst_error_mm": round(max(outcome.error_mm for outcome in outcomes), 2),
        "worst_error_deg": round(max(outcome.error_deg for outcome in outcomes), 2),
    }
    if baseline:
        summary["baseline_success_rate"] = _success_rate(baseline)
        summary["by_disturbance"] = {
            kind: {"ours": _success_rate(outcomes, kind), "baseline": _success_rate(baseline, kind)}
            for kind in sorted({outcome.kind for outcome in outcomes})
        }
    return summary


def _success_rate(outcomes: list[Outcome], kind: str | None = None) -> float:
    return round(float(np.mean([outcome.succeeded for outcome in outcomes if kind in (None, outcome.kind)])), 4)
