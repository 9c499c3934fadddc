"""One control tick, with no ROS in it: poses in, a twist and a finger command out."""

from collections.abc import Iterable
from math import inf, isnan, radians, sqrt
from os import PathLike
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.errors import ModelError
from asvm_ros.motion.field import ATTRACTOR, height, modulated
from asvm_ros.motion.model import Model, load
from asvm_ros.motion.poses import IDENTITY, product, quaternion_at, rotated, to_local, turn_between
from asvm_ros.motion.vectors import ZERO, Vector, capped, cross, minus, norm, plus, scaled, store, vector_at

HYSTERESIS = 0.3  # in h, whose margin is 1: how much better another grasp must be
MAX_SPEED, MAX_TURN_RATE = 1.0, 1.5  # m/s, rad/s
BRAKING = 1.0  # m/s², on the way into a grasp
POSITION_GAIN, TURN_GAIN = 5.0, 5.0  # 1/s at the grasp
NEAR = 0.5  # m from the grasp, where the wrist turns at half its full rate
STANDOFF = 0.15  # m per rad of wrist error that the hand keeps from the grasp until it has turned
ARRIVED_DISTANCE, ARRIVED_ANGLE = 0.002, radians(1.0)  # arrival ends at twice these
STILL = np.zeros(6)
OPEN = 0.0


class Command(NamedTuple):
    twist: Array  # (6,) m/s and rad/s of the tool's origin, along the world's axes
    closure: float  # of the fingers: 0 is open, 1 is shut
    grasp: int
    arrived: bool


class Reacher:
    """Follows a model towards the best grasp. Poses are (7,): position, then a unit quaternion in ROS order."""

    def __init__(self, model: Model, speed_scale: float = 1.0) -> None:
        if model.dimension != 3:
            raise ModelError("the model is 2-D, and the robot needs takes with x, y and z")
        self.model, self.speed_scale = model, speed_scale
        unknown = np.full((len(model.grasps), 4), np.nan)
        self._orientations = unknown if model.orientations is None else model.orientations
        self._allowed = np.ones(len(model.grasps), np.bool_)
        self.reset()
        self.step(IDENTITY)  # compiles now, not in the loop
        self.reset()

    def reset(self) -> None:
        """Forget the grasp last chosen."""
        self._arrived, self._grasp = False, -1

    def restrict(self, pinned: str = "", disabled: Iterable[str] = ()) -> None:
        """Use only the pinned grasp, if one is named, and none of the disabled ones."""
        names, disabled = self.model.grasps, set(disabled)
        if unknown := sorted((disabled | {pinned}) - {"", *names}):
            raise ModelError(f"no grasp {unknown[0]!r}; the model has {', '.join(names)}")
        self._allowed = np.array([name not in disabled and pinned in ("", name) for name in names])

    def step(self, tool_pose: Array, object_pose: Array = IDENTITY, object_twist: Array = STILL) -> Command:
        """With no grasp allowed, the twist is zero and the grasp is −1."""
        twist = np.zeros(6)
        constants, terms, nominal = self.model.field
        self._grasp, distance, angle = _reach(
            constants, terms, nominal, self._orientations, self._allowed, self._grasp, self.speed_scale,
            tool_pose, object_pose, object_twist, twist,
        )  # fmt: skip
        slack = 2.0 if self._arrived else 1.0
        self._arrived = distance < slack * ARRIVED_DISTANCE and angle < slack * ARRIVED_ANGLE
        return Command(twist, OPEN, self._grasp, self._arrived)


def load_reacher(path: str | PathLike[str]) -> Reacher:
    model = load(path)
    try:
        return Reacher(model)
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from error


@compiled
def _choose(constants: Array, terms: Array, allowed: Array, current: int, x: Vector) -> tuple[int, Vector]:
    best, greatest, best_gradient = -1, -inf, ZERO
    for grasp in range(len(constants)):
        if allowed[grasp]:
            value, gradient = height(constants, terms, grasp, x)
            if grasp == current:
                value += HYSTERESIS
            if value > greatest:
                best, greatest, best_gradient = grasp, value, gradient
    return best, best_gradient


@compiled
def _reach(
    constants: Array,
    terms: Array,
    nominal: Array,
    orientations: Array,
    allowed: Array,
    current: int,
    speed_scale: float,
    tool: Array,
    target: Array,
    target_twist: Array,
    twist: Array,
) -> tuple[int, float, float]:
    """Fills the twist. Returns the grasp, and the distance and angle left to it."""
    x, object_rotation = to_local(target, vector_at(tool, 0)), quaternion_at(target, 3)
    grasp, gradient = _choose(constants, terms, allowed, current, x)
    if grasp < 0:
        return grasp, inf, inf
    distance = norm(minus(vector_at(constants[grasp], ATTRACTOR), x))
    turn = ZERO
    if not isnan(orientations[grasp, 3]):
        turn = turn_between(quaternion_at(tool, 3), product(object_rotation, quaternion_at(orientations[grasp], 0)))
    nearness = 1.0 / (1.0 + (distance / NEAR) ** 2)

    room = max(distance - STANDOFF * min(norm(turn), 1.5), 0.1 * distance)
    limit = min(MAX_SPEED, sqrt(2 * BRAKING * room), POSITION_GAIN * room)
    learned = rotated(object_rotation, capped(modulated(constants[grasp], nominal[grasp], x, gradient), limit))
    # Only a hand near the grasp goes round with the object. A far one lets it turn, and takes the grasp that comes.
    spin = scaled(nearness**4, vector_at(target_twist, 3))
    carried = plus(vector_at(target_twist, 0), 1.0, cross(spin, minus(vector_at(tool, 0), vector_at(target, 0))))
    turning = scaled(nearness, capped(scaled(TURN_GAIN, turn), MAX_TURN_RATE))
    store(twist, 0, capped(plus(carried, speed_scale, learned), speed_scale * MAX_SPEED))
    store(twist, 3, capped(plus(spin, speed_scale, turning), speed_scale * MAX_TURN_RATE))
    return grasp, distance, norm(turn)
