"""The object and the obstacles, as perception last reported them, carried forward to now."""

from collections.abc import Hashable
from math import inf
from typing import NamedTuple

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.compiled import compiled
from asvm_ros.motion.poses import STILL, advanced, compose
from asvm_ros.motion.solids import OF_OBJECT, SOLID_COLUMNS, TWIST, Shape, solid_row, velocity_at
from asvm_ros.motion.tracking import Tracker
from asvm_ros.motion.vectors import store, vector_at

MAX_EXTRAPOLATION = 0.25  # s; a body that is not seen for longer is taken to stand still


class Snapshot(NamedTuple):
    """Views that the scene's next snapshot overwrites."""

    object_pose: Array  # (7,)
    object_twist: Array  # (6,)
    solids: Array  # (S, SOLID_COLUMNS), in the world


class _Obstacle(NamedTuple):
    shape: Shape
    tracker: Tracker | None  # none for a part of the object
    expires: float


class Scene:
    def __init__(self) -> None:
        self.object = Tracker()
        self._obstacles: dict[Hashable, _Obstacle] = {}
        self._now = np.zeros(13)
        self._placed_for = inf, inf
        self._rebuild()
        self.at(0.0)  # compiles now, not in the loop

    def see_obstacle(self, key: Hashable, shape: Shape, time: float, lifetime: float = inf) -> None:
        """A shape in the world. Seen again under the same key, it gets a velocity."""
        known = self._obstacles.get(key)
        tracker = known.tracker if known and known.tracker else Tracker()
        tracker.update(shape.pose, time)
        self._obstacles[key], self._changed = _Obstacle(shape, tracker, time + lifetime), True

    def see_object_part(self, key: Hashable, shape: Shape, time: float, lifetime: float = inf) -> None:
        """A shape in the object's frame."""
        self._obstacles[key], self._changed = _Obstacle(shape, None, time + lifetime), True

    def forget(self, key: Hashable | None = None) -> None:
        """One obstacle, or all."""
        self._obstacles = (
            {} if key is None else {other: entry for other, entry in self._obstacles.items() if other != key}
        )
        self._changed = True

    def at(self, time: float, fixed_frame: Array | None = None) -> Snapshot:
        """For a model that has no object, its fixed frame stands in for the object."""
        if fixed_frame is not None:
            return Snapshot(fixed_frame, STILL, self.at(time).solids)
        if not self._changed and self._placed_for == (time, self.object.time):
            return self._snapshot
        self._placed_for = time, self.object.time
        if self._changed or time > self._next_expiry:
            self._obstacles = {key: entry for key, entry in self._obstacles.items() if entry.expires >= time}
            self._changed = True
        if self._changed or self._object_seen != self.object.seen:
            self._rebuild()
        _place(
            self.object.estimate,
            time - self.object.time,
            self._rows,
            self._times,
            time,
            self._now,
            self._snapshot.solids,
        )
        return self._snapshot

    def shapes(self) -> list[Shape]:
        """Where the last snapshot put them."""
        placed = zip(self._shapes, self._snapshot.solids, strict=True)
        return [shape._replace(pose=solid[:TWIST].copy()) for shape, solid in placed]

    def _rebuild(self) -> None:
        self._object_seen, self._changed = self.object.seen, False
        entries = [entry for entry in self._obstacles.values() if entry.tracker or self._object_seen]
        self._rows = np.array([solid_row(entry.shape, not entry.tracker) for entry in entries]).reshape(
            -1, SOLID_COLUMNS
        )
        self._shapes, self._times = [entry.shape for entry in entries], np.zeros(len(entries))
        for index, entry in enumerate(entries):
            if entry.tracker:
                self._rows[index, :13], self._times[index] = entry.tracker.estimate, entry.tracker.time
        self._next_expiry = min((entry.expires for entry in self._obstacles.values()), default=inf)
        self._snapshot = Snapshot(self._now[:TWIST], self._now[TWIST:], self._rows.copy())


@compiled
def _carry_forward(estimate: Array, age: float, out: Array) -> None:
    pose = advanced(estimate, estimate[TWIST:], min(max(age, 0.0), MAX_EXTRAPOLATION))
    for index in range(TWIST + 6):
        out[index] = pose[index] if index < TWIST else estimate[index] * (age <= MAX_EXTRAPOLATION)


@compiled
def _place(estimate: Array, age: float, rows: Array, times: Array, time: float, held: Array, solids: Array) -> None:
    _carry_forward(estimate, age, held)
    for index in range(len(rows)):
        solid = solids[index]
        if not solid[OF_OBJECT]:
            _carry_forward(rows[index], time - times[index], solid)
            continue
        for entry, value in enumerate(compose(held, rows[index])):
            solid[entry] = value
        store(solid, TWIST, velocity_at(held, vector_at(solid, 0)))
        store(solid, TWIST + 3, vector_at(held, TWIST + 3))
