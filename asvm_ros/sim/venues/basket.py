"""The robot with a ball in its hand, a basket, and who fetches the ball."""

from dataclasses import replace
from math import cos, pi, sin

import numpy as np

from asvm_ros.arrays import Array, lengths
from asvm_ros.motion.poses import IDENTITY, compose
from asvm_ros.motion.solids import BOX, Shape
from asvm_ros.robot.description import Robot
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.setting import Fixture, Setting
from asvm_ros.sim.things import BALL
from asvm_ros.sim.world import World

RIM, WALL, SIDES, WICKER = 0.25, 0.004, 12, (0.75, 0.55, 0.3, 1.0)  # m above the floor; m
GRIP = 0.045  # m of the fingers
IN_HAND = Setting(
    BALL,
    np.append(Robot().grip, IDENTITY[3:]),
    posture=np.array([0.0, 0.0, 0.0, 0.0, -0.4, 0.0, 1.2, 0.0, -1.54, 1.57]),
    grip=0.041,
    squeeze=GRIP - 0.041,
)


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
