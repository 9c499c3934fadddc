"""Stiffness by shaking, and the impedance that it sets."""

from dataclasses import replace

import numpy as np
import pytest
from rig import running
from scipy.spatial.transform import Rotation
from synthetic import write_csv

from asvm_ros import RobotError, load, teach
from asvm_ros.arrays import lengths, minimum_jerk
from asvm_ros.motion.poses import STILL, separation
from asvm_ros.motion.solids import BOX, Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.impedance import Impedance
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.setting import Fixture, Setting
from asvm_ros.sim.venues.pour import LEVEL, SETTING
from asvm_ros.sim.world import World
from asvm_ros.skills.pour import KNOTS, SOFT, STIFF
from asvm_ros.skills.timing import twists_of
from asvm_ros.teachers.pour import write_takes

EMPTY_HANDED = Setting(posture=LEVEL)


def on_springs(world, seconds, stiffness_at, shift=(0, 0, 0)):
    """The tool's offsets from a reference that stands still."""
    kinematics = Kinematics(world.robot)
    impedance, reference = Impedance(kinematics), kinematics.pose(world.q) + np.append(shift, np.zeros(4))
    impedance.begin(world.q, np.diag(np.log(stiffness_at(0.0))))
    for _ in range(round(1000 * seconds)):
        impedance.tend_to(np.diag(np.log(stiffness_at(world.time))), 0.001)
        tool = kinematics.pose(world.q)
        world.drives.command_torques(impedance.torques(world.q, world.velocities[:10], tool, reference, STILL, STILL))
        world.step()
        yield (tool - reference)[:3]


def test_a_shake_softens_its_direction_at_its_stage_and_a_steady_push_softens_nothing(tmp_path):
    write_takes(tmp_path, seed=1, shaken=(2,))
    stiffnesses = np.exp(np.diagonal(teach("pour", tmp_path).log_stiffnesses(), 0, 1, 2))
    carrying, leant_on = stiffnesses[KNOTS // 10 : KNOTS // 2], stiffnesses[round(0.7 * KNOTS) :]
    assert carrying[:, 2].max() < 4 * SOFT and carrying[:, :2].min() > STIFF / 3
    assert leant_on.min() > 0.9 * STIFF


def test_it_carries_softly_and_pours_stiffly(taught):
    figures = scenario_named("pour", taught("pour").file).figures(11, 1)
    assert figures["force_ratio"] < 0.6 and figures["error_ratio"] < 0.25 and figures["settled_rate"] == 1


def test_the_springs_have_the_stiffness_asked_for_and_do_not_overshoot():
    world = World(Robot(), EMPTY_HANDED)
    world.push(np.array([10.0, 10.0, 10.0, 0, 0, 0]))
    offsets = np.array(list(on_springs(world, 3.0, lambda time: [2000, 200, 500])))
    np.testing.assert_allclose(offsets[-1], [0.005, 0.05, 0.02], rtol=0.05)
    assert lengths(offsets).max() < 1.02 * lengths(offsets[-1])


@pytest.mark.parametrize("rate", [0.7, 2.0, 6.0])
def test_a_stiffness_that_is_pumped_up_and_down_feeds_no_swing(rate):
    def pumped(time):
        return [STIFF if time * rate % 1 < 0.5 else SOFT] * 3

    distances = lengths(np.array(list(on_springs(World(Robot(), EMPTY_HANDED), 4.0, pumped, (0.0, 0.03, 0.03)))))
    assert distances.max() < 1.01 * distances[0] and distances[-500:].max() < 0.1 * distances[0]


@pytest.mark.parametrize("stiffness", [SOFT, STIFF])
def test_against_a_hard_table_it_comes_to_rest(stiffness):
    below = Kinematics(Robot()).pose(LEVEL, "palm") * [1, 1, 1, 0, 0, 0, 0] - [0, 0, 0.14, 0, 0, 0, -1]
    world = World(Robot(), replace(EMPTY_HANDED, fixtures=(Fixture(Shape(BOX, np.full(3, 0.2), below)),)))
    offsets = np.array(list(on_springs(world, 4.0, lambda time: [stiffness] * 3, (0, 0, -0.02 - 2 / stiffness))))
    assert world.in_contact and np.ptp(offsets[-500:, 2]) < 2e-4


def test_the_arm_stops_when_the_torques_do():
    world = World(Robot(), EMPTY_HANDED)
    list(on_springs(world, 0.1, lambda time: [STIFF] * 3, (0, 0.1, 0)))
    assert np.abs(world.velocities).max() > 0.3
    for _ in range(300):
        world.step()
    assert np.abs(world.velocities).max() < 0.01


def test_a_robot_that_takes_no_torques_is_refused(taught):
    with pytest.raises(RobotError, match="commands torques"):
        load(taught("pour").file).driver(Kinematics(replace(Robot(), finger_joints=())))


def test_over_ros_it_gives_way_stops_when_held_and_goes_on_from_there(taught):
    with running(model=taught("pour").file, skill="pour") as rig:
        rig.run(3.0)
        before = rig.world.tool_pose
        rig.world.push(np.array([0, 0, 5.0, 0, 0, 0]))
        rig.run(0.7)
        rig.world.push(np.zeros(6))
        assert rig.world.tool_pose[2] - before[2] > 0.06
        rig.controller.trigger_deactivate()
        rig.run(0.4)
        assert rig.speed < 0.01
        rig.controller.trigger_activate()
        rig.wait(lambda: rig.texts["status"] == "arrived", 9.0)
        assert rig.world.object_is_held


def test_pauses_noise_and_more_than_half_a_turn_leave_the_path_as_taught(tmp_path):
    for number, pause in enumerate([0.2, 4.0]):
        times = np.arange(0, 16, 0.01)
        carried, tilted = (minimum_jerk(np.clip(x, 0, 1))[:, None] for x in ((times - 3) / 4, (times - 7 - pause) / 2))
        places = np.random.default_rng(number).normal(carried * [0, 0.5, 0], 0.001)
        poses = np.hstack([places, Rotation.from_rotvec(tilted * [4.0, 0, 0]).as_quat()])
        write_csv(tmp_path / f"{number}.csv", times, poses)
    skill = teach("pour", tmp_path)
    turning = twists_of(skill.path, skill.duration / (KNOTS - 1))[:, 3]
    assert turning.min() > -0.05 and turning.mean() * skill.duration == pytest.approx(4.0, abs=0.15)
    assert 6 < skill.duration < 9 and skill.path[turning > 0.2, 1].min() > 0.48


def test_training_neither_restarts_a_finished_run_nor_forgets_what_the_hand_holds(taught):
    loop, skill = Loop(SETTING), load(taught("pour").file)
    loop.driver = skill.driver(loop.kinematics)
    assert loop.run(15.0, lambda: loop.command.status == "arrived")
    before, loop.driver, pose = loop.driver, skill.driver(loop.kinematics), loop.world.tool_pose
    loop.driver.succeed(before)
    with pytest.raises(RobotError, match="release it"):
        load(taught("basket").file).driver(loop.kinematics).succeed(loop.driver)
    loop.run(2.0)
    assert separation(pose, loop.world.tool_pose)[0] < 0.01
