"""The scenario `correct`: a synthetic teacher nudges the robot to a mistaught grasp, or one on another object."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.demos.corrections import save_correction
from asvm_ros.demos.read import read_demos
from asvm_ros.demos.take import Take
from asvm_ros.errors import ModelError
from asvm_ros.learning.correction import resized
from asvm_ros.learning.training import train
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import compose, quaternion_at, rotated
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.episode import MAX_DISTANCE
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim import things
from asvm_ros.sim.camera import POOR_CAMERA
from asvm_ros.sim.loop import Watch
from asvm_ros.sim.setting import Setting
from asvm_ros.sim.simulation import Simulation
from asvm_ros.skills.corrector import SETTLING_TIME, Corrector
from asvm_ros.skills.driver import Settings
from asvm_ros.teachers.reach import write_takes

MISTAUGHT, MAX_RUNS, MAX_REUSE_RUNS = 0.04, 3, 9  # m
SIZES, SHAPES = ((0.7, 0.85), (1.15, 1.3)), (0.95, 1.05)  # of the other object's width; of its height over that
# The teacher sees the miss late and a little wrongly, pushes as hard as it looks, and stops when it looks small.
EYE, LATE, GOOD_ENOUGH = 0.0015, 0.3, 0.002  # m per axis, anew in each run; s; m
PUSH, PUSH_PER_METRE, MAX_PUSH, AIM, PATIENCE = 5.0, 500.0, 20.0, 0.2, 4.0  # N, N/m, N; per axis of its direction; s
TIME_LIMIT, GLANCE = 20.0, 0.05  # s
FACING = {"handle": 0.0, "body": np.pi, "top": 0.0}  # the turn of the object that shows each grasp to the robot


class Lesson(NamedTuple):
    kind: str
    runs: int  # corrected, or taught
    error: float  # m, of the worst grasp in the end
    certified: bool

    @property
    def succeeded(self) -> bool:
        return self.error < MAX_DISTANCE and self.certified


class _Classroom:
    def __init__(self, thing: things.Thing, model: Model, rng: Generator, watch: Watch | None) -> None:
        self._thing, self._rng = thing, rng
        self.simulation = Simulation(model, watch, Setting(thing, table=True))
        self.simulation.follow(Corrector(model, self.simulation.kinematics))

    def reach(self, grasp: str) -> float:
        """A run from a new start. Returns how far from the true grasp the robot ends."""
        simulation, rng = self.simulation, self._rng
        place = things.START[:3] + rng.uniform([-0.1, -0.2, 0.05], [0.0, 0.2, 0.15])
        turn = (FACING[grasp] + rng.uniform(-0.5, 0.5)) / 2
        q = np.append([0.3, 0.0, 0.0], simulation.robot.home + rng.uniform(-0.3, 0.3, 7))
        simulation.follow(Corrector(simulation.model, simulation.kinematics))
        simulation.reset(q, np.array([*place, 0, 0, np.sin(turn), np.cos(turn)]), POOR_CAMERA, int(rng.integers(2**32)))
        simulation.driver.configure(Settings(grasp))
        simulation.run(TIME_LIMIT, lambda: simulation.command.status not in ("", "reaching"))
        simulation.run(0.5)
        return float(lengths(self._miss(grasp)))

    def _miss(self, grasp: str) -> Array:
        world = self.simulation.world
        return (compose(world.object_pose, self._thing.true_grasps[grasp]) - world.tool_pose)[:3]

    def nudge(self, grasp: str, folder: Path) -> bool:
        """Returns whether a take came of it."""
        simulation, rng, corrector = self.simulation, self._rng, self.simulation.driver
        wrongly, seen = rng.normal(0, EYE, 3), deque([self._miss(grasp)] * round(LATE / GLANCE))
        for _ in range(round(PATIENCE / GLANCE)):
            seen.append(self._miss(grasp))
            if lengths(miss := seen.popleft() + wrongly) < GOOD_ENOUGH:
                break
            force = min(PUSH + PUSH_PER_METRE * lengths(miss), MAX_PUSH)
            simulation.world.push(np.append(force * unit(unit(miss) + rng.normal(0, AIM, 3)), np.zeros(3)))
            simulation.run(GLANCE)
        simulation.world.push(np.zeros(6))
        simulation.run(3 * SETTLING_TIME, lambda: corrector.correction)
        return bool(corrector.correction and save_correction(folder, *corrector.correction))

    def swap(self, model: Model) -> None:
        """While the robot runs."""
        before, corrector = self.simulation.driver, Corrector(model, self.simulation.kinematics)
        corrector.configure(Settings())
        corrector.succeed(before)
        self.simulation.follow(corrector)
        self.simulation.run(0.2)


def _mistaught(takes: list[Take], rng: Generator, baseline: bool, watch: Watch | None, folder: Path) -> Lesson:
    """The baseline adds the corrected runs as takes like any other."""
    grasp = str(rng.choice(list(FACING)))
    way_in = rotated(quaternion_at(things.PITCHER.true_grasps[grasp], 3), (0.0, 0.0, 1.0))
    error = MISTAUGHT * unit(rng.normal(size=3))
    error *= -np.sign(error @ way_in)  # not into the object, where nobody could have taught it
    takes = [replace(take, positions=take.positions + error * (take.grasp == grasp)) for take in takes]
    room, runs = _Classroom(things.PITCHER, train(takes), rng, watch), 0
    while (miss := room.reach(grasp)) >= MAX_DISTANCE and runs < MAX_RUNS:
        runs += 1
        if room.nudge(grasp, folder):
            room.swap(train(takes + [replace(t, correction=0) if baseline else t for t in read_demos(folder)]))
    return Lesson("taught 4 cm off", runs, miss, room.simulation.model.certified)


def _reused(takes: list[Take], rng: Generator, baseline: bool, watch: Watch | None, folder: Path) -> Lesson:
    """The baseline teaches the new object from nothing: a take of each grasp, and one more of any that is missed."""
    width = rng.uniform(*SIZES[rng.integers(2)])
    thing = things.PITCHER.resized(width, width * rng.uniform(*SHAPES))
    if baseline:
        write_takes(folder, MAX_REUSE_RUNS, int(rng.integers(2**32)), thing)
        fresh = read_demos(folder)
        spare = {grasp: iter([take for take in fresh if take.grasp == grasp]) for grasp in FACING}
        takes = [next(own) for own in spare.values()]
    room, runs = _Classroom(thing, train(takes), rng, watch), len(takes) * baseline
    misses = dict.fromkeys(FACING, np.inf)
    while runs < MAX_REUSE_RUNS and (grasp := next(_missed(room, misses), "")):
        runs += 1
        if baseline:
            room.swap(train(takes := [*takes, next(spare[grasp])]))
        elif room.nudge(grasp, folder):
            corrections = read_demos(folder)
            room.swap(train(resized(takes, corrections, room.simulation.robot) + corrections))
    return Lesson("another size", runs, max(misses.values()), room.simulation.model.certified)


def _missed(room: _Classroom, misses: dict[str, float]) -> Iterator[str]:
    for grasp in misses:
        misses[grasp] = room.reach(grasp)
        if misses[grasp] >= MAX_DISTANCE:
            yield grasp


def _episodes(takes: list[Take], seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Lesson]:
    lessons = []
    for number in numbers:
        with TemporaryDirectory() as folder:
            lesson = (_mistaught, _reused)[number % 2]
            lessons.append(lesson(takes, np.random.default_rng([seed, number]), bool(baseline), watch, Path(folder)))
    return lessons


def _summarise(ours: list[Lesson], baseline: list[Lesson]) -> dict[str, Any]:
    def mean_runs(lessons: list[Lesson]) -> float | None:
        """Of those that succeed."""
        runs = [lesson.runs for lesson in lessons if lesson.succeeded]
        return round(float(np.mean(runs)), 2) if runs else None

    return success_rates(ours, baseline) | {
        "runs_to_correct": mean_runs(ours[::2]),
        "worst_corrected_error_mm": round(1e3 * max(lesson.error for lesson in ours[::2]), 1),
        "runs_to_reuse": mean_runs(ours[1::2]),
        "runs_to_teach_anew": mean_runs(baseline[1::2]),
    }


def scenario(name: str, model: str | None) -> Scenario:
    if model:
        raise ModelError(f"{model}: the scenario {name} trains models of its own; to correct yours, use asvm correct")
    with TemporaryDirectory() as folder:
        write_takes(Path(folder))
        return Scenario(partial(_episodes, read_demos(folder)), _summarise)
