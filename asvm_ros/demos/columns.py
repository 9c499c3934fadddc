"""What the columns of a CSV file hold: ours, those of `rostopic echo -p`, or PlotJuggler's."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import NamedTuple

from asvm_ros.demos.options import LENGTH_UNITS
from asvm_ros.demos.roles import OBJECT, STAGE, TOUCH

POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")
OBJECT_COLUMNS = ("object_x", "object_y", "object_z")
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
TIME_NAMES = {"t": 1.0, "time": 1.0, "timestamp": 1.0, "__time": 1.0, "%time": 1e-9}
WITH_UNIT = re.compile(r"(?P<name>.+?)(?:\s*[\[(](?P<bracketed>\w+)[\])]|_(?P<suffix>[cm]?m|[mun]?s))")
# PlotJuggler parts a field's path with slashes, rostopic with dots.
NESTED = re.compile(r"(?P<topic>.+?)(?:[./](?:pose|transform)){0,2}[./](?P<part>\w+)[./](?P<axis>[xyzw])")
PARTS = {"position": "", "translation": "", "point": "", "orientation": "q", "rotation": "q"}
HEADER = re.compile(
    r"(?P<topic>.+?)[./](?:header[./](?=[fs]))?(?P<name>frame_id|child_frame_id|stamp|stamp/sec|stamp/nanosec)"
)
PLAIN = ""  # the topic of columns that name none


class Column(NamedTuple):
    place: int
    scale: float | None = None  # to SI units, where the header gives the unit


@dataclass
class Layout:
    names: list[str]
    own: dict[str, Column] = field(default_factory=dict)  # t, grasp, demo, fingers, and the channels' columns
    topics: dict[str, dict[str, Column]] = field(default_factory=lambda: defaultdict(dict))
    faults: list[str] = field(default_factory=list)

    @property
    def pose_topics(self) -> list[str]:
        return [topic for topic, columns in self.topics.items() if {"x", "y"} <= set(columns)]

    @property
    def channels(self) -> dict[str, list[str]]:
        """The names of each one's columns."""
        touch = takewhile(self.own.__contains__, (f"{TOUCH}{number}" for number in count(1)))
        wanted = {OBJECT: list(OBJECT_COLUMNS), STAGE: [STAGE], TOUCH: list(touch)}
        return {channel: names for channel, names in wanted.items() if names and set(names) <= set(self.own)}


def read_header(cells: list[str]) -> Layout:
    layout = Layout([cell.strip("# \t\xa0") for cell in cells])
    for place, written in enumerate(layout.names):
        name, unit = written.lower(), ""
        if match := WITH_UNIT.fullmatch(name):
            name, unit = match["name"], match["bracketed"] or match["suffix"]
        columns, units, scale = layout.own, dict[str, float](), None
        if name in TIME_NAMES:
            name, units, scale = "t", TIME_UNITS, TIME_NAMES[name]
        elif name in POSE:
            columns, units = layout.topics[PLAIN], LENGTH_UNITS
        elif (match := NESTED.fullmatch(name)) and match["part"] in PARTS:
            columns, name, units = layout.topics[match["topic"]], PARTS[match["part"]] + match["axis"], LENGTH_UNITS
        elif match := HEADER.fullmatch(name):
            in_nanoseconds = name.endswith((".stamp", "nanosec"))
            columns, name, scale = layout.topics[match["topic"]], match["name"], 1e-9 if in_nanoseconds else 1.0
        elif name in OBJECT_COLUMNS:
            units = LENGTH_UNITS
        elif name not in ("grasp", "demo", "fingers", STAGE) and not re.fullmatch(rf"{TOUCH}\d+", name):
            continue
        if unit and unit not in units:
            layout.faults.append(f"the column {written} has a unit other than {', '.join(units) or 'none'}")
        if name in columns:
            layout.faults.append(f"the columns {layout.names[columns[name].place]} and {written} mean the same")
        columns[name] = Column(place, units.get(unit, scale))
    return layout
