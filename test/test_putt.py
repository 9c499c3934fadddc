"""Hitting, on MuJoCo's physics and over ROS."""

import shutil

import numpy as np
import pytest
from rig import running

from asvm_ros import DemoError, LeftOutWarning, load, read_demos, teach
from asvm_ros.arrays import lengths
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import read_recordings
from asvm_ros.demos.take import Recording
from asvm_ros.errors import BadTake
from asvm_ros.motion.poses import to_local
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.sim import green
from asvm_ros.sim.loop import Loop
from asvm_ros.skills.driver import Settings
from asvm_ros.skills.putt import Putt
from asvm_ros.skills.shots import read_shot
from asvm_ros.teachers import putt as teacher


@pytest.fixture
def loop(taught):
    loop = Loop(green.SETTING)
    loop.driver = load(taught("putt").file).driver(loop.kinematics)
    loop.world.let_object_go()
    return loop


def velocity_at_the_ball(loop):
    places = []
    assert loop.run(20.0, lambda: places.append(loop.world.tool_pose[:3]) or lengths(loop.world.object_velocity) > 0.05)
    return (places[-3] - places[-7]) / 0.004


def test_unseen_balls_are_holed_pushed_or_not_and_the_nearest_shot_misses_some(taught):
    figures = scenario_named("putt", taught("putt").file).figures(11, 4)
    assert set(figures["by_disturbance"]) == {"pushed", "undisturbed"}
    assert figures["within_2_percent_and_2_deg"] == figures["success_rate"] == 1 > figures["baseline_success_rate"]


@pytest.mark.parametrize(("speed", "direction"), [(0.3, 1.2), (1.1, 1.8)])
def test_it_hits_with_a_chosen_speed_and_direction(loop, speed, direction):
    loop.driver.configure(Settings(shot=(speed, direction)))
    wanted = speed * np.array([np.cos(direction), np.sin(direction), 0])
    assert lengths(velocity_at_the_ball(loop) - wanted) < 0.02 * speed


def test_a_fast_swing_that_is_off_its_line_is_given_up(loop):
    loop.driver.configure(Settings(shot=(1.35, 1.5)))
    assert loop.run(20.0, lambda: loop.driver.state == "swinging")
    loop.world.push(np.array([0, 0, 700.0, 0, 0, 0]))
    assert loop.run(1.0, lambda: loop.driver.state != "swinging") and loop.driver.state == "waiting"


def test_thrown_off_its_line_it_starts_again_without_touching_the_ball(loop):
    assert loop.run(20.0, lambda: loop.driver.state == "swinging")
    loop.run(0.15)
    loop.world.push(np.array([0, 0, 700.0, 0, 0, 0]))
    assert loop.run(1.0, lambda: loop.driver.state != "swinging") and loop.driver.state == "waiting"
    loop.world.push(np.zeros(6))
    assert lengths(velocity_at_the_ball(loop)) == pytest.approx(loop.driver.speed, rel=0.02)


@pytest.mark.parametrize(
    ("ball", "speed", "why"),
    [
        (green.ball_at(0.6, -0.4), 0.0, "lies far from where it was taught"),
        (green.ball_at(0.0, -1.5) + 0.1 * np.eye(7)[2], 0.0, "is not on the green"),
        (green.ball_at(0.0, 0.0), 0.5, "is not on the green"),
    ],
)
def test_a_ball_that_is_far_off_or_lifted_or_in_the_hole_is_left_alone(loop, ball, speed, why):
    loop.reset(object_pose=ball)
    loop.driver.configure(Settings(shot=(speed, 1.5)))
    before = loop.world.q.copy()
    loop.run(1.5)
    assert loop.command.status == f"stopped: the ball {why}"
    assert np.abs(loop.world.q - before).max() < 1e-3


def test_a_shot_that_missed_is_left_out(taught, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "LAUNCH", 2.0)
    monkeypatch.setattr(green, "is_holed", lambda world: True)
    teacher.write_takes(shutil.copytree(taught("putt").demos, tmp_path / "demos") / "short", shots=1)
    with pytest.warns(LeftOutWarning, match=r"short/shot00: the ball ends \d+ cm from"):
        skill = teach("putt", tmp_path / "demos")
    hole = to_local(Loop(green.SETTING).percept.fixed_frame, tuple(green.HOLE[:3]))
    assert len(skill.takes) == teacher.SHOTS and lengths((skill.hole - hole)[:2]) < green.HOLE_RADIUS


def test_one_take_of_many_shots_teaches_what_they_do_apart(taught):
    apart = list(read_recordings(taught("putt").demos, Reading(), whole=True))
    poses, ball = np.vstack([each.poses for each in apart]), np.vstack([each.channels["object_pose"] for each in apart])
    ends = np.cumsum([len(each.times) for each in apart]) - 10  # where the ball is still seen
    rests = np.repeat(np.arange(len(poses)), np.where(np.isin(range(len(poses)), ends), 200, 1))
    whole = Recording(np.arange(len(rests)) / 200, poses[rests], "all", channels={"object_pose": ball[rests]})
    np.testing.assert_allclose(Putt.learn([whole], []).taught, Putt.learn(apart, []).taught, rtol=0.01)


def test_putts_are_not_taken_for_reaches(taught):
    with pytest.raises(DemoError, match=r"shot00: .* the object spins or flies; .* need --skill"):
        read_demos(taught("putt").demos)


def test_over_ros_it_holes_the_ball_and_goes_for_the_next(taught):
    with running(model=taught("putt").file, skill="putt") as rig:
        rig.wait(lambda: green.is_holed(rig.world))
        assert rig.texts["status"] == "arrived"
        rig.wait(lambda: rig.texts["status"] == "reaching")
        assert "1.5 m/s at most" in rig.set(hit_speed=4.0).reason


@pytest.mark.parametrize(("lag", "noise", "ball_every", "zeros"), [(0.04, 2e-4, 1, False), (0.0, 1e-3, 4, True)])
def test_a_shot_is_read_through_the_faults_of_trackers(lag, noise, ball_every, zeros):
    """The club still gains speed at the ball, and loses a quarter of it there."""
    rng, times = np.random.default_rng(0), np.arange(-2, 4, 1 / 120)
    speeds = np.where(times < 0, 1 + 1.5 * times, 0.75 - 2 * times).clip(0)
    along = (np.cumsum(speeds) - speeds / 2) / 120
    hand = np.outer(along - np.interp(0, times, along) - 0.03, [0.6, 0.8, 0]) + [0, 0, 0.3]
    rolled = np.clip(times - lag, 0, 2)
    ball = rng.normal(np.outer(1.4 * rolled - 0.35 * rolled**2, [0.6, 0.8, 0]), 2 * noise)
    ball = np.repeat(ball[::ball_every], ball_every, axis=0) * (~(zeros & (times > 2.5)))[:, None]
    poses = np.hstack([rng.normal(hand, noise), np.tile([0, 0, 0, 1], (len(times), 1))])
    shot = read_shot(Recording(times, poses, "", channels={"object_pose": ball}))
    assert (shot.speed, shot.direction) == pytest.approx((1.0, np.arctan2(0.8, 0.6)), rel=0.04)
    np.testing.assert_allclose([shot.address, shot.track[-1]], [[-0.03, 0, 0.3], [0.84, 1.12, 0]], atol=0.015)
    with pytest.raises(BadTake, match=r"the robot at 1\.5 at most"):
        read_shot(Recording(times, poses * 2, "", channels={"object_pose": ball}))
