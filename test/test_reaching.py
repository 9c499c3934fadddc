"""The control tick on MuJoCo's dynamics, in simulated time."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from asvm_ros import ModelError, Reacher
from asvm_ros.arrays import lengths
from asvm_ros.motion import reach_law, stall
from asvm_ros.motion.poses import IDENTITY, advanced, compose, separation
from asvm_ros.motion.scene import Scene
from asvm_ros.motion.solids import SPHERE, Shape
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.scout import Scout
from asvm_ros.scenarios import disturbances
from asvm_ros.scenarios.episode import Episode
from asvm_ros.scenarios.reaches import run_episodes, scenario
from asvm_ros.sim import things
from asvm_ros.sim.camera import POOR_CAMERA
from asvm_ros.sim.simulation import Simulation


@pytest.fixture
def simulation(pitcher_model):
    return Simulation(pitcher_model)


def recorded(simulation):
    log = []
    simulation.watch = lambda loop: log.append((loop.command, simulation.world.q.copy()))
    return log


def grasps_taken(log):
    grasps = [command.grasp for command, _ in log if command.grasp >= 0]
    return [grasp for index, grasp in enumerate(grasps) if not index or grasps[index - 1] != grasp]


def turned(angle):
    return advanced(things.START, np.array([0, 0, 0, 0, 0, angle]), 1.0)


def out_of_reach(episode, rng):
    """The handle ends up facing away, beyond the middle of the table."""
    episode.run(2500)
    episode.world.carry_object_to(turned(np.pi) + [0.15, 0, 0, 0, 0, 0, 0])


def test_the_real_takes_are_reached_from_random_postures(lwr_model):
    assert all(outcome.succeeded for outcome in run_episodes("reach", Simulation(lwr_model), 7, range(8)))


def test_disturbed_episodes_end_at_a_grasp_untouched(simulation):
    assert all(outcome.succeeded for outcome in run_episodes("switch", simulation, 7, range(10)))


@pytest.mark.parametrize("number", [0, 41, 116, 238])  # without a detour, all but the first end wedged
def test_among_obstacles_it_arrives_untouched(simulation, number):
    assert run_episodes("obstacles", simulation, 7, range(number, number + 1))[0].succeeded


def test_a_grasp_that_is_out_of_reach_is_left_before_the_arm_gets_there(pitcher_model):
    robot = replace(Robot(), base_joints=())
    kinematics, scene = Kinematics(robot), Scene()
    reacher, ik, q = Reacher(pitcher_model, kinematics), InverseKinematics(kinematics), np.array(robot.home)
    scout, first = Scout(kinematics, reacher), None
    scene.object.update(np.array([1.45, 0.18, 0.75, 0, 0, 0, 1.0]), 0.0)
    q[1], q[3] = -0.1, 0.6  # the hand starts high, in the region of the top grasp
    for _ in range(round(1000 * (stall.GRACE + stall.WINDOW))):  # too soon for a stall
        pose, twist, solids = seen = scene.at(0.0)
        command = reacher.step(kinematics.pose(q), pose, 1e-3, twist, solids, q)
        q += 1e-3 * ik.step(q, command.twist, 1e-3)
        scout.look_ahead(command, q, seen)
        if command.grasp != (first := command.grasp if first is None else first):
            break
    assert [pitcher_model.grasps[index] for index in (first, command.grasp)] == ["top", "handle"]


def test_the_base_slows_as_it_passes_the_corner_of_the_table(simulation):
    speeds = []

    def note(loop):
        shapes = simulation.world.model.body("base_link").geomadr[0], simulation.world.model.body("table").geomadr[0]
        if mujoco.mj_geomDistance(simulation.world.model, simulation.world.data, *shapes, 1.0, None) < 0.12:
            speeds.append(np.abs(simulation.world.velocities[:3]).max())

    simulation.watch = note
    assert run_episodes("switch", simulation, 8, range(86, 87))[0].succeeded
    assert 0.2 < max(speeds) < 0.7


def test_an_episode_depends_only_on_its_seed_and_number(simulation, pitcher_file):
    assert scenario("switch", pitcher_file).run(3, 2)[1] == run_episodes("switch", simulation, 3, range(1, 2))[0]


def test_a_touch_counts_as_a_failure(simulation):
    episode = Episode(simulation)
    simulation.world.place("ball", simulation.world.tool_pose)
    episode.run()
    simulation.world.place("ball", IDENTITY + 9 * np.eye(7)[2])
    outcome = episode.run_to_rest()
    assert outcome.arrived
    assert not outcome.succeeded


@pytest.mark.parametrize("disturbance", [disturbances.disable, disturbances.block, out_of_reach])
def test_it_changes_grasp_with_no_stop_and_no_jump(simulation, disturbance):
    log, episode = recorded(simulation), Episode(simulation)
    disturbance(episode, np.random.default_rng(0))
    assert episode.run_to_rest().succeeded
    assert grasps_taken(log)[0] != grasps_taken(log)[-1]
    twists = np.array([command.twist for command, _ in log])
    assert lengths(np.diff(twists[:, :3], axis=0)).max() <= 1.001e-3 * reach_law.MAX_ACCELERATION
    change = max(tick for tick in range(1, len(log)) if log[tick][0].grasp != log[tick - 1][0].grasp)
    joint_speeds = lengths(np.diff([q for _, q in log[change - 300 : change + 300]], axis=0)) / 1e-3
    assert joint_speeds.min() > 0.05


def test_the_single_grasp_baseline_fails_when_its_grasp_is_blocked(simulation):
    episode = Episode(simulation)
    episode.keep_first_grasp()
    disturbances.block(episode, np.random.default_rng(0))
    episode.run(8000)
    assert simulation.command.status == "stopped: no grasp can be reached"
    assert not episode.collided


@pytest.mark.parametrize("name", ["handle", "top", "body"])
def test_a_pinned_grasp_is_reached_round_the_body(simulation, name):
    simulation.reset(object_pose=turned(1.2 if name == "handle" else 1.9))
    simulation.reacher.restrict(name)
    outcome = Episode(simulation).run_to_rest()
    assert (outcome.grasp, outcome.succeeded) == (name, True)


def test_it_does_not_dither_on_a_boundary(pitcher_model):
    line = np.linspace([-0.5, 0, 0.1], [0, 0, 0.6], 5000)
    owners = pitcher_model.select(line)
    tool, reacher, rng = (
        np.append(line[np.argmax(owners != owners[0])], IDENTITY[3:]),
        Reacher(pitcher_model),
        np.random.default_rng(0),
    )
    seen = [advanced(IDENTITY, rng.normal(0, [0.001] * 3 + [0.005] * 3), 1.0) for _ in range(200)]
    assert len({int(pitcher_model.select(tool[:3] - pose[:3])) for pose in seen}) == 2
    assert len({reacher.step(tool, pose, 1e-3).grasp for pose in seen}) == 1


def test_with_a_poor_camera_it_settles_and_nothing_drifts(simulation):
    simulation.reset(camera=POOR_CAMERA)
    log, episode = recorded(simulation), Episode(simulation)
    assert episode.run_to_rest().succeeded
    arrived = len(log)
    episode.run(10_000)
    assert len(grasps_taken(log)) == 1
    assert {command.status for command, _ in log[arrived + 500 :]} == {"arrived"}
    assert np.ptp([q for _, q in log[arrived + 500 :]], axis=0).max() < 0.01


def test_the_hand_keeps_up_with_a_moving_object(simulation):
    episode = Episode(simulation)
    episode.run_to_rest()
    for tick in range(1200):
        simulation.world.carry_object_to(things.START + [0, 2e-4 * tick, 0, 0, 0, 0, 0])
        episode.run(1)
    assert episode.miss.distance < 0.003  # without the object's velocity it would trail by 3 cm
    assert not episode.collided


def test_the_wrist_turns_faster_near_the_grasp(pitcher_model):
    def turn_rate(distance):
        reacher, grasp = Reacher(pitcher_model), pitcher_model.parts[2].pose
        tool = advanced(compose(grasp, IDENTITY - [0, 0, distance, 0, 0, 0, 0]), np.array([0, 0, 0, 0, 0, 0.5]), 1.0)
        return reacher.step(tool, IDENTITY, 1.0).twist[5]

    assert turn_rate(0.1) < 4 * turn_rate(2.0) < 0


def test_with_no_grasp_allowed_the_twist_is_zero(pitcher_model):
    reacher = Reacher(pitcher_model)
    reacher.restrict(disabled=pitcher_model.grasps)
    command = reacher.step(IDENTITY + np.eye(7)[0], IDENTITY, 1e-3)
    assert (command.twist.any(), command.status) == (False, "stopped: no grasp is allowed")
    with pytest.raises(ModelError, match="body, handle, top"):
        reacher.restrict("spout")


def test_the_scene_carries_poses_forward_and_forgets():
    scene, twist = Scene(), np.array([0.3, 0, 0, 0, 0, 1.0])
    ball = Shape(SPHERE, np.full(3, 0.1), IDENTITY + np.eye(7)[0])
    scene.see_object_part("part", ball, 0.0)
    scene.see_obstacle("passing", ball, 0.0, lifetime=0.5)
    for time in np.arange(31) / 30:
        scene.object.update(advanced(IDENTITY, twist, time), time)
    pose, estimated, solids = scene.at(1.05)
    assert max(separation(pose, advanced(IDENTITY, twist, 1.05))) < 1e-4
    np.testing.assert_allclose(estimated, twist, atol=1e-3)
    np.testing.assert_allclose(solids[:, :7], [compose(pose, ball.pose)])
    scene.object.update(IDENTITY + np.eye(7)[1], 1.1)  # a new place, not a motion
    assert not scene.at(1.1).object_twist.any()
