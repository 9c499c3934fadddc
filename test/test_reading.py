import shutil

import numpy as np
import pytest
from rosbags.rosbag1 import Writer
from rosbags.rosbag2 import StoragePlugin
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation
from synthetic import motion, write_csv

from asvm_ros import DemoError, LeftOutWarning, read_demos, train
from asvm_ros.arrays import lengths
from asvm_ros.demos.write import POSE_TYPE, write_bag

TURN = Rotation.from_rotvec([0.3, -0.5, 1.0])
TIMES, POSITIONS = motion([[0.5, 0.3, 0.4], [0.1, 0.4, 0.3], [0.1, 0.0, 0.1]])
POSES = np.hstack([POSITIONS, np.tile(TURN.as_quat(), (len(TIMES), 1))])


def write_ros1(path, times, poses):
    store = get_typestore(Stores.ROS1_NOETIC)
    kinds = store.types
    with Writer(path) as writer:
        connection = writer.add_connection("/hand", POSE_TYPE, typestore=store)
        for number, (seconds, row) in enumerate(zip(times, poses.tolist(), strict=True)):
            stamp = round(1e9 * seconds)
            header = kinds["std_msgs/msg/Header"](
                number, kinds["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9)), ""
            )
            point, turn = kinds["geometry_msgs/msg/Point"](*row[:3]), kinds["geometry_msgs/msg/Quaternion"](*row[3:])
            message = kinds[POSE_TYPE](header, kinds["geometry_msgs/msg/Pose"](point, turn))
            writer.write(connection, stamp, store.serialize_ros1(message, POSE_TYPE))


def test_every_container_gives_the_same_take(tmp_path):
    folder, topics = tmp_path / "cup", {"/hand": (1 + TIMES, POSES)}
    write_csv(folder / "a.csv", TIMES, POSES)
    write_ros1(folder / "b.bag", 1 + TIMES, POSES)
    write_bag(folder / "c", topics)
    write_bag(folder / "d", topics, storage=StoragePlugin.SQLITE3)
    shutil.copy(next((folder / "c").glob("*.mcap")), folder / "e.mcap")
    shutil.copytree(folder / "d", folder / "f", ignore=shutil.ignore_patterns("metadata.yaml"))
    (folder / "notes.txt").write_text("not a take")
    (folder / "._a.csv").write_bytes(b"\0\5")
    takes = read_demos(tmp_path)
    assert [take.grasp for take in takes] == ["cup"] * 6
    for take in takes:
        np.testing.assert_allclose(take.positions, takes[0].positions, atol=1e-6)
        np.testing.assert_allclose(take.times, takes[0].times, atol=1e-6)
        assert abs(take.orientation @ TURN.as_quat()) == pytest.approx(1)
        assert not take.in_object_frame


def test_a_take_is_put_into_the_frame_of_a_moving_object(tmp_path):
    def held(times):
        return np.outer(times, [0.1, 0.0, 0.05]) + 1, Rotation.from_rotvec(np.outer(times, [0, 0.2, 0.5]))

    place, turn = held(TIMES)
    hand = np.hstack([place + turn.apply(POSITIONS), (turn * TURN).as_quat()])
    seen = np.arange(0, 2.7, 1 / 30)
    topics = {
        "/asvm/ee_pose": (1 + TIMES, hand),
        "/asvm/object_pose": (1 + seen, np.hstack([held(seen)[0], held(seen)[1].as_quat()])),
    }
    write_bag(tmp_path / "take", topics)
    [take] = read_demos(tmp_path / "take")
    assert take.in_object_frame
    np.testing.assert_allclose(take.positions[-1], POSITIONS[-1], atol=1e-5)
    assert abs(take.orientation @ TURN.as_quat()) == pytest.approx(1)


def test_several_pose_topics_need_to_be_named(tmp_path):
    still = np.tile([0.1, 0, 0, 0, 0, 0, 1.0], (len(TIMES), 1))
    write_bag(tmp_path / "take", {"/arm/ee_pose": (1 + TIMES, POSES), "/mocap/cup": (1 + TIMES, still)})
    with pytest.raises(DemoError, match=r"/arm/ee_pose, /mocap/cup.*--pose-topic"):
        read_demos(tmp_path / "take")
    [take] = read_demos(tmp_path / "take", object_topic="mocap/cup")
    np.testing.assert_allclose(take.positions[-1], POSITIONS[-1] - still[0, :3], atol=1e-6)
    assert not read_demos(tmp_path / "take", pose_topic="/arm/ee_pose")[0].in_object_frame


def test_idle_ends_are_trimmed(tmp_path):
    [take] = read_demos(write_csv(tmp_path / "a.csv", *motion([[0, 0], [0.5, 0]], seconds=2.0, idle=3.0)))
    assert 1.6 < take.times[-1] < 2.0
    np.testing.assert_allclose(take.positions[-1], [0.5, 0], atol=1e-6)


def test_velocities_survive_noise_spikes_and_lost_samples(tmp_path):
    times, positions = motion([[0, 0, 0], [0.6, 0, 0]], rate=200)
    noisy = np.random.default_rng(0).normal(positions, 3e-4)
    noisy[150] += 0.2
    noisy[200] = np.nan
    noisy = np.delete(noisy, np.arange(250, 270), axis=0)  # and the stamps run on as if nothing was lost
    [take] = read_demos(write_csv(tmp_path / "a.csv", times[: len(noisy)], noisy))
    assert lengths(take.velocities).max() == pytest.approx(1.875 * 0.6 / 2, rel=0.15)
    assert np.abs(take.positions[:, 1:]).max() < 1e-3


def test_quaternion_sign_flips_do_not_matter(tmp_path):
    poses = POSES.copy()
    poses[::2, 3:] *= -1
    [take] = read_demos(write_csv(tmp_path / "a.csv", TIMES, poses))
    assert abs(take.orientation @ TURN.as_quat()) == pytest.approx(1)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "Reach of 3 May\n\n" + text.upper().replace("\n", "\n,,,\n"),
        lambda text: "\n".join(", ".join(line.split(",")[::-1]) for line in text.splitlines()),
    ],
)
def test_csv_as_people_save_it(tmp_path, saved):
    clean = write_csv(tmp_path / "clean.csv", TIMES, POSITIONS)
    (tmp_path / "saved.CSV").write_bytes(saved(clean.read_text()).encode())
    np.testing.assert_array_equal(read_demos(tmp_path / "saved.CSV")[0].positions, read_demos(clean)[0].positions)


