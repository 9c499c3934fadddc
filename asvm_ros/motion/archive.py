"""The model file: a NumPy .npz of plain arrays and one JSON header. docs/model-file.md describes it."""

import io
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.errors import ModelError
from asvm_ros.files import write_atomically

FORMAT, VERSION = "asvm_ros model", 1
MAX_BYTES = 100_000_000
Header = dict[str, Any]
ArrayShape = tuple[int | None, ...]  # None is any size
Content = TypeVar("Content")


def write_archive(path: Path, header: Header, arrays: dict[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, header=json.dumps({"format": FORMAT, "version": VERSION, **header}), **arrays)
    check_destination(path)
    try:
        write_atomically(path, content.getvalue())
    except OSError as error:
        raise ModelError(f"{path}: cannot be written ({error.strerror})") from error


def check_destination(path: Path) -> None:
    """A slip such as `-o take03.bag` must not cost a take."""
    if os.path.isdir(path):  # unlike Path's, these do not raise for want of permission; the writing then says so
        raise ModelError(f"{path}: is a folder; name the model file")
    replaceable = os.path.isfile(path) and (path.suffix == ".npz" or not path.stat().st_size or _is_model(path))
    if os.path.exists(path) and not replaceable:
        raise ModelError(f"{path}: exists and is not a model, so it is not replaced")


def _is_model(path: Path) -> bool:
    try:
        return read_archive(path, lambda header, arrays: True)
    except ModelError:
        return False


def read_archive(path: Path, parse: Callable[[Header, Mapping[str, Array]], Content]) -> Content:
    """Whatever `parse` raises is taken for damage."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if arrays.zip and sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_BYTES:
                raise ValueError(f"it holds more than {MAX_BYTES // 10**6} MB")
            return parse(_header(path, arrays), arrays)
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # zipfile, NumPy and json each have their own, for each kind of damage
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path}: damaged, or not an asvm_ros model ({cause})") from error


def _header(path: Path, arrays: Mapping[str, Array]) -> Header:
    header = dict(json.loads(str(arrays["header"])))
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] != VERSION:
        raise ModelError(
            f"{path}: has format version {header['version']}, and this asvm_ros reads {VERSION}; upgrade it"
        )
    return header


def read_entry(arrays: Mapping[str, Array], key: str, shape: ArrayShape, may_be_empty: bool = False) -> Any:
    """An array, or a number if the shape is (). Compiled code checks no bounds, so every shape is checked here."""
    array = arrays[key].astype(np.float64, casting="safe")
    fits = array.ndim == len(shape) and all(
        size in (None, found) for size, found in zip(shape, array.shape, strict=True)
    )
    if not fits or not (array.size or may_be_empty):
        raise ValueError(f"{key} has shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{key} is not finite")
    if key.endswith("orientation") and abs(array @ array - 1) > 1e-6:
        raise ValueError(f"{key} is not a unit quaternion")
    return array if shape else float(array)
