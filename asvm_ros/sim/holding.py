"""The scenario `hold`: a person moves the object in the robot's hand. Also the synthetic teacher, who does the same."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial
from math import radians
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths, minimum_jerk
from asvm_ros.motion.poses import compose, displacement, inverse_pose, quaternion_at, rotated
from asvm_ros.sim import pouring
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.batches import success_rates
from asvm_ros.sim.example import skill_for_scenario
from asvm_ros.sim.guidance import soften_fingers
from asvm_ros.sim.loop import Idle, Loop, Watch
from asvm_ros.sim.mujoco_model import TIMESTEP
from asvm_ros.sim.scenario import Scenario
from asvm_ros.sim.tape import Tape
from asvm_ros.sim.things import PITCHER
from asvm_ros.skills.hold import PRESSURE, Hold
from asvm_ros.skills.holder import Holder
from asvm_ros.skills.teaching import teach

SETTING = replace(pouring.SETTING, touch=True, squeeze=0.0015)
SECOND = replace(SETTING, thing=PITCHER.resized(0.7, 0.7), grip=0.032)
ATTENDANT = Attendant
# The person's grip is a spring across the fingers, and one about the hand's axis; along the other axes it only tugs.
SHIFTING, TWISTING = (1000.0, 10.0), (2.0, 0.02)  # N/m and N·s/m; N·m/rad and N·m·s/rad
SHIFT, TWIST, TUG, SECONDS = 0.015, radians(15), 5.0, (0.5, 1.0)  # m, rad and N at most; s of a move
MOVES, SLIPPED = 3, 0.02  # in an episode; m along the fingers' faces, beyond which the object counts as lost
ROUNDS = (0.5, 1.0)  # shares of SHIFT and TWIST that each round of teaching goes to
SQUEEZES = np.arange(1, 21) * 0.00025  # m, of the fixed grasps that are tried
GENTLE, CREEP = 3.0, 0.01  # N; m/s


class Tussle(NamedTuple):
    kind: str
    succeeded: bool  # the object is kept
    force: float  # N, the peak on any finger


def _move(loop: Loop, goals: Array, seconds: Array) -> float:
    """Through rows of shift, twist and two tugs, and back; then the person lets go. Returns the peak finger force."""
    world, peak = loop.world, 0.0
    rest, axes = world.object_pose, np.array([rotated(quaternion_at(world.tool_pose, 3), tuple(e)) for e in np.eye(3)])
    stations, before = np.vstack([np.zeros(4), goals, np.zeros(4)]), np.zeros(2)
    for start, goal, time in zip(stations[:-1], stations[1:], seconds, strict=True):
        for wanted in start + minimum_jerk(np.linspace(0, 1, round(time / TIMESTEP)))[:, None] * (goal - start):
            moved = displacement(rest, world.object_pose)
            stretch = wanted[:2] - (moved[:3] @ axes[1], moved[3:] @ axes[2])
            (shift, twist), (shifting, twisting), before = stretch, (stretch - before) / TIMESTEP, stretch
            force = (wanted[2], SHIFTING[0] * shift + SHIFTING[1] * shifting, wanted[3]) @ axes
            world.push_object(force, (TWISTING[0] * twist + TWISTING[1] * twisting) * axes[2])
            loop.tick()
            peak = max(peak, loop.sensors.true_touch()[:, PRESSURE].max())
    world.push_object(np.zeros(3), np.zeros(3))
    return peak


def teach_a_round(loop: Loop, folder: Path, share: float, reuse: Path | str = "") -> float:
    """The teacher takes the object round a range's edge, and the robot replays that. Returns the teacher's time."""
    corners = share * np.array([[1, 0], [1, 1], [-1, 1], [-1, -1], [1, -1], [0, 1], [0, -1]]) * [SHIFT, TWIST]
    goals = np.hstack([corners, 0 * corners])[: len(corners) * bool(share)]
    loop.driver, number = Idle(), len(list(folder.glob("*")))
    loop.reset()
    loop.watch = lambda loop: soften_fingers(loop.world)
    loop.run(0.2)
    tape, seconds = Tape(loop), np.ones(len(goals) + 1)
    _move(loop, goals, seconds)
    tape.save(folder / f"take{number:02d}")
    loop.watch, skill = None, teach("hold", folder, reuse=reuse)
    if len(skill.postures):
        loop.driver = Holder(skill, loop.kinematics)
        loop.reset()
        tape = Tape(loop)
        loop.run(60.0, lambda: loop.command.status == "arrived")
        tape.save(folder / f"take{number + 1:02d}")
    return float(seconds.sum())


def write_takes(folder: Path) -> None:
    loop = Loop(SETTING)
    for share in ROUNDS:
        teach_a_round(loop, folder, share)


def tussle(loop: Loop, skill: Hold | None, rng: Generator) -> Tussle:
    """With no skill, the fingers keep the setting's squeeze."""
    loop.driver, world = Holder(skill, loop.kinematics) if skill else Idle(), loop.world
    loop.reset(seed=int(rng.integers(2**32)))
    gripped = compose(inverse_pose(world.tool_pose), world.object_pose)
    loop.run(0.3)
    goals = rng.uniform(-1, 1, (MOVES, 4)) * [SHIFT, TWIST, TUG, TUG]
    force = _move(loop, goals, rng.uniform(*SECONDS, MOVES + 1))
    loop.run(1.0)
    slip = lengths((compose(inverse_pose(world.tool_pose), world.object_pose) - gripped)[[0, 2]])
    return Tussle(
        loop.setting.thing.name if loop.setting.thing else "", world.object_is_held and bool(slip < SLIPPED), force
    )


