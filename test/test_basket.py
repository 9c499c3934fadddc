"""Learning from takes that all failed."""

import shutil

import numpy as np
import pytest
from rig import running

from asvm_ros import DemoError, RobotError, load, teach
from asvm_ros.arrays import lengths
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import read_recordings
from asvm_ros.robot.ik_law import MAX_GOAL, TURN_LENGTH
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.venues.basket import SETTING
from asvm_ros.skills.basket import MAX_SPEED, SEARCHED, Basket


def test_it_keeps_what_the_takes_agree_on_and_explores_the_rest(taught):
    skill = load(taught("basket").file)
    assert lengths(skill.deviation[-1]) < 1e-3 and lengths(skill.deviation[:, 3:]).max() < 1e-6
    assert 0.09 < lengths(skill.deviation[-2, :3]) < 0.14


def test_ten_trials_leave_no_gap_of_an_eighth_of_the_range(taught):
    skill = load(taught("basket").file)
    for _ in range(10):
        skill = skill.after(skill.next_offset(), False)
    assert np.diff(np.sort([-SEARCHED, *skill.trials[:, 0], SEARCHED])).max() < 2 * SEARCHED / 8
    assert skill.after(0.123, True).next_offset() == 0.123


def test_no_throw_is_tried_that_is_too_fast(taught):
    skill = load(taught("basket").file)
    skill.deviation[:] *= 4
    for _ in range(15):
        skill = skill.after(offset := skill.next_offset(), False)
        assert lengths((skill.mean + offset * skill.deviation)[:-1, :3]).max() <= MAX_SPEED


def test_a_flick_of_the_wrist_counts_towards_the_speed(taught):
    skill = load(taught("basket").file)
    skill.mean[:-1, 4] = 4.5
    fastest = (skill.mean + skill.candidates[:, None, None] * skill.deviation)[:, :-1, :3]
    assert np.hypot(lengths(fastest).max(), 4.5 * TURN_LENGTH) <= MAX_GOAL


def test_noisy_fingers_that_close_during_the_take_give_the_same_throw(taught):
    recordings = list(read_recordings(taught("basket").demos, Reading(), whole=True))
    noise = np.random.default_rng(0).normal(0, 1e-4, len(recordings[0].times))
    measured = [each._replace(fingers=each.fingers * (each.times > each.times[20]) + noise) for each in recordings]
    np.testing.assert_allclose(Basket.learn(measured, []).mean, Basket.learn(recordings, []).mean)


def test_two_throws_that_are_alike_are_refused(taught, tmp_path):
    for name in "ab":
        shutil.copytree(taught("basket").demos / "miss0", tmp_path / name)
    with pytest.raises(DemoError, match="all alike"):
        teach("basket", tmp_path)


def test_baskets_are_found_within_ten_trials_and_the_limits():
    searches = scenario_named("basket").run(11, 4)
    assert all(search.succeeded for search in searches) and "beyond both takes" in {search.kind for search in searches}


def test_neither_a_new_model_nor_a_stop_after_the_release_sets_off_a_throw(taught):
    loop, skill = Loop(SETTING), load(taught("basket").file)
    loop.driver = first = skill.driver(loop.kinematics)
    assert loop.run(10.0, lambda: first.state == "throwing")
    with pytest.raises(RobotError, match="release it"):
        first.check_may_end()
    assert loop.run(2.0, lambda: loop.command.closure == 0) and first.state == "throwing"
    first.reset()
    assert not loop.run(5.0, lambda: loop.command.closure) and "waiting" in loop.command.status
    loop.driver = skill.driver(loop.kinematics)
    loop.driver.succeed(first)
    assert not loop.run(0.5, lambda: loop.command.closure > 0 or loop.command.twist.any())
    loop.driver.activate()
    assert loop.run(0.5, lambda: loop.command.closure > 0)


def test_a_first_model_waits_to_be_activated_and_a_replaced_file_is_left_alone(taught, tmp_path):
    model = str(shutil.copy(taught("basket").file, tmp_path))
    with running(model="", skill="basket") as rig:
        assert rig.set(model=model).successful
        rig.wait(lambda: "the model is new" in rig.texts["status"])
        load(model).after(0.123, True).save(model)
        rig.controller.trigger_deactivate()
        rig.controller.trigger_activate()
        rig.wait(lambda: rig.controller._driver.skill.facts()["trials"])
        rig.run(0.1)
    assert load(model).next_offset() == 0.123


def test_over_ros_it_tries_until_it_scores_and_saves_what_it_learned(taught, tmp_path):
    with running(model=(model := str(shutil.copy(taught("basket").file, tmp_path))), skill="basket") as rig:
        rig.wait(lambda: "waiting" in rig.texts["status"])
        rig.controller.trigger_deactivate()  # as one would, to put the ball back
        rig.wait(lambda: load(model).facts()["trials"] == 1)
        rig.controller.trigger_activate()
        rig.wait(lambda: rig.texts["status"] == "arrived", 60.0)
        rig.run(0.1)
    assert load(model).solved and 1 < load(model).facts()["trials"] <= 10
