"""A folder of takes."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from asvm_ros.demos.bags import is_bag, read_bag
from asvm_ros.demos.clean import clean
from asvm_ros.demos.grouping import with_grasp_names
from asvm_ros.demos.tables import TABLE_SUFFIXES, read_table
from asvm_ros.demos.take import Take
from asvm_ros.demos.text_format import TEXT_SUFFIX, read_text_format
from asvm_ros.errors import DemoError
from asvm_ros.progress import Progress, silent


def read_demos(
    path: str | PathLike[str],
    *,
    pose_topic: str | None = None,
    object_topic: str | None = None,
    progress: Progress = silent,
) -> list[Take]:
    """Read a folder with a sub-folder of bags or CSV files per grasp, or one file.

    Takes that neither a sub-folder nor a `grasp` column labels are grouped by where and how they end.
    """
    root = Path(path).expanduser()
    try:
        files = list(_labelled_files(root))
    except OSError as error:
        raise DemoError(f"{error.filename}: {error.strerror}") from error
    takes = []
    for number, (file, label) in enumerate(files, 1):
        progress(f"reading {number}/{len(files)}: {file}", (number - 1) / len(files))
        if file.suffix.lower() == TEXT_SUFFIX:
            recordings = read_text_format(file)
        else:
            recordings = read_table(file) if _is_table(file) else [read_bag(file, pose_topic, object_topic)]
        takes += [clean(recording, recording.grasp or label) for recording in recordings]
    return with_grasp_names(takes)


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
            yield from ((file, entry.name) for file in files)
        else:
            raise DemoError(
                f"{entry}: holds no bags or CSV files; each sub-folder of {root} is to hold a grasp's takes"
            )


def _entries(folder: Path) -> list[Path]:
    """Takes and folders, without what file managers, archivers and spreadsheets leave behind."""
    visible = (entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$", "__MACOSX")))
    return sorted(entry for entry in visible if entry.is_dir() or _is_take(entry))


def _is_take(path: Path) -> bool:
    return is_bag(path) or _is_table(path)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()
