"""A folder of takes."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

from asvm_ros.arrays import Array
from asvm_ros.demos.bags import read_bag
from asvm_ros.demos.clean import clean
from asvm_ros.demos.corrections import correction_number
from asvm_ros.demos.grouping import with_grasp_names
from asvm_ros.demos.options import Reading
from asvm_ros.demos.storage import ROS2_FILE, is_bag
from asvm_ros.demos.strays import find_strays
from asvm_ros.demos.tables import TABLE_SUFFIXES, read_table
from asvm_ros.demos.take import Recording, Take, check_alike
from asvm_ros.demos.text_format import TEXT_SUFFIX, read_text_format
from asvm_ros.demos.units import check_object_frame, check_units, in_metres
from asvm_ros.errors import BadTake, DemoError, LeftOutWarning
from asvm_ros.files import HIDDEN, user_path
from asvm_ros.progress import Progress, silent

MAX_FILES = 5000
SHOWN_SAMPLES = 2000


@dataclass
class Entry:
    """What became of one recorded motion."""

    source: str
    label: str  # the grasp, as folder or file gives it
    raw: Array | None = None  # (P, N) m: some of the positions before cleaning
    take: Take | None = None
    problem: DemoError | None = None  # why it is not used

    @property
    def fatal(self) -> bool:
        return self.problem is not None and not isinstance(self.problem, BadTake)


def read_demos(path: str | PathLike[str], *, progress: Progress = silent, **options: Any) -> list[Take]:
    """Read a folder with a sub-folder of bags or CSV files per grasp, or one file. `options` are those of Reading.

    Takes that neither a sub-folder nor a `grasp` column labels are grouped by where and how they end. A take that
    never moves, or ends far from the others, is left out with a LeftOutWarning.
    """
    takes, left_out = usable_takes(path, Reading(**{name: value or "" for name, value in options.items()}), progress)
    for reason in left_out:
        warnings.warn(f"left out {reason}", LeftOutWarning, stacklevel=2)
    return takes


def usable_takes(path: str | PathLike[str], reading: Reading, progress: Progress) -> tuple[list[Take], list[str]]:
    """Also, for each take that is left out, its file and the reason."""
    entries = []
    for entry in read_entries(path, reading, progress):
        if entry.problem and entry.fatal:
            raise entry.problem
        entries.append(entry)
    compare(entries)
    takes = [entry.take for entry in entries if entry.take and not entry.problem]
    return takes, [str(entry.problem) for entry in entries if entry.problem]


def read_entries(path: str | PathLike[str], reading: Reading, progress: Progress) -> Iterator[Entry]:
    files = _files(path)
    for number, (file, label) in enumerate(files, 1):
        progress(f"reading {number}/{len(files)}: {file}", (number - 1) / len(files))
        try:
            recordings = _recordings(file, reading)
        except DemoError as error:
            yield Entry(str(file), label, problem=error)
        else:
            yield from (_cleaned(recording, label, correction_number(file)) for recording in recordings)


def read_recordings(
    path: str | PathLike[str], reading: Reading, whole: bool = False, left_out: list[BadTake] | None = None
) -> Iterator[Recording]:
    """As they are, with no cleaning. `whole` ones are in the fixed frame, and have channels, the object among them."""
    for file, _ in _files(path):
        try:
            yield from _recordings(file, reading, whole)
        except BadTake as error:
            if left_out is None:
                raise
            left_out.append(error)


def holds_takes(path: str | PathLike[str]) -> bool:
    root = user_path(path)
    return root.exists() and (not root.is_dir() or bool(_entries(root)))


def compare(entries: list[Entry]) -> None:
    """Name the takes that have no label, and mark the strays. Raises if the takes do not fit together."""
    read = [(entry, entry.take) for entry in entries if entry.take]
    grasps = {take.grasp for _, take in read}
    for entry in entries:  # leaving out a grasp's only take would lose the grasp
        if entry.problem and (not read or (entry.label and entry.label not in grasps)):
            raise entry.problem
    check_alike([take for _, take in read])
    takes = with_grasp_names([take for _, take in read])
    strays = find_strays(takes)
    for (entry, _), take in zip(read, takes, strict=True):
        entry.take, entry.problem = take, BadTake(f"{take.source}: {strays[take]}") if take in strays else None


def _recordings(file: Path, reading: Reading, whole: bool = False) -> list[Recording]:
    if file.is_file() and not file.stat().st_size:
        raise BadTake(f"{file}: the file is empty")
    if correction_number(file) and file.suffix == ".mcap":  # we wrote it, so the options for the lab's files are wrong
        reading = Reading()
    if file.suffix.lower() == TEXT_SUFFIX and file.is_file():
        recordings = read_text_format(file)
    else:
        recordings = read_table(file, reading, whole) if _is_table(file) else [read_bag(file, reading, whole)]
    return [in_metres(recording, reading.units) for recording in recordings]


def _cleaned(recording: Recording, label: str, correction: int) -> Entry:
    entry = Entry(recording.source, normalize("NFC", recording.grasp or label))  # macOS spells accents apart
    entry.raw = recording.poses[:: 1 + len(recording.poses) // SHOWN_SAMPLES, :3].copy()
    try:
        take = clean(recording, entry.label)
        check_units(recording, take.times[-1], take.positions)
        check_object_frame(take)
        entry.take = replace(take, correction=correction)
    except DemoError as error:
        entry.problem = error
    return entry


def _files(path: str | PathLike[str]) -> list[tuple[Path, str]]:
    try:
        files = list(_labelled_files(root := user_path(path)))
    except OSError as error:
        raise DemoError(f"{error.filename}: {error.strerror}") from error
    if len(files) > MAX_FILES:
        raise DemoError(f"{root}: holds {len(files)} files of takes; the limit is {MAX_FILES}")
    return files


def _labelled_files(root: Path) -> Iterator[tuple[Path, str]]:
    if not root.exists():
        raise DemoError(f"{root}: no such file or folder")
    if _is_take(root) or (root.is_file() and root.suffix.lower() == TEXT_SUFFIX):  # in a folder, a .txt is a note
        yield root, ""
        return
    if not root.is_dir():
        raise DemoError(f"{root}: not a bag (.bag, .mcap, .db3) or a CSV file")
    if not (entries := _entries(root)):
        raise DemoError(f"{root}: holds no bags or CSV files")
    for entry in entries:
        if _is_take(entry):
            yield entry, ""
        elif files := _entries(entry):  # a folder this deep is a bag, even one that lost its metadata.yaml
            if deep := next(filter(_holds_several_takes, files), None):
                raise DemoError(f"{deep}: its takes lie too deep in {root}; give the folder of the grasps, {entry}")
            yield from ((file, entry.name) for file in files)
        else:
            raise DemoError(
                f"{entry}: holds no bags or CSV files; each sub-folder of {root} is to hold a grasp's takes"
            )


def _entries(folder: Path) -> list[Path]:
    visible = (entry for entry in folder.iterdir() if not entry.name.startswith(HIDDEN))
    return sorted(entry for entry in visible if entry.is_dir() or _is_take(entry))


def _holds_several_takes(path: Path) -> bool:
    """Not the parts of one ROS 2 bag."""
    if not path.is_dir() or is_bag(path):
        return False
    bags = [ROS2_FILE.fullmatch(take.name) for take in _entries(path)]
    stems = {bag["stem"] for bag in bags if bag}
    return len(stems) > 1 or (bool(bags) and not stems)


def _is_take(path: Path) -> bool:
    return is_bag(path) or _is_table(path)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()
