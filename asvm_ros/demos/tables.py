"""Poses from CSV files: t,x,y[,z][,qx,qy,qz,qw], optionally demo and grasp."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.take import Recording
from asvm_ros.errors import DemoError

TABLE_SUFFIXES = (".csv", ".tsv")
LAYOUTS = (("t", "x", "y", "z", "qx", "qy", "qz", "qw"), ("t", "x", "y", "z"), ("t", "x", "y"))


def read_table(path: Path) -> list[Recording]:
    """One recording for each value of the columns demo and grasp."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        header_line, delimiter, header = _find_header(path, lines)
        rows = list(csv.reader(lines[header_line + 1 :], delimiter=delimiter, skipinitialspace=True))
    except (OSError, UnicodeError, csv.Error) as error:
        raise DemoError(f"{path}: not readable as UTF-8 CSV ({error})") from error
    columns = _pose_columns(path, header)

    takes: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
    for number, row in enumerate(rows, header_line + 2):
        if not "".join(row).strip():
            continue
        if "".join(row[len(header) :]).strip():
            raise DemoError(f"{path}: line {number} has {len(row)} cells, and the header {len(header)}")
        cells = dict(zip(header, row, strict=False))
        sample = [_number(cells.get(name, ""), delimiter, f"{path}: line {number}, column {name}") for name in columns]
        takes[cells.get("grasp", "").strip(), cells.get("demo", "").strip()].append(sample)
    if not takes:
        raise DemoError(f"{path}: no rows under the header")
    return [_recording(path, grasp, demo, np.array(samples)) for (grasp, demo), samples in takes.items()]


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:100]):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip("# \t\xa0").lower() for cell in cells]
            if set(LAYOUTS[-1]) <= set(names):
                return number, delimiter, names
    raise DemoError(f"{path}: no header with the columns t,x,y[,z][,qx,qy,qz,qw]")


def _pose_columns(path: Path, header: list[str]) -> tuple[str, ...]:
    present = [name for name in header if name in LAYOUTS[0]]
    for layout in LAYOUTS:
        if sorted(present) == sorted(layout):
            return layout
    raise DemoError(f"{path}: has the columns {','.join(present)}; expected t,x,y or t,x,y,z or t,x,y,z,qx,qy,qz,qw")


def _number(cell: str, delimiter: str, place: str) -> float:
    try:
        return float(cell if delimiter == "," else cell.replace(",", "."))
    except ValueError:
        raise DemoError(f"{place}: {cell!r} is not a number") from None


def _recording(path: Path, grasp: str, demo: str, table: Array) -> Recording:
    labels = ", ".join(f"{column} {label}" for column, label in (("grasp", grasp), ("demo", demo)) if label)
    source = f"{path} ({labels})" if labels else str(path)
    times = table[:, 0]
    # Sorting would shuffle takes that follow each other in one file into one.
    if (np.diff(times) < -0.5 * np.ptp(times)).any():
        raise DemoError(f"{source}: t starts again; tell the takes apart with a demo column")
    return Recording(times, table[:, 1:], source, grasp or None)