def test_one_csv_holds_several_takes(tmp_path):
    rows = [
        f"{name},{demo},{t},{x},{y}"
        for name in ("côté", "top")
        for demo in (1, 2)
        for t, (x, y, _) in zip(TIMES, POSITIONS, strict=True)
    ]
    (tmp_path / "all.csv").write_text("\n".join(["grasp,demo,t,x,y", *rows]), encoding="utf-8")
    assert [take.grasp for take in read_demos(tmp_path / "all.csv")] == ["côté", "côté", "top", "top"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("x,y\n", "no header"),
        ("t,x,y\n", "no rows"),
        ("t,x,y\n0,1,oops\n", "line 2, column y: 'oops'"),
        ("t,x,y\n0,1,2,5\n", "line 2 has 4 cells"),
        ("t,x,y,z,qx\n0,1,2,3,4\n", "expected t,x,y"),
        ("t,x,y,z,qx,qy,qz,qw\n" + "".join(f"{t},{t},0,0,1,0,0,\n" for t in range(9)), "column qw holds no number"),
        ("t,x,y\n0,0,0\n1,1,1\n", "2 samples"),
        ("t,x,y\n" + "".join(f"{t},1,1\n" for t in range(9)), "never moves"),
        ("t,x,y\n" + "".join(f"{t % 6},{t},1\n" for t in range(12)), "demo column"),
    ],
)
def test_bad_csv_names_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(DemoError, match=rf"bad\.csv: .*{cause}"):
        read_demos(tmp_path)


