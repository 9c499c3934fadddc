"""Which of a file's poses are the hand's, and which the object's."""

from asvm_ros.demos.options import Reading
from asvm_ros.errors import DemoError

HAND, OBJECT, FIXED_FRAME = "ee_pose", "object_pose", "fixed_frame"  # as the controller and the recorder name them
FINGERS = "hand_controller/commands"
STAGE, TOUCH = "stage", "touch"  # with OBJECT, the channels of a recording


def choose_topics(source: str, poses: list[str], reading: Reading, needs_hand: bool = True) -> tuple[str, str]:
    """The topics of the hand and of the object; each is empty if there is none, or none is needed."""

    def named(wanted: str) -> list[str]:
        found = [topic for topic in poses if topic.lstrip("/").lower() == wanted.lstrip("/").lower()]
        if not found:
            raise DemoError(f"{source}: no pose topic {wanted}; it has {', '.join(poses) or 'none'}")
        return found

    hands = named(reading.pose_topic) if reading.pose_topic and needs_hand else []
    objects = named(reading.object_topic) if reading.object_topic else []
    if not (objects or reading.object_frame):
        objects = [topic for topic in poses if is_of_object(topic) and topic not in hands]
    if needs_hand and not hands:
        hands = [topic for topic in poses if topic not in objects and not is_named(topic, FIXED_FRAME)]
        if objects:  # with none, another pose topic may be the object's, and leaving it out would be a silent mistake
            hands = [topic for topic in hands if is_named(topic, HAND)] or hands
    if len(hands) > 1 or len(objects) > 1:
        raise DemoError(
            f"{source}: cannot tell the hand's pose from the object's among {', '.join(poses)}; "
            "name them with --pose-topic and --object-topic"
        )
    return "".join(hands), "".join(objects)


def is_of_object(name: str) -> bool:
    return "object" in name.lower()


def is_named(topic: str, name: str) -> bool:
    return topic.rpartition("/")[2] == name
