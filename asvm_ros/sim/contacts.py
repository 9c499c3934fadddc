"""What MuJoCo's contacts say of the robot and the object."""

from typing import Any, NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.robot.description import Robot

CLOSING = 0.001  # m of a finger's command
ROBOT, HAND, FINGER, OBJECT = 1, 2, 4, 8  # what a geom is, as bits


class Verdict(NamedTuple):
    collides: bool  # the robot touches anything, or itself; closing fingers may touch the object
    grips: bool  # closing fingers touch the object
    holds: bool  # and nothing but the hand does


class Contacts:
    def __init__(self, robot: Robot, model: Any, data: Any, object_body: int, finger_commands: Array) -> None:
        bodies, fingers = model.geom_bodyid, [model.joint(name).bodyid[0] for name in robot.finger_joints]
        self._parts = ROBOT * (model.body_rootid[bodies] == model.body(robot.tool_frame).rootid)
        self._parts += HAND * np.isin(bodies, [*fingers, model.body("palm").id])
        self._parts += FINGER * np.isin(bodies, fingers) + OBJECT * (bodies == object_body)
        self._data, self._finger_commands = data, finger_commands
        _judge(data.contact.geom, self._parts, finger_commands)  # compiles now, not in the loop

    def judge(self) -> Verdict:
        if not self._data.ncon:
            return Verdict(False, False, False)
        return Verdict(*_judge(self._data.contact.geom, self._parts, self._finger_commands))


@compiled
def _judge(pairs: Array, parts: Array, fingers: Array) -> tuple[bool, bool, bool]:
    closing, collides, grips, rests = fingers.max() > CLOSING, False, False, False
    for first, second in pairs:
        both = parts[first] | parts[second]
        gripping = closing and both & FINGER != 0 and both & OBJECT != 0
        collides, grips = collides or (both & ROBOT != 0 and not gripping), grips or gripping
        rests = rests or (both & OBJECT != 0 and both & HAND == 0)
    return collides, grips, grips and not rests
