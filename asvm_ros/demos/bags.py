"""The hand's motion in a bag: from a pose topic, from TF or from joint states."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from asvm_ros.arrays import Array
from asvm_ros.demos.frames import Frames
from asvm_ros.demos.options import Reading
from asvm_ros.demos.roles import FINGERS, FIXED_FRAME, HAND, OBJECT, STAGE, TOUCH, choose_topics, is_named, is_of_object
from asvm_ros.demos.storage import TF_KINDS, Bag, open_bag
from asvm_ros.demos.streams import RECEIVED, STAMP, Link, Stream, beside, chained
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake, DemoError
from asvm_ros.stamps import stamp_of

TRANSFORM, JOINT_STATE = "geometry_msgs/msg/TransformStamped", "sensor_msgs/msg/JointState"
ODOMETRY = "nav_msgs/msg/Odometry"
POSE_PARTS: dict[str, Callable[[Any], tuple[Any, Any]]] = {
    "geometry_msgs/msg/PoseStamped": lambda m: (m.pose.position, m.pose.orientation),
    "geometry_msgs/msg/Pose": lambda m: (m.position, m.orientation),
    "geometry_msgs/msg/PoseWithCovarianceStamped": lambda m: (m.pose.pose.position, m.pose.pose.orientation),
    ODOMETRY: lambda m: (m.pose.pose.position, m.pose.pose.orientation),
    TRANSFORM: lambda m: (m.transform.translation, m.transform.rotation),
}
NUMBER_PARTS: dict[str, Callable[[Any], list[float]]] = {
    "std_msgs/msg/Float64MultiArray": lambda m: m.data.tolist(),
    "std_msgs/msg/Float64": lambda m: [m.data],
    JOINT_STATE: lambda m: m.position.tolist(),
}


def read_bag(path: Path, reading: Reading, whole: bool = False) -> Recording:
    """The hand's poses, in the object's frame if the bag holds the object's pose; if `whole`, that is a channel."""
    with open_bag(path) as bag:
        return _Reader(bag, reading, whole).recording()


