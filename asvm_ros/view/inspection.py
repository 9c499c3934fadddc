"""A table and plots of takes, before and after cleaning."""

from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from asvm_ros.arrays import arc_length, in_3d, lengths
from asvm_ros.demos.read import Entry
from asvm_ros.view.colours import grasp_colour
from asvm_ros.view.page import Plane, image, page, table, views

HEADINGS = {
    "number": "#",
    "file": "file",
    "grasp": "grasp",
    "duration_s": "s",
    "length_m": "m",
    "top_speed": "top m/s",
    "frame": "frame",
    "remarks": "cleaning",
}
UNUSED = (220, 30, 30)


def facts(number: int, entry: Entry, root: Path) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(HEADINGS, "") | {"number": number, "used": not entry.problem}
    row |= {"file": entry.source.removeprefix(f"{root}/"), "grasp": entry.label}
    if take := entry.take:
        row |= {
            "grasp": take.grasp,
            "duration_s": round(float(take.times[-1]), 2),
            "length_m": round(float(arc_length(take.positions)[-1]), 3),
            "top_speed": round(float(lengths(take.velocities).max()), 2),
            "frame": "the object's" if take.in_object_frame else take.frame or "fixed",
            "remarks": "; ".join(take.notes),
        }
    if entry.problem:
        cause = str(entry.problem).removeprefix(f"{entry.source}: ")
        row["remarks"] = f"{'ERROR' if entry.fatal else 'LEFT OUT'}: {cause}"
    return row


def inspection(title: str, entries: list[Entry], rows: list[dict[str, Any]], faults: list[str]) -> str:
    grasps = sorted({row["grasp"] for row in rows if row["used"]})
    colours = [grasp_colour(grasps.index(row["grasp"])) if row["used"] else UNUSED for row in rows]
    drawn = [
        (number, entry, np.divide(colour, 255))
        for number, (entry, colour) in enumerate(zip(entries, colours, strict=True), 1)
    ]
    body = "".join(f"<p><b>{escape(fault)}</b></p>" for fault in faults)
    body += table(HEADINGS.values(), zip(colours, ([row[key] for key in HEADINGS] for row in rows), strict=True))
    if not (dimension := max((entry.raw.shape[1] for entry in entries if entry.raw is not None), default=0)):
        return page(title, body)

    def paths(axes: Any, plane: Plane) -> None:
        for number, entry, colour in drawn:
            if entry.raw is None:
                continue
            raw = in_3d(entry.raw)[:, plane]
            axes.plot(*raw.T, ".", color="0.7", markersize=2, zorder=1)
            points = in_3d(entry.take.positions)[:, plane] if entry.take else raw
            axes.plot(*points.T, "*-", color=colour, linewidth=1.2, markevery=[-1], markersize=9)
            axes.annotate(str(number), points[0], color=colour, fontsize=8)
        axes.set(aspect="equal", adjustable="datalim", xlabel=f"{'xyz'[plane[0]]}, m", ylabel=f"{'xyz'[plane[1]]}, m")

    speeds = Figure(figsize=(13, 3.2), layout="constrained")
    axes = speeds.subplots()
    for _, entry, colour in drawn:
        if entry.take:
            axes.plot(entry.take.times, lengths(entry.take.velocities), color=colour, linewidth=1.0)
    axes.set(xlabel="time, s", ylabel="speed, m/s")
    body += "<h2>Paths</h2><p>Grey dots are as recorded, lines as cleaned, and stars the ends. Red is not used.</p>"
    return page(title, f"{body}{views(dimension, 'paths', paths)}<h2>Speeds</h2>{image(speeds, 'speeds')}")
