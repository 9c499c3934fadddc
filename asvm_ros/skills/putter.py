"""One tick of hitting: wait for the ball, go behind it, swing, and brake."""

from collections import deque
from math import cos, dist, inf, sin

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.mixture import Regression
from asvm_ros.motion.poses import IDENTITY, STILL, compose, quaternion_at, rotated, to_local, turn_between
from asvm_ros.motion.reach_law import approach
from asvm_ros.motion.transit import go_to
from asvm_ros.motion.vectors import ZERO, Vector, scaled
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command
from asvm_ros.skills.driver import OBJECT, TRANSIT_SPEED, Driver, Percept, Settings, is_there, moving
from asvm_ros.skills.putt import HOLE_RADIUS, SHORTEST_SWING, Putt, situation
from asvm_ros.skills.shots import RESTING_TIME, RESTING_WITHIN

STRANGE = 4.0  # deviations from the taught places, beyond which a ball is left alone
OFF_GREEN = 0.03  # m above or below every taught ball
CLEARANCE, NEAR_ENOUGH = 0.08, (0.02, 0.1)  # m, by which the club passes over the ball; m and rad from a waypoint
STRAIGHT, EASED = 0.06, 0.06  # m before the ball that are straight and steady; m before those, that lead into them
FOLLOW_THROUGH, FINISH = 0.03, 0.15  # m past the ball, where the braking starts, and where it has ended
PULL, ACCELERATION = 20.0, 7.0  # 1/s, back to the swing's path; m/s²
SLOWEST = 0.2  # of the speed at the ball
OFF_LINE = 0.012  # m: a swing that is still this far from its path when it must brake for the ball starts again
LAST_CHANCE = 0.03  # m of the swing in which that is looked for, at least


