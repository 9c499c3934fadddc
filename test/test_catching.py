"""Flight prediction, and catching on MuJoCo's physics."""

from pathlib import Path

import numpy as np
import pytest
from rig import Rig
from synthetic import motion, take, write_csv

from asvm_ros import DemoError, Flight, ModelError, learn_ballistics, train
from asvm_ros.arrays import lengths
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import read_recordings
from asvm_ros.motion.poses import separation, to_world
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.scenarios.catching import example_kits, run_catches
from asvm_ros.sim.camera import FAST_CAMERA, Feed
from asvm_ros.sim.throws import ELSEWHERE, READY, ROUND, WAIT, draw_throw, setting_for
from asvm_ros.sim.world import World
from asvm_ros.skills.ballistics import fit_ballistics
from asvm_ros.skills.catcher import Catcher
from asvm_ros.skills.driver import Percept
from asvm_ros.skills.flight import Lookout
from asvm_ros.teachers.example import example_flights


@pytest.fixture(scope="module")
def kits():
    return example_kits()


def test_real_throws_are_predicted_from_their_start(shared_data):
    throws, misses = list(read_recordings(shared_data / "throws", Reading())), []
    for index in range(0, len(throws), 2):
        times, positions, *_ = throws[index]
        flight = Flight(fit_ballistics(throws[:index] + throws[index + 1 :]), times[0], positions[0])
        for time, position in zip(times[1:76], positions[1:76], strict=True):
            flight.see(time, position)
        misses.append(lengths(flight.forecast([0.8])[0, :3] - positions[200]))
    assert np.median(misses) < 0.025


def test_inertia_and_centre_of_mass_are_learned(kits):
    glass = kits[1].ballistics
    np.testing.assert_allclose(np.linalg.inv(glass.inverse_inertia), np.diag([1.4, 1.4, 0.2]), atol=0.03)
    np.testing.assert_allclose(glass.centre_of_mass, [0, 0, 0.01], atol=0.003)


@pytest.mark.parametrize("seed", range(6))
def test_a_release_is_noticed_and_the_tumbling_predicted(kits, seed):
    thing, _, ballistics = kits[seed % 2]
    world, throw = World(Robot(), setting_for(thing)), draw_throw(np.random.default_rng(100 + seed))
    world.reset(READY, throw.pose + ELSEWHERE)
    lookout, feed = Lookout(ballistics), Feed(FAST_CAMERA, seed)
    for tick in range(900):
        if tick == 300:
            assert lookout.flight is None
            world.let_object_go(throw.twist)
        if tick < 600 and (frame := feed.frame(tick, lambda: feed.noisy(world.object_pose))):
            lookout.see(frame[0] / 1000, frame[1])
        world.step()
    distance, angle = separation(lookout.flight.forecast([0.9])[0, :7], world.object_pose)
    assert distance < 0.02 and angle < np.radians(3)


def test_what_is_no_flight_is_refused(tmp_path, kits):
    write_csv(tmp_path / "a.csv", *motion([[0, 0, 0], [1, 0, 1]]))
    with pytest.raises(DemoError, match="1 flights; at least 3"):
        learn_ballistics(tmp_path)
    for name in "bc":
        write_csv(tmp_path / f"{name}.csv", *motion([[0, 0, 0], [1, 0, 1]]))
    with pytest.raises(DemoError, match=r"a\.csv: .* no free flight"):
        learn_ballistics(tmp_path)
    with pytest.raises(ModelError, match="to catch, the model needs"):
        Catcher(train([take("a", [[1, 0, 0], [0, 0, 0]])]), kits[0].ballistics, Kinematics(Robot()))


def test_tosses_are_caught_within_the_limits(kits):
    speeds = []
    catches = run_catches(kits, 5, "", lambda loop: speeds.append(loop.world.data.ctrl[:10].copy()), range(12))
    tosses = [catch for catch in catches if catch.kind.endswith("toss")]
    assert len(tosses) >= 6 and sum(catch.succeeded for catch in tosses) >= len(tosses) - 1
    assert (np.abs(speeds) <= Kinematics(Robot()).speed_limits + 1e-9).all()


def test_with_its_eyes_shut_the_robot_catches_nothing(kits, monkeypatch):
    monkeypatch.setattr(Catcher, "see", lambda *_: None)
    assert not any(catch.held for catch in run_catches(kits, 5, "", None, range(5)))


def test_over_ros_it_catches_and_gets_ready_for_the_next(pitcher_file):
    rig, held = Rig(model=pitcher_file, throws="pitcher", flights=example_flights("pitcher")), []
    try:
        for _ in range(3):
            rig.run((WAIT - 50) / 1000)
            assert rig.texts["status"] == "stopped: nothing is in flight"
            assert lengths(rig.world.tool_pose[:3] - Kinematics(Robot()).pose(READY)[:3]) < 0.03
            rig.run((ROUND - WAIT + 50) / 1000)
            held.append(rig.world.object_is_held and rig.texts["status"] == "arrived")
    finally:
        rig.close()
    assert sum(held) >= 2


def test_a_late_tick_or_an_old_flight_leaves_the_catcher_ready(kits):
    kinematics = Kinematics(Robot())
    catcher, tool = Catcher(*kits[0][1:], kinematics), kinematics.pose(READY)
    for time in np.arange(20) / 240:
        catcher.see(np.array([*tool[:2], tool[2] + 1 - 4.905 * time**2, 0, 0, 0, 1]), time)
        command = catcher.step(Percept(READY, tool, time, 1 / 240))
    assert command.status == "reaching"
    assert catcher.step(Percept(READY, tool, 60.0)).status == "stopped: nothing is in flight"


def test_a_few_wrong_poses_do_not_drop_the_catch(kits):
    kinematics = Kinematics(Robot())
    catcher, tool = Catcher(*kits[0][1:], kinematics), kinematics.pose(READY)
    catcher.closure, catcher.grasp, in_hand = 1.0, 0, np.array([*to_world(tool, Robot().grip), 0, 0, 0, 1])
    catcher.reset()
    for pose, seconds, kept in (
        (ELSEWHERE, 0.4, True),
        (in_hand, 0.1, True),
        (ELSEWHERE, 0.4, True),
        (ELSEWHERE, 0.2, False),
    ):
        catcher.see(pose, 0.0)
        for _ in range(round(100 * seconds)):
            catcher.step(Percept(READY, tool, 0.0, 0.01))
        assert catcher.carries == kept


def test_the_example_in_the_docs_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("flights").symlink_to(example_flights("glass"))
    times, poses, *_ = next(read_recordings("flights", Reading()))
    names = {"times": times[:60], "poses": poses[:60]}
    page = (Path(__file__).parents[1] / "docs/catching.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], names)
    assert lengths(names["ahead"][0, :3] - poses[59 + 24, :3]) < 0.01
