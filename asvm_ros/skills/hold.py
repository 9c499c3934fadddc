"""Adaptive grasping, taught through touch (Sauser, Argall, Metta and Billard, 2012).

A sample of touch has a row for each finger: its position, its pressure, and the contact's normal in the hand's frame.
"""

from dataclasses import dataclass
from math import isqrt
from typing import Any, ClassVar, Self

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial import KDTree

from asvm_ros.arrays import Array, lengths
from asvm_ros.demos.roles import STAGE, TOUCH
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion import mixture
from asvm_ros.motion.archive import ArrayShape
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.skills.driver import PER_FINGER, Driver
from asvm_ros.skills.skill import Skill, TooFewTakes, each_usable, for_display

POSITION, PRESSURE, NORMAL = 0, 1, 2
CONTACT, STEADYING = 0.5, 0.05  # N; s over which touch is averaged
MIN_SAMPLES, MAX_SAMPLES, COMPONENTS = 20, 3000, 5
SAME_POSTURE, LONGEST_TRAVEL = 0.004, 0.2  # m
BLURS = 0.03, 5e-4, 0.2  # of a normal; m; N


@dataclass(frozen=True, eq=False)
class Hold(Skill):
    name = "hold"
    shapes: ClassVar[dict[str, ArrayShape]] = {"grip": (2, None), "postures": (None, None), "contacts": (None, None)}
    may_be_empty = ("postures", "contacts")
    reusable = True

    grip: Array  # the fingers' usual positions and pressures, in m and N
    postures: Array  # (P, fingers) that the teacher showed, and the robot has still to replay
    contacts: Array  # a mixture over all normals, then positions, then pressures; empty until a replay is recorded

    def __post_init__(self) -> None:
        fingers = self.grip.shape[1]
        if self.postures.shape[1] != fingers or self.contacts.shape[1] != mixture.columns(PER_FINGER * fingers):
            raise ValueError("its tables differ in their number of fingers")
        if (self.grip[PRESSURE] <= 0).any():
            raise ValueError("a pressure is not positive")
        mixture.check(self.contacts)

    @classmethod
    def learn(cls, recordings: list[Recording], left_out: list[BadTake]) -> Self:
        """The teacher's touch spoils the contacts, so only the robot's own replays give them."""
        shown, replayed = _touches(recordings, left_out)
        if not len(shown):
            raise TooFewTakes("holds no take in which a teacher moves the object in the compliant fingers")
        # A posture that the fingers cannot reach alone is not tried again once a later replay has run to its end.
        whole = [
            index for index, each in enumerate(recordings) if each.is_a_run and np.nanmax(each.channels[STAGE]) > 0.98
        ]
        new = _touches(recordings[max(whole, default=0) :], [])[0].reshape(-1, *shown.shape[1:])
        postures, contacts = new[..., POSITION], np.zeros((0, mixture.columns(shown[0].size)))
        if len(replayed):
            postures = postures[KDTree(replayed[..., POSITION]).query(postures)[0] > SAME_POSTURE]
            # Moving the object takes a little more pressure than holding it does. The teacher says how much that is.
            totals = [np.median(touch[..., PRESSURE].sum(axis=1)) for touch in (shown, replayed)]
            replayed[..., PRESSURE] *= totals[0] / totals[1]
            contacts = _fit(replayed[:: 1 + len(replayed) // MAX_SAMPLES])
            _widen(contacts, np.cov(shown[..., POSITION].T) - np.cov(replayed[..., POSITION].T))
        grip = np.median(shown[..., :NORMAL], axis=0).T
        return cls(for_display([each.poses for each in recordings]), grip, _thinned(postures), contacts)

    @classmethod
    def carried_over(cls, old: list[Recording], new: list[Recording]) -> list[Recording]:
        """The fingers lie further in or out by as much as they do in the new takes, which may be of a still hand."""
        before, after = (_touches(recordings, [])[0] for recordings in (old, new))
        if not (len(before) and len(after)) or before.shape[1:] != after.shape[1:]:
            raise TooFewTakes("to reuse takes, both objects need one with the same fingers on them, by a teacher")
        shift = np.zeros(before.shape[1:])
        shift[:, POSITION] = np.median(after[..., POSITION], axis=0) - np.median(before[..., POSITION], axis=0)
        return [each._replace(channels={**each.channels, TOUCH: each.channels[TOUCH] + shift.ravel()}) for each in old]

    def driver(self, kinematics: Kinematics) -> Driver:
        from asvm_ros.skills.holder import Holder

        return Holder(self, kinematics)

    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"pressures_N": self.grip[PRESSURE].round(1).tolist()}
        if len(self.contacts):
            weights, means, covariances = mixture.components(self.contacts)
            fingers = slice(3 * self.grip.shape[1], 4 * self.grip.shape[1])
            variances = weights @ (np.diagonal(covariances, 0, 1, 2) + (means - weights @ means) ** 2)
            facts["range_of_each_finger_mm"] = (4e3 * np.sqrt(variances[fingers])).round(1).tolist()
        if len(self.postures):
            facts["next"] = f"run it, record its replay of {len(self.postures)} postures, and train again"
        return facts


def _touches(recordings: list[Recording], left_out: list[BadTake]) -> tuple[Array, Array]:
    """(P, fingers, PER_FINGER) of the teacher's takes, and of the replays."""
    parts = each_usable(recordings, left_out, lambda each: (each, _touch(each)))
    if len({touch.shape[1] for _, touch in parts}) > 1:
        raise DemoError(f"{parts[-1][0].source}: the takes differ in their number of fingers")
    none = np.zeros((0, *(parts[0][1].shape[1:] if parts else (1, PER_FINGER))))
    shown, replayed = ([touch for each, touch in parts if each.is_a_run == run] for run in (False, True))
    return np.vstack([none, *shown]), np.vstack([none, *replayed])


def _touch(recording: Recording) -> Array:
    """The samples in which every finger is in contact."""
    if TOUCH not in recording.channels or recording.channels[TOUCH].shape[1] % PER_FINGER:
        raise DemoError(f"{recording.source}: holds no touch, of {PER_FINGER} values for each finger")
    values = recording.channels[TOUCH]
    touch = np.nan_to_num(values).reshape(len(values), -1, PER_FINGER)
    if np.abs(touch[..., POSITION]).max() > LONGEST_TRAVEL:
        raise DemoError(f"{recording.source}: a finger is at {np.abs(touch[..., POSITION]).max():g}; give it in m")
    usable = recording.channels[STAGE][:, 0] >= 0 if recording.is_a_run else np.ones(len(touch), bool)
    usable &= (lengths(touch[..., NORMAL:]) > 0.9).all(axis=1) & (touch[..., PRESSURE].sum(axis=1) > CONTACT)
    if usable.sum() < MIN_SAMPLES:
        why = "it holds no replay" if recording.is_a_run else "the fingers hardly ever all touch the object"
        raise BadTake(f"{recording.source}: {why}")
    return uniform_filter1d(touch[usable], max(round(STEADYING / np.median(np.diff(recording.times))), 1), axis=0)


def _thinned(postures: Array) -> Array:
    """In the teacher's order, without those like an earlier one."""
    kept = postures[:1]
    for posture in postures:
        if lengths(kept - posture).min() > SAME_POSTURE / 2:
            kept = np.vstack([kept, posture])
    return kept


def _widen(contacts: Array, excess: Array) -> None:
    """Some ways in which the teacher moved the object, the fingers cannot alone. They may give way there too."""
    values, axes = np.linalg.eigh(np.atleast_2d(excess))
    positions = slice(3 * len(values), 4 * len(values))
    mixture.components(contacts)[2][:, positions, positions] += axes * values.clip(0) @ axes.T


def _fit(touch: Array) -> Array:
    fingers, normals = touch.shape[1], touch[..., NORMAL:].reshape(len(touch), -1)
    centred = normals - normals.mean(axis=0)
    blur = np.repeat(BLURS, [3 * fingers, fingers, fingers])
    table = np.hstack([normals, touch[..., POSITION], touch[..., PRESSURE]])
    count = min(COMPONENTS, max(isqrt(len(touch) // MIN_SAMPLES), 1))
    return fit_mixture(table, count, blur, order=centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1])
