"""Folders of synthetic data in the user's cache. They take seconds to make, and are made anew when our code changes."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

from asvm_ros.errors import AsvmError
from asvm_ros.files import share


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The folder that `make` has filled. Nothing else may write there."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "asvm_ros", name)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".made").open("a+") as stamp:
            fcntl.flock(stamp, fcntl.LOCK_EX)
            stamp.seek(0)
            if stamp.read() != _digest() or not folder.is_dir():
                stamp.truncate(0)
                shutil.rmtree(folder, ignore_errors=True)
                make(folder)
                stamp.write(_digest())
    except OSError as error:
        raise AsvmError(f"{folder}: cannot be written ({error.strerror}); set XDG_CACHE_HOME") from error
    return folder


@cache
def _digest() -> str:
    files = [*Path(__file__).parents[1].rglob("*.py"), *share("urdf").iterdir(), *share("config").iterdir()]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()
