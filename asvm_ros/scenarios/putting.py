"""The scenario `putt`: hole balls from places that were not taught, pushed or not."""

from functools import partial
from math import atan2, cos, degrees, sin
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.motion.poses import to_local, to_world
from asvm_ros.scenarios.batches import success_rates
from asvm_ros.scenarios.scenario import Scenario
from asvm_ros.sim import green
from asvm_ros.sim.green import SETTING
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.skills.driver import Settings
from asvm_ros.skills.putt import Putt
from asvm_ros.skills.putter import Putter
from asvm_ros.teachers.example import skill_for_scenario

PUSH, PUSH_TIME, PUSHED_AT = (100.0, 200.0), 0.08, (0.15, 0.25)  # N; s; m before the ball
SPEED_TOLERANCE, ANGLE_TOLERANCE, TIME_LIMIT = 0.02, 2.0, 30.0  # a share; degrees; s


class Stroke(NamedTuple):
    kind: str
    succeeded: bool  # holed
    speed_error: float  # a share of the chosen speed, at the ball
    angle_error: float  # degrees
    swings: int


def _nearest_shot(skill: Putt, ball: Array) -> tuple[float, float]:
    """Its speed and direction, as they were."""
    return tuple(skill.taught[lengths(skill.takes[:, 0] - ball).argmin()].tolist())


def _putt(loop: Loop, skill: Putt, rng: Generator, baseline: bool) -> Stroke:
    ball, pushed, world = green.draw_ball(rng), rng.random() < 0.5, loop.world
    push = np.append(rng.uniform(*PUSH) * unit(rng.normal(size=3) * [1, 0, 1]), np.zeros(3))
    push[2], pushed_at = abs(push[2]), rng.uniform(*PUSHED_AT)  # a push downwards would only jam the club
    loop.driver = putter = Putter(skill, loop.kinematics)
    loop.reset(None, ball, seed=int(rng.integers(2**32)))
    world.let_object_go()
    if baseline:
        putter.configure(
            Settings(shot=_nearest_shot(skill, np.array(to_local(loop.percept.fixed_frame, tuple(ball[:3])))))
        )

    def head() -> Array:
        return np.array(to_world(world.tool_pose, (0.0, 0.0, green.CLUB_LENGTH)))

    if pushed:
        loop.run(TIME_LIMIT, lambda: putter.state == "swinging" and lengths(head() - ball[:3]) < pushed_at)
        world.push(push)
        loop.run(PUSH_TIME)
        world.push(np.zeros(6))
    heads, states = [head()] * 7, [putter.state]
    while world.time < TIME_LIMIT and lengths(world.object_velocity) < 0.05:
        loop.tick()
        heads = [*heads[1:], head()]
        states += [putter.state] * (putter.state != states[-1])
    velocity = (heads[4] - heads[0]) / 0.004  # just before the contact
    wanted = putter.speed * np.array([cos(putter.direction), sin(putter.direction), 0.0])
    speed_error = abs(float(lengths(velocity)) / max(putter.speed, 1e-9) - 1)
    angle_error = degrees(atan2(lengths(np.cross(velocity, wanted)), velocity @ wanted))
    loop.run(0.3)
    loop.run(8.0, lambda: green.is_over(world))
    kind = "pushed" if pushed else "undisturbed"
    return Stroke(kind, green.is_holed(world), speed_error, angle_error, states.count("swinging"))


def _episodes(skill: Putt, seed: int, baseline: str, watch: Watch | None, numbers: range) -> list[Stroke]:
    loop = Loop(SETTING, watch, skill)
    return [_putt(loop, skill, np.random.default_rng([seed, number]), bool(baseline)) for number in numbers]


def _summarise(strokes: list[Stroke], baseline: list[Stroke]) -> dict[str, Any]:
    true = [stroke.speed_error < SPEED_TOLERANCE and stroke.angle_error < ANGLE_TOLERANCE for stroke in strokes]
    return success_rates(strokes, baseline) | {
        "within_2_percent_and_2_deg": round(float(np.mean(true)), 4),
        "worst_speed_error_percent": round(100 * max(stroke.speed_error for stroke in strokes), 2),
        "worst_direction_error_deg": round(max(stroke.angle_error for stroke in strokes), 2),
        "swung_again": sum(stroke.swings > 1 for stroke in strokes),
    }


def scenario(name: str, model: str | None) -> Scenario:
    return Scenario(partial(_episodes, skill_for_scenario(name, model)), _summarise)