class Putter(Driver):
    needs = (OBJECT,)

    def __init__(self, skill: Putt, kinematics: Kinematics) -> None:
        self._skill, self._shots, self._swing = skill, Regression(skill.shots, 2), Regression(skill.swing, 1)
        self._length, self._chosen = max(skill.length, SHORTEST_SWING), (0.0, 0.0)
        self._robot, self._seen = kinematics.robot, deque[tuple[float, Array]]()
        self._ball: Array | None = None  # while it rests
        self.speed = self.direction = 0.0  # of the shot under way, in m/s, and in rad about the fixed frame's z
        self.reset()
        self._hit = self._line = IDENTITY
        self._swing_on(IDENTITY, 0.0)  # compiles now, not in the loop
        go_to(IDENTITY, IDENTITY, 1.0, 0.0, self._twist)
        self.reset()

    def reset(self) -> None:
        self.state, self._twist, self._aimed_at = "waiting", STILL.copy(), (inf, inf, inf)

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        if self.state == "addressing" and settings.shot != self._chosen:
            self.state = "waiting"
        self._chosen = settings.shot

    def see(self, pose: Array, time: float) -> None:
        self._seen.append((time, pose[:3]))
        if abs(time - self._seen[0][0]) > RESTING_TIME:
            places = np.array([place for _, place in self._seen])
            early, late = np.median(places[: len(places) // 2], axis=0), np.median(places[len(places) // 2 :], axis=0)
            self._ball = (early + late) / 2 if dist(early, late) < RESTING_WITHIN else None
            for _ in range(max(len(places) // 4, 1)):
                self._seen.popleft()

    def step(self, percept: Percept) -> Command:
        interval = percept.interval
        if self.state == "swinging":
            self._swing_on(percept.tool, interval)
            return moving(self._twist)
        if self.state == "addressing" and self._ball is not None and dist(self._ball, self._aimed_at) < RESTING_WITHIN:
            self._address(percept)
            return moving(self._twist)
        for start in (0, 3):
            approach(self._twist, start, ZERO, ACCELERATION * interval)
        if self._twist.any():
            return moving(self._twist)
        return moving(STILL, self._aim(percept))

    def _aim(self, percept: Percept) -> str:
        skill, frame = self._skill, percept.fixed_frame
        hit = self.state == "hit"
        if self._ball is None or (hit and dist(self._ball, self._aimed_at) < RESTING_WITHIN):
            return "arrived" if hit else "stopped: the ball is not at rest"
        place = np.array(to_local(frame, tuple(self._ball)))
        seen = situation(place, skill.hole, skill.facing)
        if np.abs(skill.takes[:, 0, 2] - place[2]).min() > OFF_GREEN or seen[0] ** 2 < HOLE_RADIUS:
            return "arrived" if hit else "stopped: the ball is not on the green"
        (speed, aside), _, strangeness = self._shots(seen)
        if strangeness > STRANGE and not self._chosen[0]:
            return "arrived" if hit else "stopped: the ball lies far from where it was taught"
        self.speed, self.direction = self._chosen if self._chosen[0] else (speed, skill.facing + seen[1] + aside)
        heading = compose(frame, np.array([0, 0, 0, 0, 0, sin(self.direction / 2), cos(self.direction / 2)]))
        ball = np.append(self._ball, heading[3:])
        self._hit = compose(ball, np.append(skill.address, skill.orientation))
        self._line, self._aimed_at = np.append(self._hit[:3], heading[3:]), tuple(self._ball)
        # Over the finish first: the base then drives to where the arm reaches the whole swing.
        above = self._at(FINISH, CLEARANCE)
        lifted = np.array([*percept.tool[:2], max(percept.tool[2], above[2]), *percept.tool[3:]])
        self._route = [lifted, above, self._at(-self._length, CLEARANCE), self._at(-self._length)]
        if not self._robot.may_visit([*self._route[1:], self._hit]):
            self.state = "waiting"
            return "stopped: the swing would leave the workspace"
        self.state = "addressing"
        return "reaching"

    def _at(self, ahead: float, raised: float = 0.0) -> Array:
        """The hand's pose on the swing's path."""
        left, up, _ = self._taught(-ahead)
        return np.append(compose(self._line, np.array([ahead, left, up + raised, 0, 0, 0, 1]))[:3], self._hit[3:])

    def _taught(self, to_go: float) -> tuple[float, float, float]:
        """Left and up of the line, and the share of the speed, eased into a straight and steady hit."""
        left, up, share = self._swing([min(max(to_go / self._length, 0.0), 1.0)]).mean.tolist()
        taught = min(max((to_go - STRAIGHT) / EASED, 0.0), 1.0) ** 2
        return taught * left, taught * up, max(1 + taught * (share - 1), SLOWEST)

    def _address(self, percept: Percept) -> None:
        left = go_to(percept.tool, self._route[0], self._speed_scale * TRANSIT_SPEED, percept.interval, self._twist)
        if len(self._route) == 1:
            self.state = "swinging" if is_there(left) else self.state
        elif left[0] < NEAR_ENOUGH[0] and left[1] < NEAR_ENOUGH[1]:
            del self._route[0]
            if len(self._route) == 1 and self._aim(percept) == "reaching":  # the ball may have crept on
                del self._route[:-1]

    def _swing_on(self, tool: Array, interval: float) -> None:
        """ẋ = κ R v(Rᵀx) E(Rᵀx), where E follows the taught path and is pulled back to it."""
        x, y, z = to_local(self._line, (tool[0], tool[1], tool[2]))
        (left, up, share), speed = self._taught(-x), self._speed_scale * self.speed
        ahead, off = self._taught(-x - 0.01), (left - y, up - z)
        braking = speed * speed / (2 * ACCELERATION)
        last_chance = braking < -x - 0.01 < max(2 * EASED, braking + LAST_CHANCE)
        if x > FOLLOW_THROUGH:
            self.state = "hit"
        elif last_chance and dist(off, (0.0, 0.0)) > OFF_LINE:
            self.state = "waiting"
        # At the ball, the direction matters more than the last millimetres across the club's face.
        forward, pull = speed * share, PULL * min(max(-x / STRAIGHT - 0.75, 0.0), 1.0)
        across = [100 * forward * (ahead[axis] - now) + pull * off[axis] for axis, now in enumerate((left, up))]
        _steer(self._line, self._hit, tool, (forward, across[0], across[1]), pull, interval, self._twist)


@compiled
def _steer(line: Array, hit: Array, tool: Array, velocity: Vector, pull: float, interval: float, twist: Array) -> None:
    approach(twist, 0, rotated(quaternion_at(line, 3), velocity), ACCELERATION * interval)
    turning = scaled(pull, turn_between(quaternion_at(tool, 3), quaternion_at(hit, 3)))
    approach(twist, 3, turning, 4 * ACCELERATION * interval)
