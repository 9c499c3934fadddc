"""The messages of a ROS 1 or ROS 2 bag, however it is stored."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from struct import error as StructError
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import zstandard
from mcap.exceptions import EndOfFile
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from asvm_ros.errors import DemoError

ROS2_FILE = re.compile(r"(?P<stem>[^.].*?)(_(?P<part>\d+))?\.(mcap|db3)(\.zstd)?", re.IGNORECASE)
MCAP_MAGIC, ZSTD_MAGIC = b"\x89MCAP0\r\n", b"\x28\xb5\x2f\xfd"
TF_KINDS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
MAX_MESSAGES = 1_000_000  # of one topic
SPLIT_GAP = 0.5e9  # ns, at most, between two parts of one bag
# Standard definitions, so that a bag's own, which may be absent or broken, are never parsed.
typestore = cache(get_typestore)


class Bag:
    def __init__(self, path: Path, readers: list[Any]) -> None:
        self.path, self._readers = path, readers
        connections = [connection for reader in readers for connection in reader.connections]
        self.types: dict[str, str] = {connection.topic: connection.msgtype for connection in connections}
        self.counts = Counter[str]()
        for connection in connections:
            self.counts[connection.topic] += connection.msgcount
        self.cut_short = any(isinstance(reader, _TornMcap) for reader in readers)

    @property
    def is_continuous(self) -> bool:
        """Whether each of its files starts as the last ends."""
        parts = [reader for reader in self._readers if reader.message_count]
        return all(abs(after.start_time - before.end_time) < SPLIT_GAP for before, after in pairwise(parts))

    def topics(self, kinds: Collection[str]) -> list[str]:
        return sorted(topic for topic, kind in self.types.items() if kind in kinds)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        """Each with its topic, and the time in s at which it was recorded."""
        for topic in topics:
            if self.counts[topic] > MAX_MESSAGES:
                raise DemoError(f"{self.path}: {topic} has {self.counts[topic]} messages; the limit is {MAX_MESSAGES}")
        for reader in self._readers:
            if connections := [connection for connection in reader.connections if connection.topic in topics]:
                decode = _decode_ros1 if isinstance(reader, rosbag1.Reader) else _decode_ros2
                for connection, time, data in reader.messages(connections):
                    yield connection.topic, 1e-9 * time, decode(data, connection.msgtype)


def is_bag(path: Path) -> bool:
    """A bag file, or the folder of a ROS 2 bag."""
    if path.is_dir():
        return (path / "metadata.yaml").exists() or _is_split_bag(path)
    return path.suffix.lower() == ".bag" or bool(ROS2_FILE.fullmatch(path.name))


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    try:
        with ExitStack() as stack:
            yield Bag(path, [_open(file, stack) for file in (_parts(path) if path.is_dir() else [path])])
    except DemoError:
        raise
    except Exception as error:  # rosbags passes on whatever its storage and compression libraries raise
        raise DemoError(f"{path}: not a readable bag ({error or type(error).__name__})") from error


def decode_cdr(data: bytes, kind: str) -> tuple[Any, int]:
    """A message and its size. Unlike rosbags' own call, this accepts the padding that some recorders leave."""
    store = typestore(Stores.ROS2_JAZZY)
    definition = store.get_msgdef(kind)
    decode = definition.deserialize_cdr_le if data[1] else definition.deserialize_cdr_be
    message, size = decode(data[4:], 0, definition.cls, store)
    return message, 4 + size


def _decode_ros2(data: bytes, kind: str) -> Any:
    if data[:4] == ZSTD_MAGIC:
        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
    return decode_cdr(data, kind)[0]


def _decode_ros1(data: bytes, kind: str) -> Any:
    return _ros1_store().deserialize_ros1(data, kind)


@cache
def _ros1_store() -> Any:
    store = get_typestore(Stores.ROS1_NOETIC)
    for kind in TF_KINDS:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", kind))
    return store


def _parts(folder: Path) -> list[Path]:
    """metadata.yaml is not needed, and rosbags drops in silence the topics on which it disagrees with the files."""
    named = [(match, file) for file in sorted(folder.iterdir()) if (match := ROS2_FILE.fullmatch(file.name))]
    if not named:
        raise DemoError(f"{folder}: holds no .mcap or .db3 file")
    numbers = {int(match["part"]) for match, _ in named if match["part"]}
    if numbers and (missing := set(range(min(numbers), min(numbers) + len(numbers))) - numbers):
        raise DemoError(f"{folder}: part {min(missing)} of this split bag is missing")
    return [file for _, file in sorted(named, key=lambda entry: int(entry[0]["part"] or 0))]


def _is_split_bag(folder: Path) -> bool:
    """Files named NAME_0, NAME_1 and so on are one bag if each starts as the last ends, and otherwise takes."""
    names = [match for file in folder.iterdir() if (match := ROS2_FILE.fullmatch(file.name))]
    if len(names) < 2 or len({match["stem"] for match in names}) > 1:
        return False
    if {match["part"] for match in names} != {str(number) for number in range(len(names))}:
        return False
    with open_bag(folder) as bag:
        return bag.is_continuous


def _open(file: Path, stack: ExitStack) -> Any:
    if file.suffix.lower() == ".zstd":
        unpacked = Path(stack.enter_context(TemporaryDirectory()), file.stem)
        with file.open("rb") as source, unpacked.open("wb") as target:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        file = unpacked
    if file.suffix.lower() == ".bag":
        return stack.enter_context(rosbag1.Reader(file))
    if file.suffix.lower() == ".mcap" and _is_torn(file):
        return _TornMcap(file)
    # Through a link with a plain name: rosbags goes by the suffix's case, and puts the path into a URI unescaped.
    link = Path(stack.enter_context(TemporaryDirectory()), f"bag{file.suffix.lower()}")
    link.symlink_to(file.absolute())
    return stack.enter_context(rosbag2.Reader(link))


def _is_torn(file: Path) -> bool:
    with file.open("rb") as stream:
        if stream.read(len(MCAP_MAGIC)) != MCAP_MAGIC:
            return False
        return stream.seek(-len(MCAP_MAGIC), 2) == 0 or stream.read() != MCAP_MAGIC


class _Connection(NamedTuple):
    id: int
    topic: str
    msgtype: str
    msgcount: int


class _TornMcap:
    """A file whose recorder was killed, as far as it goes, with the members of a rosbags reader."""

    def __init__(self, file: Path) -> None:
        self._file, kinds, channels, counts = file, dict[int, str](), dict[int, Channel](), Counter[int]()
        self.start_time = self.end_time = 0
        for record in self._records():
            if isinstance(record, Schema):
                kinds[record.id] = record.name
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message):
                counts[record.channel_id] += 1
                self.start_time, self.end_time = self.start_time or record.log_time, record.log_time
        self.message_count = counts.total()
        self.connections = [
            _Connection(c.id, c.topic, kinds.get(c.schema_id, ""), counts[c.id]) for c in channels.values()
        ]

    def messages(self, connections: list[_Connection]) -> Iterator[tuple[_Connection, int, bytes]]:
        wanted = {connection.id: connection for connection in connections}
        for record in self._records():
            if isinstance(record, Message) and record.channel_id in wanted:
                yield wanted[record.channel_id], record.log_time, record.data

    def _records(self) -> Iterator[Any]:
        """The last record before the tear is held back, since it may be incomplete."""
        last = None
        with self._file.open("rb") as stream, suppress(EndOfFile, StructError, zstandard.ZstdError, RuntimeError):
            for record in StreamReader(stream).records:
                yield last
                last = record
