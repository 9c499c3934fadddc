"""Where the package's own files are, and how a file is replaced safely."""

import os
import uuid
from pathlib import Path

HIDDEN = (".", "~$", "__MACOSX")  # how the names start that file managers, archivers and spreadsheets leave behind


def share(relative: str) -> Path:
    """A file of urdf/ or config/, in a clone, a pip installation or a colcon workspace."""
    folders = (folder for parent in Path(__file__).resolve().parents for folder in (parent, parent / "share/asvm_ros"))
    return next(folder for folder in folders if (folder / "package.xml").is_file()) / relative


def user_path(path: str | os.PathLike[str]) -> Path:
    """As a shell takes it. Path.expanduser would raise on `~name` where there is no such user."""
    return Path(os.path.expanduser(path))


def write_atomically(path: Path, content: bytes) -> None:
    """Readers, and a crash, see either the old file or the whole new one."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