@pytest.mark.parametrize("name", ["cut.bag", "cut.mcap", "cut.db3"])
def test_a_damaged_bag_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"#ROSBAG V2.0\n" + bytes(50))
    with pytest.raises(DemoError, match=f"{name}: not a readable bag"):
        read_demos(tmp_path)


def test_unlabelled_takes_are_grouped_by_where_and_how_they_end(tmp_path):
    upside_down = (Rotation.from_rotvec([np.pi, 0, 0]) * TURN).as_quat()
    endings = [([0, 0, 0], TURN.as_quat()), ([0.3, 0, 0], TURN.as_quat()), ([0, 0, 0], upside_down)] * 2
    for number, (end, quaternion) in enumerate(endings):
        times, positions = motion([[0.2, 0.5, 0.1 * number], np.add(end, 0.003 * number)])
        write_csv(tmp_path / f"{number}.csv", times, np.hstack([positions, np.tile(quaternion, (len(times), 1))]))
    assert [take.grasp for take in read_demos(tmp_path)] == ["grasp1", "grasp2", "grasp3"] * 2


def test_the_real_bags_are_grouped_as_they_are_labelled(shared_data, tmp_path):
    for bag in (shared_data / "lwr" / "train").glob("*/*.bag"):
        (tmp_path / f"{bag.parent.name}_{bag.name}").symlink_to(bag)
    assert [take.grasp for take in read_demos(tmp_path)] == ["grasp1"] * 5 + ["grasp2"] * 5 + ["grasp3"] * 5


@pytest.mark.parametrize(
    "name", ["rb2_empty", "rb2_split_no_metadata", "rb2_service_events_mcap", "rb2_zstd_file", "reem_joint_states.bag"]
)
def test_a_real_bag_without_poses_says_so(shared_data, name):
    with pytest.raises(DemoError, match=f"{name}: no pose topic; it has"):
        read_demos(shared_data / "bags" / name)


def test_the_authors_text_format(tmp_path):
    rows = "\n".join(f"{x}\t{y}\t " for x, y, _ in POSITIONS[::5])
    text = "2\n2\n" + f"1\n{len(POSITIONS[::5])}\n{rows}\n" * 2
    (tmp_path / "data.txt").write_text(text)
    takes = read_demos(tmp_path / "data.txt")
    assert [take.grasp for take in takes] == ["class1", "class2"]
    np.testing.assert_allclose(takes[1].positions[-1], POSITIONS[-1, :2])
    (tmp_path / "data.txt").write_text(text[:-200])
    with pytest.raises(DemoError, match=r"data\.txt: not in the A-SVM text format"):
        read_demos(tmp_path / "data.txt")


def table(header, rows, ending="\n"):
    return ending.join([header, *(",".join(map(str, row)) for row in rows)]) + ending


