"""Bags as labs have them: other message types, TF, joint states, odd clocks and odd storage."""

import shutil
import tracemalloc

import numpy as np
import pytest
from bagging import header, joints, make, odometry, pose, stamped, tf, transform, write
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from scipy.spatial.transform import Rotation
from synthetic import motion

from asvm_ros import DemoError, read_demos
from asvm_ros.arrays import lengths
from asvm_ros.demos import storage
from asvm_ros.demos.write import write_bag
from asvm_ros.motion.poses import IDENTITY, compose
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics

TURN = Rotation.from_rotvec([0.3, -0.5, 1.0]).as_quat()
TIMES, POSITIONS = motion([[0.5, 0.3, 0.4], [0.1, 0.4, 0.3], [0.1, 0.0, 0.1]])
TIMES = 100 + TIMES
POSES = np.hstack([POSITIONS, np.tile(TURN, (len(TIMES), 1))])
SAMPLES = list(zip(TIMES, POSES, strict=True))
HAND = [(t, "/hand", stamped(t, "base", row)) for t, row in SAMPLES]
CAMERA, CUP = np.array([1.0, 0.2, 0.5, *TURN]), np.array([0.3, 0.1, 0.8, 0, 0.6, 0, 0.8])


def inverse(placed):
    turn = Rotation.from_quat(placed[3:]).inv()
    return np.append(-turn.apply(placed[:3]), turn.as_quat())


@pytest.fixture
def expect(tmp_path):
    """Check a take against that of a plain bag, as seen from a frame."""

    def check(path, frame=IDENTITY, tolerance=1e-6, **options):
        shutil.rmtree(tmp_path / "plain", ignore_errors=True)
        seen = [(t, "/hand", stamped(t, "", compose(inverse(frame), row))) for t, row in SAMPLES]
        [plain], [take] = read_demos(write(tmp_path / "plain", seen)), read_demos(path, **options)
        assert take.times[-1] == pytest.approx(plain.times[-1], abs=30 * tolerance)
        same_times = np.column_stack([np.interp(plain.times, take.times, axis) for axis in take.positions.T])
        assert lengths(same_times - plain.positions).max() < 10 * tolerance
        assert abs(take.orientation @ plain.orientation) == pytest.approx(1, abs=1e-5)
        return take

    return check


@pytest.mark.parametrize(
    "message",
    [
        lambda t, row: pose(row),
        lambda t, row: transform(t, "base", "hand", row),
        lambda t, row: odometry(t, "base", row),
        lambda t, row: tf((t, "base", "hand", row), (t, "base", "leg", CUP)),
    ],
)
def test_one_candidate_of_any_type_needs_no_option(tmp_path, expect, message):
    expect(write(tmp_path / "bag", [(t, "/any", message(t, row)) for t, row in SAMPLES]))


def tf_bag(path, held="object"):
    chain = [(t, "/tf", tf((t, "/base", "wrist", compose(row, inverse(CUP))))) for t, row in SAMPLES]
    fixed = tf((0, "wrist", "tool", CUP), (0, "world", "base", CUP), (0, "base", "camera", CAMERA))
    seen = [(t, "/tf", tf((t, "camera", held, CUP))) for t in TIMES[::3]]
    return write(path, [(90, "/tf_static", fixed), *chain, *seen])


def test_hand_and_object_come_from_a_chain_of_tf(tmp_path, expect):
    assert expect(tf_bag(tmp_path / "a"), compose(CAMERA, CUP), 1e-3).in_object_frame
    expect(tf_bag(tmp_path / "b", "cup"), compose(CAMERA, CUP), 1e-3, object_frame="cup")
    assert expect(tmp_path / "b", inverse(CUP), 1e-3).frame == "world"
    assert expect(tmp_path / "b", tolerance=1e-3, base_frame="base", tool_frame="/tool").frame == "base"
    with pytest.raises(DemoError, match="no frame paw; TF has base, camera, cup, tool"):
        read_demos(tmp_path / "b", tool_frame="paw")


def test_several_moving_frames_are_listed(tmp_path):
    both = [(t, "/tf", tf((t, "base", "left", row), (t, "base", "right", row))) for t, row in SAMPLES]
    with pytest.raises(DemoError, match="left, right; name it with --tool-frame"):
        read_demos(write(tmp_path / "bag", both))


