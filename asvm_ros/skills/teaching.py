"""From a folder of takes to a skill."""

import warnings
from os import PathLike
from typing import Any

import numpy as np

from asvm_ros.arrays import lengths, unit
from asvm_ros.demos.clean import usable_samples
from asvm_ros.demos.glitches import spikes
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import Entry, read_recordings
from asvm_ros.demos.roles import STAGE
from asvm_ros.demos.take import Recording, Take
from asvm_ros.demos.units import check_units
from asvm_ros.errors import BadTake, DemoError, LeftOutWarning, TrainingError
from asvm_ros.skills.catalogue import skill_named
from asvm_ros.skills.skill import Skill, TooFewTakes, each_usable
from asvm_ros.skills.timing import steadied

Folder = str | PathLike[str]


def teach(skill: str, demos: Folder, *, reuse: Folder = "", **options: Any) -> Any:
    """Learn one of SKILLS from a folder of bags or CSV files. `options` are those of Reading.

    A take that teaches nothing is left out with a LeftOutWarning. `reuse` names the takes of another object.
    """
    learned, left_out = learn_skill(skill, demos, Reading(**options), reuse)
    for reason in left_out:
        warnings.warn(f"left out {reason}", LeftOutWarning, stacklevel=2)
    return learned


def learn_skill(name: str, demos: Folder, reading: Reading, reuse: Folder = "") -> tuple[Skill, list[str]]:
    """Also, for each take that is left out, its file and the reason."""
    kind, left_out = skill_named(name), list[BadTake]()
    if reuse and not kind.reusable:
        raise TrainingError(f"{reuse}: the skill {name} cannot reuse takes; reaching and hold can")
    try:
        recordings = _read(demos, reading, left_out)
        if reuse:
            recordings = kind.carried_over(_read(reuse, reading, left_out), recordings) + recordings
        return kind.learn(recordings, left_out), list(map(str, left_out))
    except TooFewTakes as error:
        raise DemoError(f"{demos}: {error}{''.join(f'; left out {why}' for why in left_out[:3])}") from error


def skill_entries(name: str, demos: Folder, reading: Reading) -> tuple[list[Entry], list[str]]:
    """For inspection: each take as the skill reads it, and why they teach nothing, if so."""
    recordings, left_out, faults = list[Recording](), list[BadTake](), []
    try:
        skill_named(name).learn(recordings := _read(demos, reading, left_out), left_out)
    except DemoError as error:
        faults.append(f"{demos}: {error}" if isinstance(error, TooFewTakes) else str(error))
    entries = {each.source: Entry(each.source, name, each.poses[:, :3], _as_take(name, each)) for each in recordings}
    for reason in left_out:
        source = next((source for source in entries if str(reason).startswith(f"{source}: ")), None)
        source = source or str(reason).partition(": ")[0]
        entries.setdefault(source, Entry(source, name)).problem = reason
    return list(entries.values()), faults


def _as_take(name: str, recording: Recording) -> Take:
    times, places = recording.times, steadied(recording.times, recording.poses[:, :3])
    held = [key for key in recording.channels if key != STAGE] + ["fingers"] * (recording.fingers is not None)
    notes = *recording.notes, *(f"with {key}" for key in held), *["a run of the robot"] * int(recording.is_a_run)
    return Take(name, times, places, np.gradient(places, times, axis=0), source=recording.source, notes=notes)


def _read(folder: Folder, reading: Reading, left_out: list[BadTake]) -> list[Recording]:
    return each_usable(list(read_recordings(folder, reading, whole=True, left_out=left_out)), left_out, _tidied)


def _tidied(recording: Recording) -> Recording:
    recording = usable_samples(recording)
    poses = recording.poses
    turned = np.abs(lengths(poses[:, 3:]) - 1) < 0.1
    if poses.shape[1] < 7 or turned.mean() < 0.5:
        raise DemoError(f"{recording.source}: a skill needs x, y, z and the hand's orientation, as a unit quaternion")
    recording = recording._replace(poses=np.hstack([poses[:, :3], unit(poses[:, 3:])]))
    recording = recording.only(turned & ~spikes(poses[:, :3]))
    check_units(recording, recording.times[-1], recording.poses[:, :3])
    return recording
