"""The scenario `hold`: a person moves the object in the robot's hand."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import lengths
from asvm_ros.motion.poses import compose, inverse_pose, quaternion_at, rotated
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim.loop import Idle, Loop, Watch
from asvm_ros.sim.things import PITCHER
from asvm_ros.sim.venues.hold import SETTING
from asvm_ros.skills.hold import Hold
from asvm_ros.skills.holder import Holder
from asvm_ros.skills.teaching import teach
from asvm_ros.teachers.example import skill_for_scenario
from asvm_ros.teachers.hold import ROUNDS, SHIFT, SHIFTING, TWIST, move_object, teach_a_round

SECOND = replace(SETTING, thing=PITCHER.resized(0.7, 0.7), grip=0.032)
TUG, SECONDS = 5.0, (0.5, 1.0)  # N at most; s of a move
MOVES, SLIPPED = 3, 0.02  # in an episode; m along the fingers' faces, beyond which the object counts as lost
SQUEEZES = np.arange(1, 21) * 0.00025  # m, of the fixed grasps that are tried
GENTLE, CREEP = 3.0, 0.01  # N; m/s


class Tussle(NamedTuple):
    kind: str
    succeeded: bool  # the object is kept
    force: float  # N, the peak on any finger


def tussle(loop: Loop, skill: Hold | None, rng: Generator) -> Tussle:
    """With no skill, the fingers keep the setting's squeeze."""
    loop.driver, world = Holder(skill, loop.kinematics) if skill else Idle(), loop.world
    loop.reset(seed=int(rng.integers(2**32)))
    gripped = compose(inverse_pose(world.tool_pose), world.object_pose)
    loop.run(0.3)
    goals = rng.uniform(-1, 1, (MOVES, 4)) * [SHIFT, TWIST, TUG, TUG]
    force = move_object(loop, goals, rng.uniform(*SECONDS, MOVES + 1))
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