def test_frames_that_differ_are_joined_through_tf_or_refused(tmp_path, expect):
    seen = [(t, "/object_pose", stamped(t, "camera", CUP)) for t in TIMES[::3]]
    mount = (90, "/tf_static", tf((0, "base", "camera", CAMERA)))
    expect(write(tmp_path / "a", [*HAND, *seen, mount]), compose(CAMERA, CUP), 1e-3)
    with pytest.raises(DemoError, match="frames camera and base, and no TF joins them"):
        read_demos(write(tmp_path / "b", HAND + seen))
    write(tmp_path / "demos/cup/a", HAND)
    write(tmp_path / "demos/cup/b", [(t, "/hand", stamped(t, "map", row)) for t, row in SAMPLES])
    with pytest.raises(DemoError, match=r"b: is in the frame map, and .*a in base"):
        read_demos(tmp_path / "demos")
    with pytest.raises(DemoError, match="several frames: a, b"):
        read_demos(write(tmp_path / "c", [(t, "/m", transform(t, "", c, row)) for t, row in SAMPLES for c in "ab"]))


def test_a_camera_on_the_hand_and_a_noisy_camera(tmp_path, expect):
    carried = [(t, "/tf", tf((t, "base", "camera", row))) for t, row in SAMPLES]
    seen = [(t, "/object_pose", stamped(t, "camera", compose(inverse(row), CUP))) for t, row in SAMPLES]
    expect(write(tmp_path / "a", HAND + carried + seen), CUP, 1e-3)
    rng = np.random.default_rng(0)
    noisy = [(t, "/object_pose", stamped(t, "base", rng.normal(CUP, 0.002))) for t in TIMES[::3]]
    assert lengths(expect(write(tmp_path / "b", HAND + noisy), CUP, 1e-3).velocities).max() < 0.7


def test_the_controllers_fixed_frame_is_the_takes_frame(tmp_path, expect):
    take = expect(write(tmp_path / "a", [*HAND, (90, "/asvm/fixed_frame", stamped(0, "base", CUP))]), CUP)
    assert not take.in_object_frame


def test_joint_states_through_a_urdf(tmp_path):
    robot = Robot()
    goal = np.array([0.2, 0.1, 0.3, *robot.home])
    states = motion([np.zeros(10), goal])[1]
    arm = [
        (t, "/joint_states", joints(t, robot.arm_joints[::-1], q[:2:-1])) for t, q in zip(TIMES, states, strict=True)
    ]
    base = [(t, "/joint_states", joints(t, robot.base_joints, q[:3])) for t, q in zip(TIMES, states, strict=True)]
    bag = write(tmp_path / "a", arm + base[::2])
    [take], end = read_demos(bag, urdf=robot.urdf, tool_frame="flange"), Kinematics(robot).pose(goal)
    np.testing.assert_allclose(take.positions[-1], end[:3], atol=1e-6)
    assert abs(take.orientation @ end[3:]) == pytest.approx(1)
    np.testing.assert_allclose(
        read_demos(bag, urdf=robot.urdf)[0].positions[-1], Kinematics(robot).pose(goal, "grip")[:3], atol=1e-6
    )
    with pytest.raises(DemoError, match=r"no pose topic; it has /joint_states.*--urdf"):
        read_demos(bag)
    with pytest.raises(DemoError, match="no positions of base_x, base_y, base_yaw"):
        read_demos(write(tmp_path / "b", arm), urdf=robot.urdf, tool_frame="flange")


@pytest.mark.parametrize(
    ("received", "stamps"),
    [
        (TIMES, 0 * TIMES),
        (TIMES, 0 * TIMES + 7),
        (TIMES, np.floor(TIMES)),
        (TIMES, np.where(TIMES < 101, 0, TIMES - 50)),  # zero until /clock arrives
        (np.where(TIMES < 100.2, 0, TIMES), np.where(TIMES < 100.2, 0, TIMES)),  # for the recorder too
        (TIMES, np.where(TIMES < 101.3, TIMES, TIMES - 60)),  # the clock is set back
        (TIMES + 0.02 * (np.arange(len(TIMES)) % 3 == 0), TIMES),  # they arrive out of order
        (np.ceil(2 * TIMES), TIMES),  # in bursts, and slower than the stamps run
    ],
)
def test_odd_clocks(tmp_path, expect, received, stamps):
    rows = zip(received, stamps, POSES, strict=True)
    expect(write(tmp_path / "bag", [(time, "/hand", stamped(stamp, "", row)) for time, stamp, row in rows]))


