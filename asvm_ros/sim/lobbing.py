"""The scenario `basket`, and the synthetic teacher who misses twice."""

from dataclasses import replace
from functools import partial
from math import cos, pi, sin
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, lengths, minimum_jerk
from asvm_ros.demos.write import write_bag
from asvm_ros.motion.poses import IDENTITY, compose
from asvm_ros.motion.solids import BOX, Shape
from asvm_ros.robot.description import Robot
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.batches import success_rates
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.sim.scenario import Scenario
from asvm_ros.sim.setting import Fixture, Setting
from asvm_ros.sim.things import BALL, BALL_RADIUS
from asvm_ros.sim.world import World
from asvm_ros.skills.basket import SEARCHED, Basket
from asvm_ros.skills.catalogue import load_for_robot
from asvm_ros.skills.lobber import Lobber
from asvm_ros.skills.teaching import teach

RIM, WALL, SIDES, WICKER = 0.25, 0.004, 12, (0.75, 0.55, 0.3, 1.0)  # m above the floor; m
RELEASE, ELEVATION, GRIP = np.array([0.6, 0.0, 0.55]), 0.35, 0.045  # m from the mount; rad; m of the fingers
DOWN = Rotation.from_euler("xz", [pi, pi / 2]).as_quat()  # the hand is open towards the throw
SPEED, BEARING = (0.8, 0.95), (1.4, 1.75)  # m/s and rad, of the takes' mean
DIFFERENCE, SIDEWAYS = (0.1, 0.13), 1.0  # m/s of each take from that; rad by which the difference is not along it
SUCCESS_SHARE, CLEARING = 0.125, 0.35  # of the range searched; of its radius, by which a ball must clear the rim
ALLOWED, MAX_TRIALS = 10, 50
IN_HAND = Setting(
    BALL,
    np.append(Robot().grip, IDENTITY[3:]),
    posture=np.array([0.0, 0.0, 0.0, 0.0, -0.4, 0.0, 1.2, 0.0, -1.54, 1.57]),
    grip=0.041,
    squeeze=GRIP - 0.041,
)


class Search(NamedTuple):
    kind: str
    trials: int  # MAX_TRIALS + 1 if none succeeded
    within_limits: bool

    @property
    def succeeded(self) -> bool:
        return self.trials <= ALLOWED and self.within_limits


def with_basket(centre: Array, radius: float) -> Setting:
    walls = []
    for turn in 2 * pi * np.arange(SIDES) / SIDES:
        place = centre[:2] + (radius + WALL / 2) * np.array([cos(turn), sin(turn)])
        pose = np.array([*place, RIM / 2, 0, 0, sin(turn / 2), cos(turn / 2)])
        walls.append(Shape(BOX, np.array([WALL, 2.2 * radius * np.tan(pi / SIDES), RIM]), pose, colour=WICKER))
    return replace(IN_HAND, fixtures=tuple(map(Fixture, walls)), looks=tuple(walls))


def is_in_basket(world: World) -> bool:
    walls = np.array([shape.pose[:2] for shape in world.setting.looks])
    return bool(lengths(world.object_pose[:2] - walls.mean(axis=0)) < lengths(walls[0] - walls.mean(axis=0)))


def write_takes(folder: Path, rng: Generator | None = None) -> None:
    """Two lobs, which differ in their speed and bearing, and a little in their timing and place."""
    rng = rng or np.random.default_rng(0)
    bearing, beside = rng.uniform(*BEARING), rng.uniform(-SIDEWAYS, SIDEWAYS)
    mean, difference = rng.uniform(*SPEED) * _heading(bearing), rng.uniform(*DIFFERENCE) * _heading(bearing + beside)
    for number, velocity in enumerate([mean - difference, mean + difference]):
        times, seconds = np.arange(-1.0, 0.8, 0.005), rng.uniform(0.42, 0.48)
        speeds = minimum_jerk(np.clip(1 - np.abs(times) / seconds, 0, 1))
        travelled = 0.005 * (np.cumsum(speeds) - speeds[times <= 0].sum())
        places = rng.normal(RELEASE + rng.normal(0, 0.003, 3) + travelled[:, None] * velocity, 1e-4)
        topics = {
            "/asvm/ee_pose": (2 + times, np.hstack([places, np.tile(DOWN, (len(times), 1))])),
            "/asvm/hand_controller/commands": (2 + times, GRIP * (times[:, None] < 0)),
        }
        write_bag(folder / f"miss{number}", topics)


def _heading(bearing: float) -> Array:
    return np.array([cos(ELEVATION) * cos(bearing), cos(ELEVATION) * sin(bearing), sin(ELEVATION)])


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


class BallBoy(Attendant):
    """Tells how a throw went, once the hand is at rest again, and has the ball back in it by then."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._scored: bool | None = None
        self._resting_for = 0

    def tick(self) -> None:
        super().tick()
        world = self._world
        if self._scored is None and world.object_pose[2] < RIM / 2:
            self._scored = is_in_basket(world)
        self._resting_for = self._resting_for + 1 if np.abs(world.velocities).max() < 0.01 else 0
        if self._scored is not None and self._resting_for > 500:
            world.put_object(compose(world.tool_pose, IN_HAND.object_pose))
            self.verdict, self._scored = self._scored, None


SETTING, ATTENDANT = with_basket(np.array([1.034, 0.616]), 0.028), BallBoy
