"""One tick of adaptive grasping: touch in, a position for each finger out. The arm stays still."""

from math import sqrt

import numpy as np

from asvm_ros.arrays import Array, arc_length, interpolate
from asvm_ros.compiled import compiled
from asvm_ros.errors import RobotError
from asvm_ros.motion.mixture import Regression
from asvm_ros.motion.poses import STILL
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.least_squares import factor, inner, solve
from asvm_ros.robot.reacher import Command
from asvm_ros.skills.driver import BEFORE_THE_RUN, TOUCH, UNCHANGED, Driver, Percept
from asvm_ros.skills.hold import CONTACT, NORMAL, POSITION, PRESSURE, Hold
from asvm_ros.skills.timing import at

YIELDING = 0.015  # m/s of a finger for each N of error; more makes a slipping contact chatter
COASTING, COASTING_TIME = 0.95, 0.01  # the share of the object's motion that the fingers keep up unpushed; s
LONGEST_STEP = 0.004  # s: a slower loop yields more slowly, and so stays stable
CENTRING, HOLDING_ON = 20.0, 1500.0  # N/m, within the taught range and beyond it
RANGE = 2.5  # deviations
FEELING = 0.02  # s, the time constant of the normals' filter
LEAD = 0.012  # m by which a command may be ahead of its finger
GRIP_TIME, REPLAY_SPEED, REPLAY_STEP = 0.3, 0.025, 0.001  # s of contact before a replay; m/s; m


class Holder(Driver):
    """It replays the postures that are new, if there are any, and then holds."""

    needs = (TOUCH,)

    def __init__(self, skill: Hold, kinematics: Kinematics) -> None:
        robot, self._grip = kinematics.robot, skill.grip.copy()
        if robot.finger_commands != (fingers := skill.grip.shape[1]):
            raise RobotError(f"the skill has {fingers} fingers, and the robot's hand takes {robot.finger_commands}")
        robot.check_grip(skill.grip[POSITION].max())
        self._travel, self._speed = robot.finger_travel, robot.finger_speed
        self._regression = Regression(skill.contacts, 3 * fingers) if len(skill.contacts) else None
        self._familiar = RANGE + sqrt(3 * fingers)  # a usual sample is this root from its mean
        way = np.vstack([skill.grip[POSITION], skill.postures, skill.grip[POSITION]])
        along = arc_length(way)
        self._replay = interpolate(np.arange(0, along[-1], REPLAY_STEP), along, way) if along[-1] else way[:0]
        self._place, self._rigid = 0.0, 1e-12 * np.eye(fingers)
        self._gripped_for: float = 0.0
        self.release()
        _adjust(np.ones((fingers, 5)), way[0], way[0], way[0], self._rigid, 0.0, 0.0, 0.0, np.zeros((2, fingers)))
        _feel(np.ones((fingers, 5)), 0.0, np.zeros(3 * fingers))  # compiles now, not in the loop

    @property
    def hand_state(self) -> str:
        return "holding" if self._gripped_for else "closing"

    @property
    def carries(self) -> bool:
        return self._gripped_for > 0

    def succeed(self, before: Driver) -> None:
        """New postures are replayed at the next activation, when the teacher has let go and is recording."""
        if isinstance(before, Holder):
            self._gripped_for, self._place = before._gripped_for, float(len(self._replay))
        else:
            super().succeed(before)

    def activate(self) -> None:
        if self._place >= len(self._replay) - 1:
            self._place = 0.0

    def reset(self) -> None:
        self._motion: Array | None = None
        self.stage = None

    def release(self) -> None:
        self._gripped_for, self._normals = 0.0, np.zeros(3 * self._grip.shape[1])
        self.reset()

    def step(self, percept: Percept) -> Command:
        touch, interval = percept.touch, percept.interval
        if len(touch) != self._grip.shape[1]:
            return Command(STILL, UNCHANGED, -1, f"stopped: touch has {len(touch)} fingers, not {self._grip.shape[1]}")
        if self._motion is None:  # from a firm grip, so that taking over drops nothing
            firm = touch[:, POSITION] + (touch[:, PRESSURE] > CONTACT) * LEAD / 6
            self._motion = np.array([firm, 0 * firm])
        self._gripped_for = self._gripped_for + interval if _feel(touch, interval, self._normals) else 0.0
        replaying = self._place < len(self._replay) - 1
        (posture, pressures), covariance, self.stage = self._grip, self._rigid, BEFORE_THE_RUN
        if replaying and self._gripped_for > GRIP_TIME:
            self._place += self._speed_scale * REPLAY_SPEED * interval / REPLAY_STEP
            posture, self.stage = at(self._replay, self._place), min(self._place / (len(self._replay) - 1), 1.0)
        elif self._regression and self._gripped_for and not replaying:
            mean, covariance, _ = self._regression(self._normals, self._familiar)
            (posture, pressures), covariance = mean.reshape(2, -1), covariance[: len(touch), : len(touch)].copy()
        centre = self._grip[POSITION]
        _adjust(touch, posture, pressures, centre, covariance, self._travel, self._speed, interval, self._motion)
        status = "arrived" if self._gripped_for and not replaying else "reaching"
        return Command(STILL, UNCHANGED, -1, status, fingers=self._motion[0].copy())


@compiled
def _feel(touch: Array, interval: float, normals: Array) -> bool:
    """Updates the normals; a finger that touches nothing keeps its last. Returns whether the hand holds something."""
    touching = 0
    for finger in range(len(touch)):
        if inner(touch[finger, NORMAL:], touch[finger, NORMAL:]) > 0.25:
            touching += 1
            own = normals[3 * finger : 3 * finger + 3]
            share = min(interval / FEELING, 1.0) if inner(own, own) else 1.0
            for axis in range(3):
                own[axis] += share * (touch[finger, NORMAL + axis] - own[axis])
    return touching > 1


@compiled
def _apart(motions: Array, pressures: Array) -> Array:
    """Less what all fingers close together: that is the object's width, and pressure's job."""
    return motions - inner(motions, pressures) / max(pressures.sum(), CONTACT)


@compiled
def _adjust(
    touch: Array,
    posture: Array,
    pressures: Array,
    centre: Array,
    covariance: Array,
    travel: float,
    speed: float,
    interval: float,
    motion: Array,
) -> None:
    """Each finger blends pressure and position feedback. Position takes over where the taught range ends.

    It updates `motion`, whose rows are the fingers' commands and how fast they have lately followed the object.
    """
    positions, commands, following = touch[:, POSITION], motion[0], motion[1]
    offsets, from_centre = _apart(positions - posture, pressures), _apart(positions - centre, pressures)
    whitened, root = offsets.copy(), covariance.copy()
    factor(root, 0, len(root))
    solve(root, len(root), whitened)
    beyond = max(1.0 - RANGE / max(sqrt(abs(inner(offsets, whitened))), 1e-9), 0.0)
    step, rates = min(interval, LONGEST_STEP), np.empty(len(commands))
    for finger, position in enumerate(positions):
        error = max(pressures[finger], CONTACT) - touch[finger, PRESSURE]
        # A finger only ever pushes the object back: one that gave way instead would loosen the grip.
        error += max(-HOLDING_ON * beyond * offsets[finger] - CENTRING * from_centre[finger], 0.0)
        rates[finger] = min(max(YIELDING * error + (0.0 if beyond else COASTING * following[finger]), -speed), speed)
        command = commands[finger] + step * rates[finger]
        commands[finger] = min(max(command, position - LEAD, 0.0), position + LEAD, travel)
    following += step / COASTING_TIME * (_apart(rates, pressures) - following)
