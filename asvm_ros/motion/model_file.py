"""A reaching model's entries in the model file."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.motion import mixture
from asvm_ros.motion.archive import ArrayShape, Header, read_entry, write_archive
from asvm_ros.motion.grasp import Certificate, Grasp, Guide, Potential, Seds
from asvm_ros.motion.kernel import TERM_ROWS
from asvm_ros.motion.nominal import COMPONENT_ROWS, NODE_ROWS, PACE

NOMINAL_KINDS: dict[str, type[Guide | Seds]] = {"guide": Guide, "seds": Seds}
# The other entries are numbers.
SHAPES: dict[str, ArrayShape] = {
    "terms": (TERM_ROWS, None),
    "attractor": (3,),
    "nodes": (NODE_ROWS, None),
    "components": (COMPONENT_ROWS, None),
    "orientation": (4,),
    "region": (2, 3),
    "takes": (None, None, 3),
    "closing": (2, None),
    "spread": (None, mixture.columns(4)),
}
POSITIVE = {"sigma", "tip", "width", "reach", "lookahead", "cruise_speed", "final_gain"}


def write_model(path: Path, grasps: Sequence[Grasp], dimension: int, in_object_frame: bool) -> None:
    kinds = {kind: name for name, kind in NOMINAL_KINDS.items()}
    header = {
        "dimension": dimension,
        "in_object_frame": in_object_frame,
        "grasps": [
            {"name": grasp.name, "nominal": kinds[type(grasp.nominal)], "oriented": grasp.orientation is not None}
            for grasp in grasps
        ],
    }
    arrays: dict[str, Any] = {}
    for index, grasp in enumerate(grasps):
        entries = {
            **vars(grasp.potential),
            **vars(grasp.nominal),
            **(vars(grasp.certificate) if grasp.certificate else {}),
            **{name: getattr(grasp, name) for name in ("orientation", "takes", "closing", "spread")},
        }
        arrays |= {f"{index}/{name}": value for name, value in entries.items() if value is not None}
    write_archive(path, header, arrays)


def parse_model(header: Header, arrays: Mapping[str, Array]) -> tuple[list[Grasp], int, bool]:
    if header["dimension"] not in (2, 3) or not header["grasps"]:
        raise ValueError("it needs a grasp, and 2 or 3 dimensions")
    grasps = [_grasp(arrays, index, entry) for index, entry in enumerate(header["grasps"])]
    return grasps, int(header["dimension"]), bool(header["in_object_frame"])


def _grasp(arrays: Mapping[str, Array], index: int, entry: dict[str, Any]) -> Grasp:
    def read(name: str) -> Any:
        value = read_entry(arrays, key := f"{index}/{name}", SHAPES.get(name, ()), name == "terms")
        if (name in POSITIVE and value <= 0) or (name == "nodes" and (value[PACE:] <= 0).any()):
            raise ValueError(f"{key} is not positive")
        if name == "closing" and (value.shape[1] < 2 or (np.diff(value[0]) <= 0).any()):
            raise ValueError(f"{key} has no rising distances")
        if name == "spread":
            mixture.check(value)
        return value

    def part(kind: type) -> Any:
        return kind(**{field.name: read(field.name) for field in fields(kind)})

    orientation = read("orientation") if entry["oriented"] else None
    certificate = part(Certificate) if f"{index}/region" in arrays else None
    nominal = part(NOMINAL_KINDS[entry["nominal"]])
    closing, spread = (read(name) if f"{index}/{name}" in arrays else None for name in ("closing", "spread"))
    return Grasp(str(entry["name"]), part(Potential), nominal, orientation, read("takes"), certificate, closing, spread)
