"""The recorder on real ROS 2, and the simulated arm in a teacher's hand."""

import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from time import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from rosbags.highlevel import AnyReader
from synthetic import motion
from test_command_line import asvm
from test_own_robot import robot_file

from asvm_ros import DemoError, LeftOutWarning, RobotError, graph, read_demos
from asvm_ros.arrays import lengths, minimum_jerk
from asvm_ros.demos.rests import Rests
from asvm_ros.demos.storage import open_bag
from asvm_ros.demos.take_file import TakeFile, discard
from asvm_ros.demos.write import POSE_TYPE
from asvm_ros.motion.poses import IDENTITY, advanced, compose, displacement, separation
from asvm_ros.nodes.messages import fill_pose
from asvm_ros.nodes.operator import operate
from asvm_ros.nodes.simulator import TEACHING_PLACE
from asvm_ros.processes import Graph, own_domain
from asvm_ros.robot.description import Robot
from asvm_ros.sim import things
from asvm_ros.sim.guidance import Guidance
from asvm_ros.sim.setting import TABLE
from asvm_ros.sim.world import World
from asvm_ros.stamps import stamp

TIMES, POSITIONS = motion([[0.5, 0.3, 0.4], [0.1, 0.4, 0.3], [0.1, 0.0, 0.1]], seconds=0.8, idle=0.1)
STATUS = "recorder/status"


@pytest.fixture
def limp():
    world = World(Robot(), TABLE)
    world.reset(np.append(TEACHING_PLACE, world.robot.home))
    guidance = Guidance(world)
    guidance.begin()

    def lead(goal, seconds=3.0):
        start = guidance.goal
        for share in minimum_jerk(np.minimum(np.linspace(0, 2, int(2000 * seconds)), 1)):
            guidance.goal = advanced(start, displacement(start, goal), share)
            guidance.pull()
            world.step()

    return world, lead


@pytest.mark.parametrize("name", ["handle", "top"])
def test_a_pull_leads_the_limp_arm_to_a_grasp_and_leaves_the_base(limp, name):
    world, lead = limp
    grasp = compose(things.START, things.PITCHER.true_grasps[name])
    lead(compose(grasp, IDENTITY - [0, 0, 0.08, 0, 0, 0, 0]))
    lead(grasp)
    assert max(separation(world.tool_pose, grasp)) < 0.004
    assert lengths(world.q[:3] - TEACHING_PLACE) < 0.1


def test_the_limp_arm_holds_its_weight_and_the_table_stops_it(limp):
    world, lead = limp
    start = world.q.copy()
    for _ in range(3000):
        world.step()
    assert np.abs(world.q - start).max() < 1e-3
    lead(np.array([1.6, 0.4, 0.4, 1, 0, 0, 0]))
    assert world.in_contact and world.tool_pose[2] > 0.72


def test_a_firm_pull_tows_the_base(limp):
    world, lead = limp
    lead(goal := world.tool_pose + [0, 1.5, 0, 0, 0, 0, 0], 6.0)
    assert lengths(world.tool_pose[:3] - goal[:3]) < 0.15 and world.q[1] > 0.7


def written(demos, grasp="cup"):
    take, message = TakeFile(demos, grasp), PoseStamped()
    for index, (seconds, position) in enumerate(zip(TIMES, POSITIONS, strict=True)):
        stamp(message.header, 5 + seconds)
        fill_pose(message.pose, np.append(position, IDENTITY[3:]))
        take.write("/hand", POSE_TYPE, round(1e9 * (5 + seconds)), serialize_message(message) + bytes(8))
        if index % 10 == 9:
            take.flush()
    take.close()
    return take.path


def test_a_take_replaces_nothing_and_a_discarded_one_is_kept(tmp_path):
    (tmp_path / "cup").mkdir()
    (tmp_path / "cup/take07.txt").write_text("notes")
    assert [written(tmp_path).name for _ in range(2)] == ["take08.mcap", "take09.mcap"]
    kept = {discard(written(tmp_path, "mug")) for _ in range(2)}
    assert [len(read_demos(path)) for path in (tmp_path, *kept)] == [2, 1, 1]
    with AnyReader([tmp_path / "cup/take08.mcap"]) as bag:
        assert len([bag.deserialize(data, POSE_TYPE) for _, _, data in bag.messages()]) == len(TIMES)
    for name in ("", "../up", ".hidden", "two\nlines"):
        with pytest.raises(DemoError, match="grasp"):
            TakeFile(tmp_path, name)


