"""A take as it is being recorded: one MCAP file, which replaces nothing and can be read however it ends."""

import os
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from mcap.writer import Writer
from rosbags.typesys import Stores

from asvm_ros.demos.storage import decode_cdr, typestore
from asvm_ros.errors import DemoError
from asvm_ros.files import HIDDEN, user_path

DISCARDED = ".discarded"  # a folder beside the grasps', which readers pass over


def check_grasp_name(grasp: str) -> None:
    if not grasp.strip():
        raise DemoError("name the grasp first")
    if "/" in grasp or not grasp.isprintable() or grasp.startswith(HIDDEN):
        raise DemoError(f"{grasp!r} cannot name a grasp's folder: it must be one line, with no / and no leading dot")


def writable_folder(path: str) -> Path:
    """Better refused now than after the first take."""
    try:
        (demos := user_path(path).absolute()).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=demos).close()
    except OSError as error:
        raise DemoError(f"{path}: cannot hold takes ({error.strerror})") from error
    return demos


class TakeFile:
    """Writing may raise OSError, as on a full disk."""

    def __init__(self, demos: Path, grasp: str) -> None:
        check_grasp_name(grasp)
        try:
            self.path, self._file = _create_next(demos / grasp)
        except OSError as error:
            raise DemoError(f"{error.filename}: cannot be written ({error.strerror})") from error
        self._writer, self._channels = Writer(self._file), dict[str, int]()
        self._writer.start(profile="ros2", library="asvm_ros")

    def write(self, topic: str, kind: str, time_ns: int, data: bytes) -> None:
        if topic not in self._channels:
            definition, _ = typestore(Stores.ROS2_JAZZY).generate_msgdef(kind, ros_version=2)
            schema = self._writer.register_schema(kind, "ros2msg", definition.encode())
            self._channels[topic] = self._writer.register_channel(topic, "cdr", schema, {"offered_qos_profiles": ""})
        unpadded = data[: decode_cdr(data, kind)[1]]  # rosbags refuses the padding that rclpy may leave
        self._writer.add_message(self._channels[topic], time_ns, unpadded, time_ns)

    def flush(self) -> None:
        """What was written so far then outlives this process."""
        self._writer.flush()

    def close(self) -> None:
        self._writer.finish()
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()

    def abandon(self) -> None:
        """After a failed write. The file stays as far as it got."""
        with suppress(OSError):
            self._file.close()


def discard(take: Path) -> Path:
    """Move it out of the readers' way; returns where it is now."""
    kept, placeholder = _create_next(take.parents[1] / DISCARDED / take.parent.name)
    placeholder.close()
    take.replace(kept)
    with suppress(OSError):
        take.parent.rmdir()  # a grasp with no takes would be an error
    return kept


def _create_next(folder: Path) -> tuple[Path, BinaryIO]:
    folder.mkdir(parents=True, exist_ok=True)
    numbers = [int(match[1]) for entry in folder.iterdir() if (match := re.match(r"take(\d+)", entry.name))]
    path = folder / f"take{max(numbers, default=-1) + 1:02d}.mcap"
    return path, path.open("xb")
