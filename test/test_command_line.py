import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from synthetic import motion, write_csv

import asvm_ros

ROOT = Path(__file__).resolve().parents[1]


def asvm(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "asvm_ros", *map(str, arguments)], capture_output=True, text=True, timeout=600
    )


def test_the_demo_trains_from_bags_and_arrives_after_a_disturbance():
    result = asvm("demo", "--headless", "--json")
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout)
    assert (figures["episodes"], figures["success_rate"]) == (1, 1.0)
    assert figures["error_mm"] < 5 and figures["error_deg"] < 3
    assert figures["lifted_mm"] > 140
    assert figures["first_grasp"] != figures["grasp"]


def test_the_real_bags_train_and_run(shared_data, tmp_path):
    trained = asvm("train", shared_data / "lwr" / "train", "-o", tmp_path / "m.npz")
    assert "Read 15 takes" in trained.stdout
    assert "Certified" in trained.stdout
    assert re.findall(r"From the start of .*/(\w+)/\S+, the model takes another way", trained.stdout) == [
        "back_hand",
        "fore_hand",
    ]
    figures = json.loads(
        asvm("sim", "reach", "--model", tmp_path / "m.npz", "--episodes", 2, "--headless", "--json").stdout
    )
    assert (figures["episodes"], figures["success_rate"]) == (2, 1.0)
    assert "hold no object" in asvm("sim", "switch", "--model", tmp_path / "m.npz", "--headless").stderr


def test_an_interrupt_does_not_wait_for_training_to_end(tmp_path):
    write_csv(tmp_path / "a.csv", *motion([[0.5, 0.5], [0.4, 0], [0, 0]]))
    script = """import os, signal, sys, time, asvm_ros
from asvm_ros.learning import training
training.fit_potential = lambda *_: [time.sleep(1) or os.kill(os.getpid(), signal.SIGINT) for _ in range(1000)]
signal.signal(signal.SIGINT, signal.default_int_handler)
asvm_ros.train(asvm_ros.read_demos(sys.argv[1]))"""
    result = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, timeout=120)
    assert result.stderr.endswith("KeyboardInterrupt\n")


def test_a_disturbed_scenario_reports_its_baseline():
    figures = json.loads(asvm("sim", "switch", "--episodes", 2, "--headless", "--json").stdout)
    assert figures["success_rate"] == 1.0 >= figures["baseline_success_rate"]


def bag_without_poses(path):
    store = get_typestore(Stores.ROS2_JAZZY)
    with Writer(path, version=8) as writer:
        connection = writer.add_connection("/chatter", "std_msgs/msg/String", typestore=store)
        writer.write(
            connection, 1, store.serialize_cdr(store.types["std_msgs/msg/String"]("hello"), connection.msgtype)
        )


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("train missing -o kept.npz", "missing: no such file or folder"),
        ("train ~no-such-user -o ~model.npz", "~no-such-user: no such file or folder"),
        ("train demos -o kept.npz", "demos/cup/talk: no pose topic; it has /chatter"),
        ("train . -o kept.npz", "demos/cup: its takes lie too deep in .; give the folder of the grasps, demos"),
        ("record a -o demos --skill putt --split-at-rests", "only reaches can be split at rests"),
        ("train demos -o demos", "demos: is a folder; name the model file"),
        ("sim reach --headless --model kept.npz", "kept.npz: damaged, or not an asvm_ros model"),
        ("up --model kept.npz", "kept.npz: damaged, or not an asvm_ros model"),
        ("up --robot none.yaml", "none.yaml: No such file or directory"),
        ("report none.npz -o kept.npz", "none.npz: No such file or directory"),
    ],
)
def test_bad_input_gets_one_line_and_overwrites_nothing(tmp_path, monkeypatch, arguments, line):
    monkeypatch.chdir(tmp_path)
    Path("demos/cup").mkdir(parents=True)
    bag_without_poses(Path("demos/cup/talk"))
    Path("kept.npz").write_text("precious")
    result = asvm(*arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith(f"asvm: {line}")
    assert Path("kept.npz").read_text() == "precious"


def test_the_summary_shows_the_grouping_and_a_missing_certificate(tmp_path):
    for name, end in (("a", [0, 0]), ("b", [0.8, 0])):
        write_csv(tmp_path / f"{name}.csv", *motion([[end[0], 0.5], [0.4, 0.3], end]))
    result = asvm("train", tmp_path, "-o", tmp_path / "m.npz", "--method", "paper")
    assert re.search(r"Grouped as grasp2.*b\.csv", result.stdout)
    assert "Not certified" in result.stdout
    assert "m.npz: not certified" in result.stderr


def test_the_report_is_one_page_in_which_names_stay_text(tmp_path):
    write_csv(tmp_path / "demos" / "<b>é & $x^$" / "a.csv", *motion([[0.5, 0.5], [0.4, 0], [0, 0]]))
    asvm_ros.train(asvm_ros.read_demos(tmp_path / "demos")).save(tmp_path / "m.npz")
    assert asvm("report", tmp_path / "m.npz", "-o", tmp_path / "r.html").returncode == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;é &amp; $x^$" in page
    assert page.count("src=") == page.count('src="data:image/png') == 3
    assert "<td>certified</td>" in page
