"""Joint positions from joint_states, whatever their order and however they are split between messages."""

from array import array
from collections.abc import Sequence
from math import inf, remainder, tau

import numpy as np
from sensor_msgs.msg import JointState

from asvm_ros.nodes.messages import Refused, require_finite

PLURALS = {"position": "positions", "velocity": "velocities"}
UNWRAPPED_WITHIN = 0.2  # s: in a longer silence, a joint may really have made half a turn


class JointReader:
    def __init__(self, names: Sequence[str], field: str = "position", endless: Sequence[int] = ()) -> None:
        """The angles of `endless` joints may come wrapped to ±π."""
        self._field, self._endless = field, frozenset(endless)
        self._q = array("d", [0.0] * len(names))  # quicker to fill than the NumPy view of it
        self.q = np.frombuffer(self._q)
        self._names = list(names)
        self._heard = [-inf] * len(names)
        self._oldest = -inf
        self._layouts: dict[tuple[str, ...], tuple[list[int], list[int]]] = {}

    def update(self, message: JointState, now: float) -> bool:
        """Whether the message holds the last joint, the arm's: such a message starts a tick."""
        names, positions = tuple(message.name), getattr(message, self._field)
        if names not in self._layouts:
            theirs = [index for index, name in enumerate(names) if name in self._names]
            self._layouts[names] = theirs, [self._names.index(names[index]) for index in theirs]
        theirs, ours = self._layouts[names]
        if theirs and len(positions) != len(names):
            raise Refused(f"it has {len(names)} names and {len(positions)} {PLURALS[self._field]}")
        self.set(ours, require_finite([positions[index] for index in theirs]), now)
        return len(self._names) - 1 in ours

    def set(self, indices: Sequence[int], positions: list[float], now: float) -> None:
        q, heard = self._q, self._heard
        for index, position in zip(indices, positions, strict=True):
            if index in self._endless and abs(now - heard[index]) < UNWRAPPED_WITHIN:
                position = q[index] + remainder(position - q[index], tau)
            q[index], heard[index] = position, now
        if indices:
            self._oldest = min(heard) if max(heard) <= now else -inf  # or the clock went back

    def age(self, now: float) -> float:
        """Of the stalest joint, by when its messages came: their stamps may be zero or on another clock."""
        return abs(now - self._oldest)

    def older_than(self, seconds: float, now: float) -> list[str]:
        return [name for name, heard in zip(self._names, self._heard, strict=True) if abs(now - heard) > seconds]
