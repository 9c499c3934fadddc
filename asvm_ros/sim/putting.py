"""The scenario `putt`, and the synthetic teacher of its shots."""

from functools import partial
from math import atan2, cos, degrees, pi, sin
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.motion.poses import to_local, to_world
from asvm_ros.sim import green
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.batches import success_rates
from asvm_ros.sim.example import skill_for_scenario
from asvm_ros.sim.green import SETTING
from asvm_ros.sim.loop import Loop, Watch
from asvm_ros.sim.scenario import Scenario
from asvm_ros.sim.tape import Script, Tape
from asvm_ros.sim.things import BALL_RADIUS
from asvm_ros.sim.world import World
from asvm_ros.skills.driver import Settings
from asvm_ros.skills.putt import Putt
from asvm_ros.skills.putter import Putter

SHOTS, SWING = 8, 0.3  # m
# The teacher's feel for the green: the ball's rolling speed over the club's, its braking, and how far past it aims.
LAUNCH, BRAKING, PAST = 1.37, 0.35, 0.25  # m/s², m
SPEED_SCATTER, AIM_SCATTER = 0.015, np.radians(0.6)
PUSH, PUSH_TIME, PUSHED_AT = (100.0, 200.0), 0.08, (0.15, 0.25)  # N; s; m before the ball
SPEED_TOLERANCE, ANGLE_TOLERANCE, TIME_LIMIT = 0.02, 2.0, 30.0  # a share; degrees; s


class Stroke(NamedTuple):
    kind: str
    succeeded: bool  # holed
    speed_error: float  # a share of the chosen speed, at the ball
    angle_error: float  # degrees
    swings: int


def _guess(ball: Array) -> Array:
    """The club's velocity, from the teacher's picture of the green."""
    way = (green.HOLE - ball)[:2]
    pull, velocity = -9.81 * 5 / 7 * green.SLOPE[:2], unit(way) * np.sqrt(2 * BRAKING * (lengths(way) + PAST))
    for _ in range(4):
        place, v = np.zeros(2), velocity.copy()
        while place @ way < way @ way and v @ way > 0:
            v += 0.01 * (pull - BRAKING * unit(v))
            place += 0.01 * v
        velocity += 0.4 * (way - place) + 0.3 * unit(way) * (np.sqrt(2 * BRAKING * PAST) - lengths(v))
    return np.array(velocity / LAUNCH)


def _swing(ball: Array, speed: float, direction: float, length: float, time: float) -> Array:
    """A pendulum's half period, after a short wait, with the ball at its lowest point."""
    along = -length * cos(min(max(time - 0.3, 0.0) * speed / length, pi))
    ahead, raised = along - BALL_RADIUS - green.CLUB_HEAD[0] / 2 + 0.02, green.CLUB_LENGTH + 0.2 * along**2
    turn = [cos(direction / 2), sin(direction / 2), 0.0, 0.0]  # pointing down
    return np.append(ball[:3] + np.array([ahead * cos(direction), ahead * sin(direction), raised]), turn)


def write_takes(folder: Path, seed: int = 0, shots: int = SHOTS) -> None:
    """From places all over the range. The teacher tries until the ball drops, and keeps that take."""
    rng, loop = np.random.default_rng(seed), Loop(SETTING)
    for number, distance in enumerate(np.linspace(*green.DISTANCE, shots)):
        ball = green.ball_at(green.ASIDE[number % 2] * rng.uniform(0.5, 1.0), -distance)
        velocity = _guess(ball)
        for _ in range(20):
            speed = float(lengths(velocity)) * rng.normal(1, SPEED_SCATTER)
            direction = atan2(velocity[1], velocity[0]) + rng.normal(0, AIM_SCATTER)
            pose_at = partial(_swing, ball, speed, direction, SWING * rng.uniform(0.9, 1.1))
            loop.reset()
            frame, q = loop.percept.fixed_frame, np.append([0.0, ball[1] - 0.2, 0.0], loop.world.q[3:])
            loop.reset(loop.posture_at(pose_at(0.0), q), ball, seed=int(rng.integers(2**32)))
            loop.world.let_object_go()
            loop.driver, loop.percept.fixed_frame = Script(pose_at), frame
            tape = Tape(loop)
            loop.run(1.5)
            loop.run(8.0, lambda: green.is_over(loop.world))
            loop.run(0.6)
            if green.is_holed(loop.world):
                tape.save(folder / f"shot{number:02d}")
                break
            tape.stop()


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


class Caddie(Attendant):
    """Lays a new ball down once the last has been hit, and has come to rest."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._rng, self._tee, self._over_for = np.random.default_rng(0), world.object_pose, 0
        world.let_object_go()

    def tick(self) -> None:
        world = self._world
        if self._over_for or (lengths(world.object_pose[:3] - self._tee[:3]) > 0.2 and green.is_over(world)):
            self._over_for += 1
        if self._over_for > 2000:
            self._tee, self._over_for = green.draw_ball(self._rng), 0
            world.put_object(self._tee)
            world.let_object_go()


ATTENDANT = Caddie
