"""The model file: a NumPy .npz of plain arrays and one JSON header. docs/model-file.md describes it."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.errors import ModelError
from asvm_ros.files import write_atomically
from asvm_ros.motion.grasp import Certificate, Grasp, Guide, Potential, Seds
from asvm_ros.motion.kernel import TERM_ROWS
from asvm_ros.motion.nominal import COMPONENT_ROWS, NODE_ROWS, PACE

FORMAT, VERSION = "asvm_ros model", 1
MAX_BYTES = 100_000_000
NOMINAL_KINDS: dict[str, type[Guide | Seds]] = {"guide": Guide, "seds": Seds}
# Compiled code checks no bounds, so every shape is checked here. None is any size; the other entries are numbers.
SHAPES: dict[str, tuple[int | None, ...]] = {
    "terms": (TERM_ROWS, None),
    "attractor": (3,),
    "nodes": (NODE_ROWS, None),
    "components": (COMPONENT_ROWS, None),
    "orientation": (4,),
    "region": (2, 3),
    "takes": (None, None, 3),
    "closing": (2, None),
}
POSITIVE = {"sigma", "tip", "width", "reach", "lookahead", "cruise_speed", "final_gain"}


def write_model(path: Path, grasps: Sequence[Grasp], dimension: int, in_object_frame: bool) -> None:
    kinds = {kind: name for name, kind in NOMINAL_KINDS.items()}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "dimension": dimension,
        "in_object_frame": in_object_frame,
        "grasps": [
            {"name": grasp.name, "nominal": kinds[type(grasp.nominal)], "oriented": grasp.orientation is not None}
            for grasp in grasps
        ],
    }
    arrays: dict[str, Any] = {"header": json.dumps(header)}
    for index, grasp in enumerate(grasps):
        entries = {
            **vars(grasp.potential),
            **vars(grasp.nominal),
            **(vars(grasp.certificate) if grasp.certificate else {}),
            "orientation": grasp.orientation,
            "takes": grasp.takes,
            "closing": grasp.closing,
        }
        arrays |= {f"{index}/{name}": value for name, value in entries.items() if value is not None}
    content = io.BytesIO()
    np.savez(content, **arrays)
    check_destination(path)
    try:
        write_atomically(path, content.getvalue())
    except OSError as error:
        raise ModelError(f"{path}: cannot be written ({error.strerror})") from error


def check_destination(path: Path) -> None:
    """A slip such as `-o take03.bag` must not cost a take."""
    if path.is_dir():
        raise ModelError(f"{path}: is a folder; name the model file")
    if path.exists() and not (path.is_file() and (path.suffix == ".npz" or not path.stat().st_size or _is_model(path))):
        raise ModelError(f"{path}: exists and is not a model, so it is not replaced")


def _is_model(path: Path) -> bool:
    try:
        read_model(path)
    except ModelError:
        return False
    return True


def read_model(path: Path) -> tuple[list[Grasp], int, bool]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if arrays.zip and sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_BYTES:
                raise ValueError(f"it holds more than {MAX_BYTES // 10**6} MB")
            return _parse(path, arrays)
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # zipfile, NumPy and json each have their own, for each kind of damage
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path}: damaged, or not an asvm_ros model ({cause})") from error


def _parse(path: Path, arrays: Mapping[str, Array]) -> tuple[list[Grasp], int, bool]:
    header = json.loads(str(arrays["header"]))
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] != VERSION:
        raise ModelError(
            f"{path}: has format version {header['version']}, and this asvm_ros reads {VERSION}; upgrade it"
        )
    if header["dimension"] not in (2, 3) or not header["grasps"]:
        raise ValueError("it needs a grasp, and 2 or 3 dimensions")
    grasps = [_grasp(arrays, index, entry) for index, entry in enumerate(header["grasps"])]
    return grasps, int(header["dimension"]), bool(header["in_object_frame"])


def _grasp(arrays: Mapping[str, Array], index: int, entry: dict[str, Any]) -> Grasp:
    def read(name: str) -> Any:
        return _checked(f"{index}/{name}", name, arrays[f"{index}/{name}"].astype(np.float64, casting="safe"))

    def part(kind: type) -> Any:
        return kind(**{field.name: read(field.name) for field in fields(kind)})

    orientation = read("orientation") if entry["oriented"] else None
    certificate = part(Certificate) if f"{index}/region" in arrays else None
    nominal = part(NOMINAL_KINDS[entry["nominal"]])
    closing = read("closing") if f"{index}/closing" in arrays else None
    return Grasp(str(entry["name"]), part(Potential), nominal, orientation, read("takes"), certificate, closing)


def _checked(key: str, name: str, array: Array) -> Array | float:
    shape = SHAPES.get(name, ())
    fits = array.ndim == len(shape) and all(
        size in (None, found) for size, found in zip(shape, array.shape, strict=True)
    )
    if not fits or (not array.size and name != "terms"):
        raise ValueError(f"{key} has shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{key} is not finite")
    if (name in POSITIVE and array <= 0) or (name == "nodes" and (array[PACE:] <= 0).any()):
        raise ValueError(f"{key} is not positive")
    if name == "closing" and (array.shape[1] < 2 or (np.diff(array[0]) <= 0).any()):
        raise ValueError(f"{key} has no rising distances")
    if name == "orientation" and abs(array @ array - 1) > 1e-6:
        raise ValueError(f"{key} is not a unit quaternion")
    return array if shape else float(array)
