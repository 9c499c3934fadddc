"""Reaching, with nudges that shift the motion, and add up to a corrected take (Argall, Sauser and Billard)."""

from math import dist, radians

import numpy as np

from asvm_ros.arrays import Array, arc_length, evenly_spaced, interpolate, lengths, minimum_jerk
from asvm_ros.compiled import compiled
from asvm_ros.motion.model import Model
from asvm_ros.motion.poses import (
    IDENTITY,
    STILL,
    advanced,
    compose,
    inverse,
    inverse_pose,
    quaternion_at,
    rotated,
    to_local,
)
from asvm_ros.motion.scene import Snapshot
from asvm_ros.motion.vectors import capped, direction, norm, plus, store, vector_at
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.reacher import Command
from asvm_ros.skills.driver import NUDGE, Correction, Driver, Percept, Settings
from asvm_ros.skills.reaching import Reaching

# For force, then torque: what counts as no nudge; the speed that each unit beyond gives; its top; the greatest offset.
YIELDING = (4.0, 0.002, 0.05, 0.15), (0.5, 0.15, 0.3, radians(30))
SETTLING_TIME = 2.0  # s at the grasp with no nudge, after which the run is over
LOG_STEP, TAIL = 0.005, 0.12  # m between two samples of a run; m from the grasp, within which nudges are meant for it
LEAST_CORRECTION, TAKE_POINTS = 5e-4, 60  # m or rad


class Corrector(Reaching):
    """The hand stays open, and the nudged grasp stays chosen."""

    def __init__(self, model: Model, kinematics: Kinematics) -> None:
        super().__init__(model, kinematics)
        self.needs = (*self.needs, NUDGE)
        self._settings, self._offset = Settings(), np.zeros(6)  # the grasp's shift and turn, in the model's frame
        self._start_run()
        _yield_to(STILL, IDENTITY, 0.0, self._offset)  # compiles now, not in the loop

    def _start_run(self) -> None:
        self._log: list[Array] = []  # where the hand would have been with no nudge, and the shift then
        self._quiet_for, self._reported, self._nudged = 0.0, self._offset.copy(), -1

    def configure(self, settings: Settings) -> None:
        super().configure(settings._replace(close_hand=False))
        disabled = self._nudged >= 0 and self.grasps[self._nudged] in settings.disabled_grasps
        if disabled or settings.grasp != self._settings.grasp:
            self._offset[:], self._grasp = 0.0, -1
            self._start_run()
        self._settings = settings
        self._keep_grasp()

    def succeed(self, before: Driver) -> None:
        """The new model holds the correction, so only what was nudged since then stays as an offset."""
        super().succeed(before)
        if not isinstance(before, Corrector) or before._grasp < 0 or before.grasps[before._grasp] not in self.grasps:
            return
        self.reacher.prefer(name := before.grasps[before._grasp])
        if np.abs(since := before._offset - before._reported).max() > LEAST_CORRECTION and before._reported.any():
            self._offset, self._nudged = since, self.grasps.index(name)
            self._keep_grasp()

    def _keep_grasp(self) -> None:
        if self._nudged >= 0:
            self.reacher.restrict(self.grasps[self._nudged], self._settings.disabled_grasps)

    def _look(self, percept: Percept) -> Snapshot:
        seen = super()._look(percept)
        self._frame = seen.object_pose
        if self._grasp >= 0 and _yield_to(percept.nudge, self._frame, percept.interval, self._offset):
            self._quiet_for = 0.0
            if self._nudged < 0:
                self._nudged = self._grasp
                self._keep_grasp()
        if self._nudged < 0:
            return seen
        # The frame moves so that the grasp shifts, and turns about itself.
        pivot = np.append(self.model.attractors[self._nudged], IDENTITY[3:])
        moved = compose(advanced(pivot, self._offset, 1.0), inverse_pose(pivot))
        return seen._replace(object_pose=compose(self._frame, moved))

    def after_step(self, percept: Percept, command: Command) -> None:
        if command.grasp != self._grasp:
            self._log = []
        super().after_step(percept, command)
        if command.grasp < 0:
            return
        x = to_local(self._seen.object_pose, tuple(percept.tool[:3]))
        if not self._log or dist(x, self._log[-1][:3]) > LOG_STEP:
            self._log = [*self._log[-2000:], np.array([*x, *self._offset[:3]])]
        self._quiet_for = self._quiet_for + percept.interval if command.status == "arrived" else 0.0
        if self._quiet_for > SETTLING_TIME and np.abs(self._offset - self._reported).max() > LEAST_CORRECTION:
            self.correction, self._reported = self._take(command.grasp), self._offset.copy()

    def _take(self, grasp: int) -> Correction:
        """The run as it should have gone. A nudge near the grasp moves the whole way in, and leaves no hook in it."""
        part, log = self.model.parts[grasp], np.array(self._log)
        left, taught = lengths(log[:, :3] - part.pose[:3]), lengths(part.takes - part.pose[:3]).max()
        first = np.flatnonzero(np.append(True, left > taught))[-1]  # what lies beyond the takes is the way there
        if len(way := log[first:][: np.argmax(np.append(left[first:] < TAIL, True))]) < 3:
            way = np.hstack([part.takes[0, :-8], np.zeros_like(part.takes[0, :-8])])
        tail = self.model.path(way[-1, :3], grasp)
        shifts = np.vstack([way[:, 3:], np.tile(way[-1, 3:], (len(tail), 1))]) + self._offset[:3] - way[-1, 3:]
        path = evenly_spaced(np.vstack([way[:, :3], tail[:-1], part.pose[:3]]) + shifts, 4 * TAKE_POINTS)
        along, phase = arc_length(path), np.linspace(0, 1.2, TAKE_POINTS)
        speed = lengths(self.model.velocity(part.takes[0, :-1], grasp)).mean()
        positions = interpolate(along[-1] * minimum_jerk(phase.clip(0, 1)), along, path)
        turned = np.zeros(4) if part.orientation is None else advanced(part.pose, self._offset, 1.0)[3:]
        poses = np.hstack([positions, np.tile(turned, (TAKE_POINTS, 1))])
        return Correction(part.name, phase * along[-1] / speed, poses, self.model.in_object_frame)


@compiled
def _yield_to(wrench: Array, frame: Array, interval: float, offset: Array) -> bool:
    """Adds to the offset. Returns whether the wrench is a nudge."""
    nudged = False
    for start, (deadband, gain, fastest, furthest) in ((0, YIELDING[0]), (3, YIELDING[1])):
        push = rotated(inverse(quaternion_at(frame, 3)), vector_at(wrench, start))
        if norm(push) > deadband:
            step, nudged = interval * min(gain * (norm(push) - deadband), fastest), True
            store(offset, start, capped(plus(vector_at(offset, start), step, direction(push)), furthest))
    return nudged