def test_a_take_cut_at_any_byte_is_read_up_to_there_or_left_out(tmp_path):
    whole = written(tmp_path).read_bytes()
    (cut := tmp_path / "cut.mcap").touch()
    counts = []
    for size in range(8, len(whole), 37):
        cut.write_bytes(whole[:size])
        with open_bag(cut) as bag:
            heights = [message.pose.position.z for _, _, message in bag.messages(bag.types)]
        assert heights == POSITIONS[: len(heights), 2].tolist()
        counts.append(len(heights))
    assert counts == sorted(counts) and counts[-1] == len(TIMES) and np.diff(counts).max() <= 11
    for size in (0, 30):
        (tmp_path / "cup/take01.mcap").write_bytes(whole[:size])
        with pytest.warns(LeftOutWarning, match="take01"):
            assert len(read_demos(tmp_path / "cup")) == 1


@pytest.mark.parametrize("held", [None, (0.0, 0.0, 0.0)])
def test_rests_split_takes_and_the_way_back_is_none(held):
    stops = np.array([[0.5, 0, 0], [0.1, 0, 0], [0.4, 0.3, 0], [0.42, 0.3, 0], [0.1, 0.01, 0], [0.5, 0, 0.2]])
    path = np.vstack(
        [motion(stops[index : index + 2], idle=0.8)[1] for index in range(len(stops) - 1)] + [stops[-1:]] * 50
    )
    rests, verdicts = Rests(), []
    for index, point in enumerate(np.random.default_rng(0).normal(path, 3e-4)):
        if rests.update(index / 100, tuple(point)) and not rests.moving:
            verdicts.append(rests.was_a_take(held))
    assert verdicts == [True, False, False, True, False]


class Arm:
    """Some robot that publishes Odometry, under a name of its own."""

    def __init__(self, operator):
        self.operator, self.publisher = operator, operator.create_publisher(Odometry, "/arm/tcp", 100)
        self.position = POSITIONS[0]

    def publish(self):
        message = Odometry()
        stamp(message.header, time())
        fill_pose(message.pose.pose, np.append(self.position, IDENTITY[3:]))
        self.publisher.publish(message)

    def move(self, positions):
        for self.position in positions:
            self.publish()
            self.operator.pause(0.01)

    def start_recording(self):
        """Poses keep coming, however long the call takes."""
        self.operator.between_polls = self.publish
        self.operator.trigger("recorder/start")
        self.operator.between_polls = lambda: None

    def wait(self, word):
        self.operator.wait_for(word, lambda: self.move([self.position]) or word in self.operator.texts[STATUS], 60)


@contextmanager
def recording(demos, **options):
    recorder = graph.recorder(str(demos), "cup", None, {"pose_topic": "/arm/tcp"}, **options)
    with Graph([recorder]) as running, operate() as operator:
        (arm := Arm(operator)).wait("ready")
        yield running.processes["recorder"], operator, arm


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL, "a full disk"])
def test_takes_outlive_the_recorder(tmp_path, kill, ending):
    with recording(tmp_path) as (process, operator, arm):
        arm.start_recording()
        arm.move([*POSITIONS, *[POSITIONS[-1]] * 20])
        assert "take00.mcap" in operator.trigger("recorder/stop")
        first = (tmp_path / "cup/take00.mcap").read_bytes()
        arm.move([POSITIONS[0]] * 20)
        arm.start_recording()
        arm.move([*POSITIONS, *[POSITIONS[-1]] * 200])  # only this last second and more of rest may be lost
        last = tmp_path / "cup/take01.mcap"
        if ending == "a full disk":
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (last.stat().st_size + 100,) * 2)
            arm.wait("the take ends here")
            assert process.poll() is None
        elif ending == signal.SIGKILL:
            kill(process)
        else:
            process.send_signal(ending)
            process.wait(30)
    assert (tmp_path / "cup/take00.mcap").read_bytes() == first
    takes = read_demos(tmp_path)
    assert [lengths(take.positions[-1] - POSITIONS[-1]) < 1e-3 for take in takes] == [True, True]
    assert ("the file ends abruptly" in takes[1].notes) == (ending != signal.SIGTERM)


