"""The scenario `basket`: find the throw that scores, from two that missed."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths
from asvm_ros.motion.poses import compose
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.sim.setting import Setting
from asvm_ros.sim.things import BALL_RADIUS
from asvm_ros.sim.venues.basket import (
    IN_HAND,
    RIM,
    is_in_basket,
    with_basket,
)
from asvm_ros.skills.basket import SEARCHED, Basket
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.skills.lobber import Lobber
from asvm_ros.skills.teaching import teach
from asvm_ros.teachers.basket import (
    write_takes,
)

SUCCESS_SHARE, CLEARING = 0.125, 0.35  # of the range searched; of its radius, by which a ball must clear the rim
ALLOWED, MAX_TRIALS = 10, 50


class Search(NamedTuple):
    kind: str
    trials: int  # MAX_TRIALS + 1 if none succeeded
    within_limits: bool

    @property
    def succeeded(self) -> bool:
        return self.trials <= ALLOWED and self.within_limits


class _Court:
    """Each trial starts with the ball in the hand at the throw's start: fetching it is not simulated."""

    def __init__(self, setting: Setting, skill: Basket, watch: Watch | None = None) -> None:
        self.loop, self.within_limits = Loop(setting, watch, skill), True
        self.loop.driver = self.lobber = Lobber(skill, self.loop.kinematics)
        self._frame, self._posture = self.loop.percept.fixed_frame, self.loop.world.q.copy()

    def throw(self, offset: float, down_to: float) -> Array:
        """Returns where the ball is when it has fallen that far."""
        loop, world = self.loop, self.loop.world
        self.lobber.prepare(offset)
        loop.reset(loop.posture_at(compose(self._frame, self.lobber.path[0]), self._posture))
        loop.percept.fixed_frame = self._frame
        while world.object_pose[2] > down_to and world.time < 5.0:
            loop.tick()
            too_fast = np.abs(loop.percept.velocities) > 1.02 * loop.kinematics.speed_limits
            self.within_limits &= not (too_fast.any() or loop.ik.at_limit(world.q))
        return world.object_pose[:2]

    def scores(self, offset: float) -> bool:
        self.throw(offset, RIM / 2)
        return is_in_basket(self.loop.world)


def _basket_for(skill: Basket, answer: float) -> Setting:
    """Where the throw of this offset comes down, and so wide that the throws that succeed fill their share."""
    court, half = _Court(IN_HAND, skill), SUCCESS_SHARE * SEARCHED
    near, far = (court.throw(answer + side * half, RIM) for side in (-1, 1))
    return with_basket((near + far) / 2, float(lengths(far - near)) / 2 + CLEARING * BALL_RADIUS)


def _next_offset(skill: Basket, baseline: str, rng: Generator) -> float:
    if baseline == "uniform":
        return rng.uniform(-SEARCHED, SEARCHED)
    if baseline == "mixture":  # refitted to all failures, as ours is
        return float(np.clip(rng.normal(skill.trials[:, 0].mean(), skill.trials[:, 0].std()), -SEARCHED, SEARCHED))
    return skill.next_offset()


def _search(skill: Basket | None, rng: Generator, baseline: str, watch: Watch | None) -> Search:
    if skill is None:
        with TemporaryDirectory() as folder:
            write_takes(Path(folder), rng)
            skill = teach("basket", folder)
    while True:
        answer = rng.uniform(-1, 1) * SEARCHED * (1 - SUCCESS_SHARE)
        court = _Court(_basket_for(skill, answer), skill, watch)
        if not any(court.scores(offset) for offset, _ in skill.trials if abs(offset - answer) < 1):
            break
    kind = "beyond both takes" if abs(answer) > 1 else "between the takes"
    for trial in range(1, MAX_TRIALS + 1):
        if court.scores(_next_offset(court.lobber.skill, baseline, rng)):
            return Search(kind, trial, court.within_limits)
        court.lobber.hear(False)
    return Search(kind, MAX_TRIALS + 1, court.within_limits)


def _episodes(skill: Basket | None, seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Search]:
    return [_search(skill, np.random.default_rng([seed, number]), baseline, watch) for number in numbers]


def _summarise(ours: list[Search], uniform: list[Search], mixture: list[Search]) -> dict[str, Any]:
    def trials(searches: list[Search]) -> list[int]:
        return [min(search.trials, MAX_TRIALS) for search in searches]

    return success_rates(ours, uniform) | {
        "mixture_success_rate": round(float(np.mean([search.succeeded for search in mixture])), 4),
        "mean_trials": round(float(np.mean(trials(ours))), 2),
        "uniform_mean_trials": round(float(np.mean(trials(uniform))), 2),
        "mixture_mean_trials": round(float(np.mean(trials(mixture))), 2),
        "share_of_uniform_trials_that_score": round(
            sum(s.trials <= MAX_TRIALS for s in uniform) / sum(trials(uniform)), 3
        ),
    }


def scenario(name: str, model: str | None) -> Scenario:
    """With a model, only the baskets differ."""
    skill = load_for_robot(model, name) if model else None
    skill = skill and replace(skill, trials=skill.trials[: len(skill.takes)])
    return Scenario(partial(_episodes, skill), _summarise, ("uniform", "mixture"))
