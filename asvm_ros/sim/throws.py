"""Objects dropped and tossed at the waiting robot, as config/throws.yaml has them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import yaml
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, unit
from asvm_ros.files import share
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.camera import FAST_CAMERA
from asvm_ros.sim.setting import Setting
from asvm_ros.sim.things import Thing
from asvm_ros.sim.world import World
from asvm_ros.skills.flight_law import GRAVITY

READY = np.array([0.0, 0.0, 0.0, 0.3, 0.14, 0.0, 1.24, 0.0, 0.97, -0.32])  # palm up, and high, for long levers
ELSEWHERE = np.array([5.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0])  # m from the robot, where flights are recorded
WAIT, ROUND = 3000, 6000  # ticks


class Throw(NamedTuple):
    kind: str  # "drop" or "toss"
    pose: Array  # (7,) at the release
    twist: Array  # (6,) in the world
    seconds: float  # to the aim


@cache
def distribution() -> dict[str, Any]:
    return dict(yaml.safe_load(share("config/throws.yaml").read_text()))


@cache
def _waiting_grip() -> Array:
    return Kinematics(Robot()).pose(READY, "grip")[:3]


def draw_throw(rng: Generator) -> Throw:
    def drawn(name: str) -> float:
        return rng.uniform(*distribution()[name])

    gravity = np.array(GRAVITY)
    if rng.random() < distribution()["drop_share"]:
        kind, origin = "drop", np.array([0.0, 0.0, drawn("drop_height")])
        seconds = float(np.sqrt(2 * origin[2] / -gravity[2]))
    else:
        kind, distance, bearing, seconds = "toss", drawn("toss_distance"), drawn("toss_bearing"), drawn("toss_time")
        origin = np.array([distance * np.cos(bearing), distance * np.sin(bearing), drawn("toss_height")])
    velocity = -origin / seconds - gravity * seconds / 2
    aim = _waiting_grip() + drawn("miss") * unit(np.cross(velocity + gravity * seconds, rng.normal(size=3)))
    tilt = Rotation.from_rotvec(drawn("tilt") * unit(rng.normal(size=3) * [1, 1, 0]))
    turn = tilt * Rotation.from_rotvec([0, 0, rng.uniform(-np.pi, np.pi)])
    spin = drawn("spin") * unit(rng.normal(size=3))
    return Throw(kind, np.append(aim + origin, turn.as_quat()), np.append(velocity, spin), seconds)


def setting_for(thing: Thing) -> Setting:
    return Setting(thing, ELSEWHERE + np.eye(7)[6], posture=READY, camera=FAST_CAMERA)


class Thrower(Attendant):
    """Takes the object, holds it up while the robot gets ready, and throws it; again and again."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._rng, self._ticks = np.random.default_rng(0), 0

    def tick(self) -> None:
        if self._ticks % ROUND == 0:
            self._throw = draw_throw(self._rng)
            self._world.put_object(self._throw.pose)
        elif self._ticks % ROUND == WAIT:
            self._world.let_object_go(self._throw.twist)
        self._ticks += 1