def test_the_recorder_splits_at_rests_and_says_what_is_wrong(tmp_path):
    with recording(tmp_path, split_at_rests=True) as (_, operator, arm):
        with pytest.raises(RobotError, match="no take to discard"):
            operator.trigger("recorder/discard")
        arm.start_recording()
        for path, word in ((POSITIONS, "take00.mcap:"), (POSITIONS[::-1], "no take"), (POSITIONS, "take01.mcap:")):
            arm.move([*[path[0]] * 20, *path])
            arm.wait(word)
        operator.trigger("recorder/stop")
        operator.pause(1.2)
        with pytest.raises(RobotError, match="no poses come on /arm/tcp"):
            operator.trigger("recorder/start")
    assert [lengths(take.positions[0] - POSITIONS[0]) < 0.01 for take in read_demos(tmp_path)] == [True, True]


@contextmanager
def command(*arguments):
    words = [sys.executable, "-m", "asvm_ros", "record", *map(str, arguments), "--headless"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as process:
        try:
            yield process.stdin.write
            process.stdin.write(b"q")
            assert process.wait(60) == 0
        finally:
            process.terminate()


def test_keys_start_stop_and_discard(tmp_path):
    with operate() as operator, command("ma tasse", "-o", tmp_path, "--pose-topic", "/arm/tcp") as press:
        (arm := Arm(operator)).wait("ready")
        for key, word in ((b"\n", "saved"), (b"d", "discarded"), (b"", "")):
            press(b"\x1b[D\x1bOQ\n")  # the left arrow and F2 are not d and q
            arm.wait("recording")
            arm.move([*POSITIONS, *[POSITIONS[-1]] * 20])
            press(key)
            arm.wait(word)
            arm.position = POSITIONS[0]
    assert [(take.grasp, Path(take.source).name) for take in read_demos(tmp_path)] == [
        ("ma tasse", "take00.mcap"),
        ("ma tasse", "take01.mcap"),
    ]


def test_a_mistyped_topic_is_named(tmp_path):
    result = asvm("record", "a", "-o", tmp_path, "--pose-topic", "/arm/tcp/", "--headless")
    assert result.returncode == 1 and "/arm/tcp/" in result.stderr and "Traceback" not in result.stderr


def test_beside_a_running_robot_it_records_that_robots_topics(tmp_path):
    with own_domain(), Graph([graph.Program("controller", {"robot": robot_file(tmp_path)})]), operate() as operator:
        operator.wait_for("the controller", lambda: operator.texts["status"])
        with command("a", "-o", tmp_path / "demos"):
            assert operator.text_parameter("recorder", "joints_topic") == "/joint_states"


def test_with_no_robot_the_command_records_the_simulated_one(tmp_path):
    with operate() as operator, command("top", "-o", tmp_path) as press:
        operator.wait_for("the recorder", lambda: operator.texts[STATUS] == "ready")
        grip, goal = operator.create_publisher(PoseStamped, "sim/guide_pose", 1), PoseStamped()
        fill_pose(goal.pose, end := operator.pose("ee_pose") + [0, 0.2, 0, 0, 0, 0, 0])
        press(b"\n")
        operator.wait_for("the take", lambda: operator.texts[STATUS].startswith("recording"))
        operator.wait_for(
            "the hand", lambda: grip.publish(goal) or lengths(operator.pose("ee_pose")[:3] - end[:3]) < 0.002
        )
        operator.pause(0.3)
    [take] = read_demos(tmp_path)
    assert take.in_object_frame and lengths(take.positions[-1] + things.START[:3] - end[:3]) < 0.01
    with open_bag(Path(take.source)) as bag:
        assert bag.counts["/asvm/joint_states"] > 100
