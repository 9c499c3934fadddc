"""The fingers, coupled to the reach (Shukla and Billard, 2011), and what the tool does while they hold the object."""

from math import radians

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import compose, inverse_pose, separation
from asvm_ros.motion.transit import go_to

HOLDING = ("holding", "lifting", "lifted", "catching")  # in the others, "open" and "closing", the object is an obstacle
GAIN = 25.0  # 1/s, of the fingers' own dynamics
SETTLED = 0.01  # of their travel
GRIP_TIME = 0.3  # s from arrival until the object counts as held
DOUBT_TIME = 0.5  # s: a few wrong poses must not make the hand drop what it carries
LIFT_SPEED, LIFTED_WITHIN = 0.15, 0.005  # m/s, m
# The object has left the hand if it moves this far in it, in m and rad. In motion, perception's lag needs more room.
SLIP, SLIP_IN_MOTION = (0.012, radians(6)), (0.04, radians(30))


class Hand:
    def __init__(self) -> None:
        self.closure, self.state = 0.0, "open"
        self._gripped_for = self._slipped_for = 0.0

    @property
    def holds(self) -> bool:
        return self.state in HOLDING

    @property
    def gripping(self) -> bool:
        return self._gripped_for > 0.0

    @property
    def carries(self) -> bool:
        """Opening now would drop the object."""
        return self.state in ("lifting", "lifted")

    def follow(self, wanted: float, gripping: bool, tool: Array, object_pose: Array, interval: float) -> None:
        """Move the fingers towards a closure. Once they have been `gripping` for a while, the object is held."""
        self.closure += (wanted - self.closure) * min(GAIN * interval, 1.0)
        if abs(wanted - self.closure) < SETTLED and (gripping or not wanted):
            self.closure = wanted
        self._gripped_for = self._gripped_for + interval if gripping else 0.0
        self.state = "closing" if self.closure > SETTLED else "open"
        if self._gripped_for > GRIP_TIME:
            self.state, self._place = "holding", tool.copy()
            self._object_in_hand = compose(inverse_pose(tool), object_pose)

    def has_lost(self, tool: Array, object_pose: Array, interval: float) -> bool:
        distance, angle = separation(compose(tool, self._object_in_hand), object_pose)
        most_distance, most_angle = SLIP_IN_MOTION if self.carries else SLIP
        self._slipped_for = self._slipped_for + interval if distance > most_distance or angle > most_angle else 0.0
        return self._slipped_for > DOUBT_TIME * self.carries

    def hold(self, tool: Array, lift: float, speed_scale: float, interval: float, twist: Array) -> None:
        """Updates the twist. It leads to a place in the world: to follow an object that is in the hand would drift."""
        goal = self._place.copy()
        goal[2] += lift
        go_to(tool, goal, speed_scale * LIFT_SPEED, interval, twist)
        left = abs(goal[2] - tool[2])
        if left > LIFTED_WITHIN and (lift or self.carries):
            self.state = "lifting"
        elif left <= LIFTED_WITHIN:
            self.state = "lifted" if lift else "holding"

    def let_go(self) -> None:
        self.state, self._gripped_for = "closing" if self.closure else "open", 0.0


@compiled
def taught_closure(closing: Array, left: float) -> float:
    """With this far still to go."""
    return 0.0 if left > closing[0, -1] else float(np.interp(left, closing[0, 1:], closing[1, 1:]))
