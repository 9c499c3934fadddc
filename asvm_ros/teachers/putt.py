"""Synthetic shots: a script that reads the green roughly, and tries until the ball drops."""

from functools import partial
from math import atan2, cos, pi, sin
from pathlib import Path

import numpy as np

from asvm_ros.arrays import Array, lengths, unit
from asvm_ros.sim import green
from asvm_ros.sim.green import SETTING
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.things import BALL_RADIUS
from asvm_ros.teachers.tape import Script, Tape

SHOTS, SWING = 8, 0.3  # m
# The teacher's feel for the green: the ball's rolling speed over the club's, its braking, and how far past it aims.
LAUNCH, BRAKING, PAST = 1.37, 0.35, 0.25  # m/s², m
SPEED_SCATTER, AIM_SCATTER = 0.015, np.radians(0.6)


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
