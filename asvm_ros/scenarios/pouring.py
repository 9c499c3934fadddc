"""The scenario `pour`: the arm is bumped while it carries, and while it pours."""

from functools import partial
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import lengths, minimum_jerk, unit
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.venues.pour import SETTING
from asvm_ros.skills.pour import SOFT, STIFF, Pour
from asvm_ros.skills.pourer import Pourer
from asvm_ros.teachers.example import skill_for_scenario

# A bump is a person's arm: a spring whose far end comes in, stays, and goes back.
BUMP_STIFFNESS, BUMP_DEPTH, BUMP_TIME = 1000.0, (0.04, 0.08), (0.4, 0.6)  # N/m; m; s each way
CARRYING, POURING = (0.15, 0.3), (0.75, 0.85)  # stages at which a bump starts


class Run(NamedTuple):
    force: float  # N, the peak of the bump while carrying
    error: float  # m, the peak under the bump while pouring
    settled: bool  # at rest on the reference at the end, with the pitcher


def _bump(loop: Loop, pourer: Pourer, stage: float, rng: Generator) -> tuple[float, float]:
    """Returns the peak force, and the peak distance from the reference. The person walks along with the robot."""
    heading, depth, seconds = unit(rng.normal(size=3)), rng.uniform(*BUMP_DEPTH), rng.uniform(*BUMP_TIME)
    loop.run(60.0, lambda: (pourer.stage or 0.0) >= stage)
    before, force, error = (loop.world.tool_pose - pourer.reference)[:3], 0.0, 0.0
    for share in minimum_jerk(np.minimum(1.2 - np.abs(np.arange(-1.2, 1.2, TIMESTEP / seconds)), 1.0)):
        away = (loop.world.tool_pose - pourer.reference)[:3]
        pushing = BUMP_STIFFNESS * max(share * depth - (away - before) @ heading, 0.0) * (share * depth > 1e-4)
        loop.world.push(np.append(pushing * heading, np.zeros(3)))
        loop.tick()
        force, error = max(force, pushing), max(error, float(lengths(away)))
    loop.world.push(np.zeros(6))
    return force, error


def _run(loop: Loop, skill: Pour, rng: Generator, baseline: str) -> Run:
    loop.driver = pourer = Pourer(skill, loop.kinematics)
    if baseline:
        pourer.log_stiffnesses[:] = log({"stiff": STIFF, "soft": SOFT}[baseline]) * np.eye(3)
    loop.reset()
    force, _ = _bump(loop, pourer, rng.uniform(*CARRYING), rng)
    _, error = _bump(loop, pourer, rng.uniform(*POURING), rng)
    loop.run(30.0, lambda: pourer.stage == 1.0)
    loop.run(1.0)
    on_reference = lengths((loop.world.tool_pose - pourer.reference)[:3]) < 0.01
    return Run(
        force, error, bool(on_reference and np.abs(loop.world.velocities).max() < 0.05 and loop.world.object_is_held)
    )


def _episodes(skill: Pour, seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Run]:
    loop = Loop(SETTING, watch, skill)
    return [_run(loop, skill, np.random.default_rng([seed, number]), baseline) for number in numbers]


def _summarise(ours: list[Run], stiff: list[Run], soft: list[Run]) -> dict[str, Any]:
    """An arm succeeds if it settles, and halves both the stiff arm's force and the soft one's error."""

    def successes(runs: list[Run]) -> list[bool]:
        triples = zip(runs, stiff, soft, strict=True)
        return [
            run.settled and run.force <= hard.force / 2 and run.error <= limp.error / 2 for run, hard, limp in triples
        ]

    (force, error, _), (stiff_force, _, _), (_, soft_error, _) = (np.mean(runs, axis=0) for runs in (ours, stiff, soft))
    return {
        "episodes": len(ours),
        "success_rate": round(float(np.mean(successes(ours))), 4),
        "failed": [number for number, succeeded in enumerate(successes(ours)) if not succeeded],
        "baseline_success_rate": round(float(max(np.mean(successes(runs)) for runs in (stiff, soft))), 4),
        "carrying_force_N": round(force, 1),
        "stiff_carrying_force_N": round(stiff_force, 1),
        "force_ratio": round(force / stiff_force, 3),
        "pouring_error_mm": round(1e3 * error, 1),
        "soft_pouring_error_mm": round(1e3 * soft_error, 1),
        "error_ratio": round(error / soft_error, 3),
        "settled_rate": round(float(np.mean([run.settled for run in ours])), 4),
    }


def scenario(name: str, model: str | None) -> Scenario:
    return Scenario(partial(_episodes, skill_for_scenario(name, model)), _summarise, ("stiff", "soft"))
