"""The recorder node: any robot's topics into takes."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic, time_ns
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path as Stroke
from rclpy.node import Node
from std_srvs.srv import Trigger

from asvm_ros.demos.bags import POSE_PARTS, read_bag
from asvm_ros.demos.clean import clean
from asvm_ros.demos.options import Reading
from asvm_ros.demos.rests import REST, Point, Rests
from asvm_ros.demos.roles import FINGERS, FIXED_FRAME, HAND, OBJECT, STAGE, TOUCH
from asvm_ros.demos.storage import MAX_MESSAGES, decode_cdr
from asvm_ros.demos.take_file import TakeFile, check_grasp_name, discard
from asvm_ros.demos.write import POSE_TYPE
from asvm_ros.errors import DemoError
from asvm_ros.files import user_path
from asvm_ros.graph import NAMESPACE
from asvm_ros.nodes.packing import pack
from asvm_ros.nodes.parameters import fixed
from asvm_ros.nodes.taps import Taps
from asvm_ros.nodes.wiring import Latch

# Whatever the robot calls them, topics have our names in a take, so that training needs no option.
SOURCES = {
    "pose_topic": HAND,
    "object_topic": OBJECT,
    "joints_topic": "joint_states",
    "hand_topic": FINGERS,
}
TF, STATIC_TF = "/tf", "/tf_static"
FRESH = 1.0  # s, the age of the hand's last pose at most
MAX_STATIC = 200  # messages


class _Message(NamedTuple):
    time_ns: int
    key: str
    kind: str
    data: bytes


class Recorder(Node):
    period = 0.25  # s between two flushes of a take

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        self.declare_parameters("", [("demos", ""), ("grasp", ""), ("split_at_rests", False)])
        self._topics = {key: fixed(self, name, key) for name, key in SOURCES.items()}
        self._taps = Taps(
            self, self._topics | {key: key for key in (FIXED_FRAME, STAGE, TOUCH, TF, STATIC_TF)}, self._on_message
        )
        self._for_a_skill = bool(fixed(self, "skill", ""))
        self._latest: dict[str, _Message] = {}
        self._static, self._recent = deque[_Message](maxlen=MAX_STATIC), deque[_Message]()
        self._take: TakeFile | None = None
        self._saved: list[Path] = []
        self._rests: Rests | None = None
        self._status, self._waiting = Latch(self, "~/status"), True
        actions = {"start": self._start, "stop": self._stop, "toggle": self._toggle, "discard": self._discard}
        for name, action in actions.items():
            self.create_service(Trigger, f"~/{name}", partial(self._serve, action))
        self.create_subscription(Stroke, "~/stroke", lambda stroke: self._try(partial(self._save, stroke)), 10)

    def tick(self) -> None:
        self._taps.look_for_publishers()
        if self._waiting:
            self._waiting = bool(problem := self._hand_problem())
            self._status.set(f"waiting: {problem}" if problem else "ready")
        if self._take:
            self._try(self._take.flush)

    def halt(self) -> None:
        if self._take:
            self.get_logger().info(self._try(self._stop)[1])

    def _on_message(self, key: str, kind: str, data: bytes) -> None:
        message = self._latest[key] = _Message(time_ns(), key, kind, data)
        if key == STATIC_TF:
            self._static.append(message)
        self._recent.append(message)
        while self._recent[0].time_ns < message.time_ns - 1e9 * REST:
            self._recent.popleft()
        if self._take:
            self._try(partial(self._write, self._take, message))
        if key == HAND and self._rests and self._rests.update(monotonic(), _place(message)[1]):
            self._try(partial(self._split, self._rests))

    def _start(self) -> str:
        if self._take or self._rests:
            raise DemoError("it is recording already")
        if problem := self._hand_problem():
            raise DemoError(problem)
        if self.get_parameter("split_at_rests").value:
            if self._for_a_skill:
                raise DemoError("only reaches can be split at rests; start and stop each take of a skill")
            check_grasp_name(self._destination()[1])
            self._rests = Rests()
            return "recording each motion between two rests"
        return f"recording {self._open([]).path}"

    def _stop(self) -> str:
        rests, self._rests = self._rests, None
        if self._take and rests:
            return self._judge(self._take, rests)
        return self._close(self._take) if self._take else "not recording"

    def _toggle(self) -> str:
        """For one key, or a foot switch."""
        return self._stop() if self._take or self._rests else self._start()

    def _discard(self) -> str:
        """The take under way, or else the last one."""
        if self._take:
            self._close(self._take)
        if not self._saved:
            raise DemoError("there is no take to discard")
        take = self._saved.pop()
        return f"discarded {take}; it is now {discard(take)}"

    def _split(self, rests: Rests) -> str | None:
        if rests.moving:
            return f"recording {self._open(list(self._recent)).path}"
        return self._judge(self._take, rests) if self._take else None

    def _judge(self, take: TakeFile, rests: Rests) -> str:
        held = self._latest.get(OBJECT)
        frame, place = _place(held) if held and held.kind in POSE_PARTS else ("", None)
        saved = self._close(take)
        if rests.was_a_take(place if frame in ("", _place(self._latest[HAND])[0]) else None):
            return saved
        discard(self._saved.pop())
        return "that motion was short, or led away from the grasp, so it is no take"

    def _save(self, stroke: Stroke) -> str:
        """A whole take at once, as a mouse drew it."""
        if self._take or self._rests:
            raise DemoError("it is recording already")
        take, poses = self._open([]), list[PoseStamped](stroke.poses)
        for pose in poses:
            pose.header.frame_id = stroke.header.frame_id
            self._write(
                take, _Message(pose.header.stamp.sec * 10**9 + pose.header.stamp.nanosec, HAND, POSE_TYPE, pack(pose))
            )
        return self._close(take)

    def _open(self, earlier: list[_Message]) -> TakeFile:
        """Slow and latched topics may not come again during the take, so it starts with their last message."""
        take = self._take = TakeFile(*self._destination())
        self._poses = 0
        last = [message for key, message in self._latest.items() if key not in (HAND, STAGE, TOUCH)]
        for message in sorted({*self._static, *last, *earlier}):
            self._write(take, message)
        return take

    def _write(self, take: TakeFile, message: _Message) -> str | None:
        topic = message.key if message.key.startswith("/") else f"{NAMESPACE}/{message.key}"
        take.write(topic, message.kind, message.time_ns, message.data)
        self._poses += message.key == HAND
        return f"{self._stop()}, which is as long as a take may be" if self._poses == MAX_MESSAGES else None

    def _close(self, take: TakeFile) -> str:
        take.close()
        self._take = None
        self._saved.append(take.path)
        if self._for_a_skill:  # it has needs of its own, which training checks
            return f"saved {take.path}"
        try:  # the time to learn that a take is of no use is now
            motion = clean(read_bag(take.path, Reading()), "")
        except DemoError as error:
            return f"saved, but it cannot be used: {error}"
        held = "with the object" if motion.in_object_frame else "and no object"
        return f"saved {take.path}: {motion.times[-1]:.1f} s of motion, {held}"

    def _destination(self) -> tuple[Path, str]:
        if not (demos := self.get_parameter("demos").value):
            raise DemoError("set the recorder's parameter demos, the folder for the takes")
        return user_path(demos), self.get_parameter("grasp").value.strip()

    def _hand_problem(self) -> str:
        topic = self.resolve_topic_name(self._topics[HAND])
        if (kind := self._taps.kinds.get(HAND, POSE_TYPE)) not in POSE_PARTS:
            return f"{topic} has the type {kind}, which holds no pose"
        fresh = HAND in self._latest and time_ns() - self._latest[HAND].time_ns < 1e9 * FRESH
        return "" if fresh else f"no poses come on {topic}"

    def _try(self, action: Callable[[], str | None]) -> tuple[bool, str]:
        """What an action says, or why it failed, becomes the status."""
        try:
            done, text = True, action()
        except DemoError as error:
            done, text = False, str(error)
        except OSError as error:
            done, text = False, f"{error.filename or (self._take and self._take.path)}: {error.strerror}"
            if self._take:
                self._take.abandon()
                self._saved.append(self._take.path)
                self._take, self._rests, text = None, None, f"{text}; the take ends here"
        if text:
            self._waiting = False
            self._status.set(text if done else f"failed: {text}", even_if_same=True)
        return done, text or ""

    def _serve(self, action: Callable[[], str], request: Trigger.Request, response: Trigger.Response) -> Any:
        response.success, response.message = self._try(action)
        return response


def _place(message: _Message) -> tuple[str, Point]:
    decoded, _ = decode_cdr(message.data, message.kind)
    point, _ = POSE_PARTS[message.kind](decoded)
    return decoded.header.frame_id if hasattr(decoded, "header") else "", (point.x, point.y, point.z)
