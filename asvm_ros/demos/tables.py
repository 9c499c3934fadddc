"""The hand's motion in a CSV file."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
from bs4.dammit import UnicodeDammit

from asvm_ros.demos.columns import PLAIN, POSE, Column, Layout, read_header
from asvm_ros.demos.frames import Frames
from asvm_ros.demos.options import Reading
from asvm_ros.demos.roles import OBJECT, choose_topics
from asvm_ros.demos.streams import COLUMNS, POSITION, QUATERNION, RECEIVED, STAMP, Link, Stream, beside, chained
from asvm_ros.demos.take import Recording
from asvm_ros.errors import DemoError

TABLE_SUFFIXES = (".csv", ".tsv")
ENCODINGS = ["utf-8", "windows-1252"]  # in this order, unless a byte-order mark says otherwise
MAX_BYTES, MAX_TITLE_LINES = 50_000_000, 100
STAMP_PARTS = ("stamp", "stamp/sec", "stamp/nanosec")


def read_table(path: Path, reading: Reading, whole: bool = False) -> list[Recording]:
    """One recording for each value of the columns grasp and demo."""
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise DemoError(f"{path}: has {size // 10**6} MB; the limit for a CSV file is {MAX_BYTES // 10**6}")
        text = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS).unicode_markup
        return _Table(path, io.StringIO(text, newline=None), whole).recordings(reading)
    except (OSError, csv.Error) as error:
        raise DemoError(f"{path}: not readable as CSV ({error})") from error


class _Table:
    def __init__(self, path: Path, lines: Iterator[str], whole: bool) -> None:
        self._path, self._whole = path, whole
        self._header_line, self._delimiter, self._layout = _find_header(path, lines)
        self._rows: Any = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)
        self._channels = self._layout.channels if whole else {}
        self._others = ["fingers"] * ("fingers" in self._layout.own) + list(chain(*self._channels.values()))

    def recordings(self, reading: Reading) -> list[Recording]:
        topics = self._chosen_topics(reading)
        takes = defaultdict[tuple[str, str], list[Stream]](lambda: list(map(_stream, topics)))
        width, own = len(self._layout.names), self._layout.own
        for row in self._rows:
            if "".join(row[width:]).strip():
                raise DemoError(f"{self._place} has {len(row)} cells, and the header {width}")
            row += [""] * (width - len(row))
            grasp, demo = (row[own[name].place].strip() if name in own else "" for name in ("grasp", "demo"))
            for index, topic in enumerate(topics):
                columns = self._layout.topics[topic]
                if row[columns["x"].place].strip() or row[columns["y"].place].strip():  # or it is another topic's row
                    self._add(takes[grasp, demo][index], row, columns)
        if not takes:
            raise DemoError(f"{self._path}: no rows under the header")
        for index, name in enumerate(("grasp", "demo")):
            if len({bool(labels[index]) for labels in takes}) > 1:
                raise DemoError(f"{self._path}: the column {name} is empty in some rows; fill it in all")
        return [self._recording(*labels, streams, topics[0], reading) for labels, streams in takes.items()]

    def _chosen_topics(self, reading: Reading) -> list[str]:
        """The hand's, and the object's if there is one."""
        layout, topics = self._layout, self._layout.pose_topics
        if PLAIN not in topics and (
            len(topics) > 1 or (topics[0][0] == "/" and (reading.pose_topic or reading.object_topic))
        ):
            topics = list(filter(None, choose_topics(str(self._path), topics, reading)))
        elif len(topics) > 1:
            topics = [PLAIN]
        if not topics or (len(topics) == 1 and reading.object_topic and topics[0][:1] == "/"):
            raise DemoError(f"{self._path}: holds the object's pose, and not the hand's")
        for topic in topics:
            present = tuple(name for name in POSE if name in layout.topics[topic])
            if present not in (POSE[:2], POSE[:3], POSE):
                layout.faults.append(f"has the columns t,{','.join(present)}; expected t,x,y[,z][,qx,qy,qz,qw]")
            if len({layout.topics[topic][name].scale for name in present[:3]}) > 1:
                layout.faults.append("x, y and z must have one unit")
        if layout.faults:
            raise DemoError(f"{self._path}: {layout.faults[0]}")
        return topics

    def _add(self, stream: Stream, row: list[str], columns: dict[str, Column]) -> None:
        time = self._number(row, self._layout.own["t"])
        parts = [self._number(row, columns[name]) for name in STAMP_PARTS if name in columns]
        stream.values.extend((time, sum(parts) if parts else time))
        stream.values.extend([self._number(row, columns[name]) if name in columns else 0.0 for name in POSE])
        for name in self._others:
            stream.others.append(self._number(row, self._layout.own[name]))
        if "frame_id" in columns:
            stream.frames.add(row[columns["frame_id"].place].strip().lstrip("/"))
        if "child_frame_id" in columns:
            stream.children.add(row[columns["child_frame_id"].place].strip().lstrip("/"))

    def _number(self, row: list[str], column: Column) -> float:
        cell = row[column.place]
        try:
            return float(cell if self._delimiter == "," else cell.replace(",", ".")) * (column.scale or 1.0)
        except ValueError:
            if not cell.strip():
                return nan
            raise DemoError(
                f"{self._place}, column {self._layout.names[column.place]}: {cell!r} is not a number"
            ) from None

    @property
    def _place(self) -> str:
        return f"{self._path}: line {self._header_line + self._rows.line_num}"

    def _recording(self, grasp: str, demo: str, streams: list[Stream], topic: str, reading: Reading) -> Recording:
        labels = ", ".join(f"{column} {label}" for column, label in (("grasp", grasp), ("demo", demo)) if label)
        source, (hand, *held) = f"{self._path} ({labels})" if labels else str(self._path), streams
        _check_quaternion(source, hand)
        times = hand.table[np.nan_to_num(hand.table[:, RECEIVED]) != 0, RECEIVED]
        # Sorting would shuffle takes that follow each other in one file into one.
        if len(times) and (np.diff(times) < -0.5 * np.ptp(times)).any():
            raise DemoError(f"{source}: t starts again; tell the takes apart with a demo column")
        frame, columns = hand.frame(source), self._layout.topics[topic]
        others = dict(zip(self._others, np.reshape(hand.others, (len(hand.table), len(self._others))).T, strict=True))
        channels = {key: np.column_stack([others[name] for name in names]) for key, names in self._channels.items()}
        target = held[0].frame(source) if held else reading.base_frame.lstrip("/")
        if self._whole and held:
            seen = held.pop().table
            channels[OBJECT] = beside(hand, seen[:, RECEIVED], seen[:, STAMP], seen[:, POSITION:QUATERNION])
        links = [Link(stream, inverted=True) for stream in held]
        links += Frames(source, {}).links(target.lower(), frame.lower())  # a table holds no TF, so this only checks
        times, poses, notes = chained(source, links, hand)
        poses = poses[:, : sum(name in columns for name in POSE)]
        in_metres, frame = columns["x"].scale is not None, "" if held else frame
        return Recording(
            times,
            poses,
            source,
            grasp or None,
            bool(held),
            frame,
            (*notes,),
            in_metres,
            others.get("fingers"),
            channels,
        )


def _stream(topic: str) -> Stream:
    stream = Stream(topic or "x, y")
    if topic.startswith("/tf/"):  # PlotJuggler's names are /tf/PARENT/CHILD
        stream.frames.add(topic.split("/")[2])
    return stream


def _check_quaternion(source: str, hand: Stream) -> None:
    """It may be left out whole. With a part of it lost, the grasp would quietly lose its orientation."""
    blank = np.isnan(np.reshape(hand.values, (-1, COLUMNS))[:, QUATERNION:]).all(axis=0)
    if blank.any() and not blank.all():
        raise DemoError(f"{source}: the column {POSE[3 + blank.argmax()]} holds no number")


def _find_header(path: Path, lines: Iterator[str]) -> tuple[int, str, Layout]:
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
        for delimiter in ",;\t|":
            layout = read_header(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if "t" in layout.own and layout.pose_topics:
                return number, delimiter, layout
    raise DemoError(f"{path}: no header with the columns t,x,y[,z][,qx,qy,qz,qw]")