AXES = [f"position.{axis}" for axis in "xyz"] + [f"orientation.{axis}" for axis in "xyzw"]
STAMPS, ROWS = [1_700_000_000 * 10**9 + round(1e9 * time) for time in TIMES], POSES.tolist()
EXPORTS = {
    "rostopic": table(
        "%time,field.header.seq,field.header.stamp,field.header.frame_id," + ",".join(f"field.pose.{a}" for a in AXES),
        [
            [ns + 10**6 * (seq % 7), seq, ns, "base", *row]
            for seq, (ns, row) in enumerate(zip(STAMPS, ROWS, strict=True))
        ],
    ),
    "rostopic, no stamps": table(
        "%time,field.header.stamp," + ",".join(f"field.pose.pose.{a}" for a in AXES) + ",field.twist.twist.linear.x",
        [[ns, 0, *row, 1] for ns, row in zip(STAMPS, ROWS, strict=True)],
    ),
    "PlotJuggler": table(
        "__time,/battery/voltage," + ",".join(f"/hand/pose/{a}".replace(".", "/") for a in AXES[::-1]),
        [
            line
            for t, row in zip(TIMES, ROWS, strict=True)
            for line in ([t, "", *row[::-1]], [t + 0.001, 24, *[""] * 7])
        ],
    ),
    "units in the header": table(
        "Time (ms),X [mm],Y [mm],z_mm,qx,qy,qz,qw",
        [[1e3 * t, *(1e3 * row[:3]), *row[3:]] for t, row in zip(TIMES, POSES, strict=True)],
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_exports_give_the_same_take_as_a_clean_file(tmp_path, name, encoding):
    (tmp_path / "export.csv").write_text(EXPORTS[name], encoding=encoding)
    [take], [clean] = read_demos(tmp_path / "export.csv"), read_demos(write_csv(tmp_path / "a.csv", TIMES, POSES))
    np.testing.assert_allclose(take.positions, clean.positions, atol=1e-6)
    np.testing.assert_allclose(take.times, clean.times, atol=1e-6)
    np.testing.assert_allclose(take.orientation, clean.orientation, atol=1e-6)


def test_an_export_of_two_topics_holds_hand_and_object(tmp_path):
    header = "__time," + ",".join(f"/{topic}/pose/{a}".replace(".", "/") for topic in ("arm", "cup") for a in AXES)
    rows = [[t, *row, *[""] * 7] for t, row in zip(TIMES, ROWS, strict=True)] + [[2.7, *[""] * 7, 1, 0, 0, 0, 0, 0, 1]]
    (tmp_path / "a.csv").write_text(table(header, rows))
    with pytest.raises(DemoError, match="/arm, /cup; name them"):
        read_demos(tmp_path)
    [take] = read_demos(tmp_path, object_topic="/cup")
    assert take.in_object_frame
    np.testing.assert_allclose(take.positions[-1], POSITIONS[-1] - [1, 0, 0], atol=1e-6)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive_a_spreadsheets_own_encoding(tmp_path, encoding):
    text = table("grasp,t,x,y,z", [["côté", t, *row[:3]] for t, row in zip(TIMES, ROWS, strict=True)], "\r\n")
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_demos(tmp_path)[0].grasp == "côté"


@pytest.mark.parametrize(("units", "factor"), [("cm", 100), ("mm", 1000)])
def test_other_units_are_refused_until_they_are_named(tmp_path, units, factor):
    path = write_csv(tmp_path / "a.csv", TIMES, factor * POSITIONS)
    with pytest.raises(DemoError, match=r"a\.csv: .*hardly in metres; give --units"):
        read_demos(path)
    np.testing.assert_allclose(read_demos(path, units=units)[0].positions[-1], POSITIONS[-1])
    np.testing.assert_allclose(read_demos(path, units="m")[0].positions[-1], factor * POSITIONS[-1])
    with pytest.raises(DemoError, match=r"not in seconds.*t \[ms\]"):
        read_demos(write_csv(tmp_path / "a.csv", 1000 * TIMES, POSITIONS))


def test_bad_takes_among_good_ones_are_named_and_left_out(tmp_path):
    def add(name, end, turn=TURN):
        times, positions = motion([[0.5, 0.5, 0.5], [0.4, 0.0, 0.2], end] if end else [[0.5, 0.5, 0.5]] * 2)
        write_csv(
            tmp_path / "cup" / f"{name}.csv", times, np.hstack([positions, np.tile(turn.as_quat(), (len(times), 1))])
        )

    add("a", [0, 0, 0])
    add("far", [0.4, 0.1, 0])
    with pytest.raises(DemoError, match=r"a\.csv: ends 41 cm from .*far\.csv.*agree on no end"):
        read_demos(tmp_path)
    for name, end in (("b", [0.01, 0, 0]), ("c", [0, 0.01, 0]), ("still", None)):
        add(name, end)
    add("turned", [0, 0, 0], TURN * Rotation.from_rotvec([2, 0, 0]))
    with pytest.warns(LeftOutWarning) as caught:
        assert [take.source[-5:] for take in read_demos(tmp_path)] == ["a.csv", "b.csv", "c.csv"]
    for warning, cause in zip(
        caught, ["far.csv: it ends 41 cm", "still.csv: the hand never", "turned 115°"], strict=True
    ):
        assert cause in str(warning.message)


@pytest.mark.parametrize("labelled", [True, False])
def test_the_real_bad_takes_change_nothing(shared_data, lwr_model, tmp_path, labelled):
    bags = [(bag, bag.parent.name) for bag in (shared_data / "lwr").glob("train/*/*.bag")]
    for bag, grasp in bags + [(bag, "fore_hand") for bag in (shared_data / "lwr").glob("bad_takes/*")]:
        link = tmp_path / (f"{grasp}/{bag.name}" if labelled else f"{grasp}_{bag.name}")
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(bag)
    with pytest.warns(LeftOutWarning) as caught:
        model = train(read_demos(tmp_path))
    assert ["44cm_off" in str(caught[0].message), "never_moves" in str(caught[1].message), len(caught)] == [1, 1, 2]
    np.testing.assert_allclose(model.attractors, lwr_model.attractors)


@pytest.mark.parametrize("rate", [20, 1000])
@pytest.mark.parametrize(
    ("rows", "value"), [(slice(-2, None), 0.3), (slice(2), 0.9), (slice(-8, None), 0), (slice(22, 28), 0)]
)
def test_double_spikes_and_dropouts_leave_no_trace(tmp_path, rate, rows, value):
    times, positions = motion([[0.5, 0.3, 0.4], [0.2, 0.1, 0.3]], rate=rate, idle=0.6)
    positions[rows] = value
    [take] = read_demos(write_csv(tmp_path / "a.csv", times, positions))
    np.testing.assert_allclose(take.positions[-1], [0.2, 0.1, 0.3], atol=1e-6)
    assert lengths(np.diff(take.positions, axis=0)).sum() == pytest.approx(0.374, abs=0.005)


@pytest.mark.parametrize(
    "spoil", [lambda p: p[np.arange(len(p)) // 50 * 50], lambda p: np.random.default_rng(0).normal(p, 0.002)]
)
def test_a_slow_or_noisy_tracker_at_1_khz_keeps_the_takes_duration(tmp_path, spoil):
    times, positions = motion([[0.5, 0.3, 0.4], [0.1, 0.0, 0.1]], rate=1000, idle=3.0)
    [take] = read_demos(write_csv(tmp_path / "a.csv", times, spoil(positions)))
    assert 1.5 < take.times[-1] < 2.0


def test_takes_that_end_turned_apart_are_not_averaged(tmp_path):
    for name, turn in (("a", TURN), ("b", TURN * Rotation.from_rotvec([0, 0, 2.9]))):
        write_csv(
            tmp_path / "cup" / f"{name}.csv", TIMES, np.hstack([POSITIONS, np.tile(turn.as_quat(), (len(TIMES), 1))])
        )
    with pytest.raises(DemoError, match=r"ends turned 166° .* agree on no end"):
        read_demos(tmp_path)


def test_an_export_never_mixes_frames(tmp_path):
    header = "__time," + ",".join(f"/tf/{t}/{a}".replace(".", "/") for t in ("base/hand", "cam/object") for a in AXES)
    (tmp_path / "a.csv").write_text(table(header, [[t, *row, *ROWS[0]] for t, row in zip(TIMES, ROWS, strict=True)]))
    with pytest.raises(DemoError, match="frames cam and base"):
        read_demos(tmp_path)
    header = "%time,field.transforms0.child_frame_id," + ",".join(f"field.transforms0.transform.{a}" for a in AXES)
    (tmp_path / "a.csv").write_text(
        table(header, [[ns, "ab"[ns % 3 > 0], *row] for ns, row in zip(STAMPS, ROWS, strict=True)])
    )
    with pytest.raises(DemoError, match="several frames: a, b"):
        read_demos(tmp_path)