def range_of(loop: Loop, skill: Hold) -> float:
    """How far, in m, the object can be shifted slowly each way before the fingers resist with more than GENTLE."""
    world, reaches = loop.world, []
    for side in (-1, 1):
        loop.driver = Holder(skill, loop.kinematics)
        loop.reset()
        loop.run(0.3)
        rest, across = world.object_pose[:3], np.array(rotated(quaternion_at(world.tool_pose, 3), (0.0, 1.0, 0.0)))
        stretch = 0.0
        while SHIFTING[0] * abs(stretch) < GENTLE:
            stretch = side * CREEP * (world.time - 0.3) - (world.object_pose[:3] - rest) @ across
            world.push_object(SHIFTING[0] * stretch * across, np.zeros(3))
            loop.tick()
        reaches.append(abs((world.object_pose[:3] - rest) @ across))
    return float(np.mean(reaches))


def teaching_figures() -> dict[str, float]:
    """What a second round gives; and a second object, taught anew, or only put into the hand with the first reused."""
    figures, loop, second = {}, Loop(SETTING), Loop(SECOND)
    with TemporaryDirectory() as folder:
        first, anew, reused = (Path(folder, name) for name in ("first", "anew", "reused"))
        for number, share in enumerate(ROUNDS, 1):
            teach_a_round(loop, first, share)
            figures[f"range_after_round_{number}_mm"] = 1e3 * range_of(loop, teach("hold", first))
        figures["second_object_anew_teaching_s"] = teach_a_round(second, anew, ROUNDS[-1])
        figures["second_object_anew_range_mm"] = 1e3 * range_of(second, teach("hold", anew))
        figures["second_object_reused_teaching_s"] = teach_a_round(second, reused, 0.0, first)
        figures["second_object_reused_range_mm"] = 1e3 * range_of(second, teach("hold", reused, reuse=first))
    return {name: round(value, 1) for name, value in figures.items()}


def _episodes(skill: Hold, seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Tussle]:
    loop = Loop(replace(SETTING, squeeze=float(baseline or SETTING.squeeze)), watch, skill)
    return [tussle(loop, None if baseline else skill, np.random.default_rng([seed, number])) for number in numbers]


class _WithWeakestGrasp(Scenario):
    """The baseline is the weakest fixed grasp that keeps the object as often, which bisection finds."""

    def figures(self, seed: int, episodes: int, watch: Watch | None = None) -> dict[str, Any]:
        ours, tried = self.ours(seed, episodes, watch), dict[float, list[Tussle]]()

        def keeps_as_often(squeeze: float) -> bool:
            tried[squeeze] = self.run(seed, episodes, str(squeeze))
            return sum(each.succeeded for each in tried[squeeze]) >= sum(each.succeeded for each in ours)

        squeeze = SQUEEZES[bisect_left(SQUEEZES[:-1], True, key=keeps_as_often)]
        fixed = tried.get(squeeze) or self.run(seed, episodes, str(squeeze))
        return self.summarise(ours, fixed) | {"baseline_squeeze_mm": round(1e3 * squeeze, 2)} | teaching_figures()


def _summarise(ours: list[Tussle], fixed: list[Tussle]) -> dict[str, Any]:
    force, fixed_force = (float(np.mean([each.force for each in results])) for results in (ours, fixed))
    return success_rates(ours, fixed) | {
        "peak_force_N": round(force, 1),
        "baseline_peak_force_N": round(fixed_force, 1),
        "force_ratio": round(force / fixed_force, 3),
        "greatest_force_N": round(max(each.force for each in ours), 1),
        "baseline_greatest_force_N": round(max(each.force for each in fixed), 1),
    }


def scenario(name: str, model: str | None) -> Scenario:
    return _WithWeakestGrasp(partial(_episodes, skill_for_scenario(name, model)), _summarise)