@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE, None])
@pytest.mark.parametrize("plugin", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_a_split_bag_with_padding_and_no_metadata_is_one_take(tmp_path, expect, mode, plugin):
    (folder := tmp_path / "50% #1?").mkdir()
    for number in range(11):
        part = write(
            tmp_path / str(number), HAND[24 * number :][:24], plugin, bytes(9), mode and (mode, CompressionFormat.ZSTD)
        )
        [file] = [file for file in part.iterdir() if file.name != "metadata.yaml"]
        file.rename(folder / f"run_{number}{''.join(file.suffixes)}")
    expect(folder)
    next(folder.glob("run_5.*")).unlink()
    (tmp_path / "demos/cup").mkdir(parents=True)
    folder.rename(tmp_path / "demos/cup/run")
    with pytest.raises(DemoError, match="part 5 of this split bag is missing"):
        read_demos(tmp_path / "demos")


def test_numbered_files_that_do_not_follow_each_other_are_takes(tmp_path):
    (tmp_path / "demos/cup").mkdir(parents=True)
    for number in range(2):
        later = [(t + 9 * number, topic, message) for t, topic, message in HAND]
        next(write(tmp_path / str(number), later).glob("*.mcap")).rename(tmp_path / f"demos/cup/take_{number}.mcap")
    assert [take.grasp for take in read_demos(tmp_path / "demos")] == ["cup", "cup"]


def test_images_are_not_kept_and_a_huge_topic_is_refused(tmp_path, monkeypatch):
    image = make("sensor_msgs/Image", header(0, ""), 1000, 1000, "mono8", 0, 1000, np.zeros(10**6, np.uint8))
    bag = write(tmp_path / "bag", HAND + [(t, "/image", image) for t in TIMES[::4]])
    read_demos(bag)
    tracemalloc.start()
    read_demos(bag)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * 65e6
    monkeypatch.setattr(storage, "MAX_MESSAGES", 100)
    with pytest.raises(DemoError, match="/hand has 260 messages; the limit is 100"):
        read_demos(bag)


@pytest.mark.parametrize(
    ("name", "topic", "count"),
    [
        ("rb2_talker_mcap", "/topic", 10),
        ("rb2_zstd_file", "/topic", 383),
        ("rb2_zstd_message", "/topic", 369),
        ("rb2_split_no_metadata", "/chatter", None),
        ("pj_rosbag2_pose", "/pose", 1565),
        ("evo_tf_db3", "/tf", 517),
        ("reem_joint_states.bag", "/joint_states", 265),
    ],
)
def test_the_public_bags_yield_all_their_messages(shared_data, name, topic, count):
    with storage.open_bag(shared_data / "bags" / name) as bag:
        assert len(list(bag.messages([topic]))) == (count or bag.counts[topic]) > 0


def test_the_real_arms_tf_agrees_with_its_pose_topic(shared_data):
    bag = shared_data / "lwr/train/pour/take00.bag"
    [by_tf], [by_topic] = read_demos(bag, base_frame="world_frame", tool_frame="right_arm_flange_link"), read_demos(bag)
    assert lengths(by_tf.positions[-1] - by_topic.positions[-1]) < 0.002
    assert by_tf.times[-1] == pytest.approx(by_topic.times[-1], rel=0.05)


def test_an_object_that_a_wrist_camera_loses_stays_where_it_was(tmp_path, expect):
    carried = [(t, "/tf", tf((t, "base", "camera", row))) for t, row in SAMPLES]
    seen = [(t, "camera", compose(inverse(row), CUP)) for t, row in SAMPLES[:120]]
    expect(write(tmp_path / "a", HAND + carried + [(s[0], "/object", stamped(*s)) for s in seen]), CUP, 1e-3)
    in_tf = [(t, "/tf", tf((t, frame, "object", row))) for t, frame, row in seen]
    expect(write(tmp_path / "b", carried + in_tf), CUP, 1e-3, tool_frame="camera")


def test_flips_and_dropouts_of_a_still_object_do_not_move_it(tmp_path, expect):
    rows = np.tile(CUP, (len(TIMES[::4]), 1))
    rows[[20, -1], 3:], rows[40:48, :3] = TURN, 0.0
    seen = [(t, "/object", stamped(t, "base", row)) for t, row in zip(TIMES[::4], rows, strict=True)]
    expect(write(tmp_path / "a", HAND + seen), CUP)


def test_odometry_beside_an_arm_is_not_taken_for_the_hand(tmp_path):
    driven = [(t, "/odom", odometry(t, "odom", row)) for t, row in SAMPLES]
    frames = [(t, "/tf", tf((t, "odom", "base", row), (t, "base", "tool0", row))) for t, row in SAMPLES]
    with pytest.raises(DemoError, match="the hand could be /odom, tool0"):
        read_demos(write(tmp_path / "a", driven + frames))


def test_the_fingers_are_on_any_topic_that_ends_like_ours(tmp_path):
    times = 1 + np.arange(100) / 100
    poses = np.outer(times, np.eye(7)[0]) + np.eye(7)[6]
    topics = {"/ee_pose": (times, poses), "/left_hand_controller/commands": (times, 0.01 * times[:, None])}
    write_bag(tmp_path / "take", topics)
    assert read_demos(tmp_path / "take")[0].fingers[-1] == pytest.approx(0.0199)