class _Reader:
    def __init__(self, bag: Bag, reading: Reading, whole: bool) -> None:
        self._bag, self._reading, self._source, self._whole = bag, reading, str(bag.path), whole
        self._poses = bag.topics(POSE_PARTS)
        by_topic = not (reading.tool_frame or reading.urdf)
        self._hand_topic, self._object_topic = choose_topics(self._source, self._poses, reading, by_topic)
        fixed = [topic for topic in self._poses if is_named(topic, FIXED_FRAME) and bag.counts[topic]]
        fixed_topic = "" if reading.base_frame else "".join(fixed[:1])
        self._reference_topic = fixed_topic if whole else self._object_topic or fixed_topic
        topics = self._hand_topic, self._reference_topic, self._object_topic
        self._streams = {topic: Stream(topic) for topic in topics if topic}
        roles = _number_topics(bag, whole)
        self._numbers: dict[str, list[tuple[float, list[float]]]] = {name: [] for name in roles.values()}
        for topic, time, message in bag.messages({*self._streams, *roles}):
            if topic in self._streams:
                _add(self._streams[topic], message, bag.types[topic], time)
            elif values := NUMBER_PARTS[bag.types[topic]](message):
                self._numbers[roles[topic]].append((time, values))
        for topic, stream in self._streams.items():
            if not stream.values:
                raise BadTake(f"{self._source}: no poses; topic {topic} has no messages")

    def recording(self) -> Recording:
        hand = self._hand_stream()
        frame = hand.frame(self._source) if hand else self._tool_frame()
        held, hand_name = self._object_frame(hand is None), hand.name if hand else frame
        object_frame = "" if self._whole else held
        reference = self._frames.edge(object_frame) if object_frame else self._streams.get(self._reference_topic)
        if reference and frame and (own := reference.frame(self._source)) and (own != frame or hand is None):
            reference = self._frames.in_root(reference)
        target = reference.frame(self._source) if reference else object_frame or self._reading.base_frame.lstrip("/")
        target = target or (frame if hand else self._frames.root(frame))
        if not frame and not reference and target:
            raise DemoError(f"{self._source}: the poses on {self._hand_topic} name no frame, so TF cannot place them")

        def links_to(own: str) -> list[Link]:
            links = self._frames.links(target, own) if own and own != target else []
            return [Link(reference, inverted=True), *links] if reference else links

        links = links_to(frame)
        hand = hand or self._frames.origin(frame, links)
        times, poses, notes = chained(self._source, links, hand)
        notes.insert(0, f"from {hand_name}")
        notes += ["the file ends abruptly"] * self._bag.cut_short
        of_object = bool(held or self._object_topic) and not self._whole
        fixed_frame, fingers = "" if of_object or reference else target, self._fingers(hand.table[:, RECEIVED])
        channels = self._channels(hand) if self._whole else {}
        if self._whole and (seen := self._frames.edge(held) if held else self._streams.get(self._object_topic)):
            places = chained(self._source, links_to(seen.frame(self._source)), seen)[1][:, :3]
            channels[OBJECT] = beside(hand, seen.table[:, RECEIVED], seen.table[:, STAMP], places)
        return Recording(times, poses, self._source, None, of_object, fixed_frame, (*notes,), False, fingers, channels)

    def _channels(self, hand: Stream) -> dict[str, Array]:
        channels = {}
        for name in (STAGE, TOUCH):
            if (rows := self._numbers.get(name)) and len({len(values) for _, values in rows}) == 1:
                times, values = map(np.array, zip(*rows, strict=True))
                channels[name] = beside(hand, times, np.zeros(len(times)), values)
        return channels

    def _fingers(self, received: Array) -> Array | None:
        """The last command at each of these times; open before the first."""
        if not (commands := [(time, sum(values) / len(values)) for time, values in self._numbers.get(FINGERS, [])]):
            return None
        times, values = np.transpose(sorted(commands))
        return np.append(0.0, values)[np.searchsorted(times, received, "right")]

    def _hand_stream(self) -> Stream | None:
        """None if the hand is a frame of TF."""
        bag, joint_topics = self._bag, self._bag.topics([JOINT_STATE])
        if self._reading.urdf and joint_topics:
            from asvm_ros.demos.joints import tool_stream  # only this needs Pinocchio

            wanted = self._reading.pose_topic.lstrip("/")
            topics = [topic for topic in joint_topics if wanted in ("", topic.lstrip("/"))]
            if len(topics) != 1:
                raise DemoError(
                    f"{self._source}: has joint states on {', '.join(joint_topics)}; name one with --pose-topic"
                )
            return tool_stream(bag, topics, self._reading)
        if self._hand_topic:
            self._check_odometry(joint_topics)
            return self._streams[self._hand_topic]
        if self._reading.urdf or not (bag.topics(TF_KINDS) or self._reading.tool_frame):
            lacks = "joint states" if self._reading.urdf else "pose topic"
            hint = "; to read its joint states, give --urdf" * bool(joint_topics)
            kind = BadTake if bag.cut_short and not bag.counts.total() else DemoError
            raise kind(f"{self._source}: no {lacks}; it has {', '.join(sorted(bag.types)) or 'no topics'}{hint}")
        return None

    def _check_odometry(self, joint_topics: list[str]) -> None:
        """Beside an arm that moves, odometry is most likely the base's."""
        if (
            self._bag.types[self._hand_topic] != ODOMETRY
            or self._reading.pose_topic
            or is_named(self._hand_topic, HAND)
        ):
            return
        if others := joint_topics + self._frames.moving_leaves() * (len(self._frames.moving_edges) > 1):
            raise DemoError(
                f"{self._source}: the hand could be {', '.join([self._hand_topic, *others])}; "
                "name it with --pose-topic, --tool-frame or --urdf"
            )

    def _tool_frame(self) -> str:
        if self._reading.tool_frame:
            return self._frames.known(self._reading.tool_frame)
        held = self._reading.object_frame.lstrip("/")
        leaves = [name for name in self._frames.moving_leaves() if name != held and not is_of_object(name)]
        if not leaves:
            topics = ", ".join(sorted(self._bag.types))
            raise BadTake(f"{self._source}: no pose topic; it has {topics}, and no frame of TF moves")
        if len(leaves) > 1:
            raise DemoError(
                f"{self._source}: the hand could be the frame {', '.join(leaves)}; name it with --tool-frame"
            )
        return leaves[0]

    def _object_frame(self, hand_is_in_tf: bool) -> str:
        if self._reading.object_frame:
            return self._frames.known(self._reading.object_frame)
        named = list(filter(is_of_object, self._frames.names)) if hand_is_in_tf and not self._object_topic else []
        if len(named) > 1:
            raise DemoError(f"{self._source}: the object could be {', '.join(named)}; name it with --object-frame")
        return "".join(named)

    @cached_property
    def _frames(self) -> Frames:
        edges: dict[str, Stream] = {}
        for _, time, message in self._bag.messages(self._bag.topics(TF_KINDS)):
            for transform in message.transforms:
                if (child := transform.child_frame_id.lstrip("/")) not in edges:
                    edges[child] = Stream(f"the frame {child}")
                _add(edges[child], transform, TRANSFORM, time)
        return Frames(self._source, edges)


def _number_topics(bag: Bag, whole: bool) -> dict[str, str]:
    """The first topic of plain numbers for each role that is wanted, with that role."""
    topics = bag.topics(NUMBER_PARTS)
    found = {FINGERS: [topic for topic in topics if topic.endswith(FINGERS)]}
    found |= {role: [topic for topic in topics if is_named(topic, role)] for role in (STAGE, TOUCH) if whole}
    return {topics[0]: role for role, topics in found.items() if topics}


def _add(stream: Stream, message: Any, kind: str, time: float) -> None:
    (p, q), stamp = POSE_PARTS[kind](message), 0.0
    if header := getattr(message, "header", None):
        stamp = stamp_of(header)
        stream.frames.add(header.frame_id.lstrip("/"))
    if kind == TRANSFORM:
        stream.children.add(message.child_frame_id.lstrip("/"))
    stream.values.extend((time, stamp, p.x, p.y, p.z, q.x, q.y, q.z, q.w))
