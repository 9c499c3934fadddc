"""The fingers, learned from the takes and coupled to the reach."""

import numpy as np
import pytest
from synthetic import motion

from asvm_ros import Reacher, load, read_demos, train
from asvm_ros.arrays import lengths
from asvm_ros.motion.poses import IDENTITY, compose
from asvm_ros.scenarios.episode import Episode
from asvm_ros.scenarios.reaches import run_episodes
from asvm_ros.sim import things
from asvm_ros.sim.simulation import Simulation


@pytest.mark.parametrize("seconds", [1.0, 4.0])
def test_the_fingers_are_learned_against_distance_not_time(tmp_path, seconds):
    times, positions = motion([[0.5, 0.2, 0], [0.3, 0, 0], [0, 0, 0]], seconds)
    fingers = np.where(times < seconds + 0.4, np.clip(0.04 - 0.2 * lengths(positions), 0, None), 0.055)
    table = np.column_stack([times, positions, fingers])
    np.savetxt(tmp_path / "a.csv", table, delimiter=",", header="t,x,y,z,fingers", comments="")
    train(read_demos(tmp_path)).save(tmp_path / "m.npz")
    distances, closures = load(tmp_path / "m.npz").parts[0].closing
    assert closures[0] == 0.055
    np.testing.assert_allclose(closures[1:], np.clip(0.04 - 0.2 * distances[1:], 0, None), atol=1e-3)


def settled(reacher, tool, seconds, seen=IDENTITY):
    return [reacher.step(tool, seen, 0.01) for _ in range(round(100 * seconds))][-1]


def test_the_hand_closes_on_the_way_in_and_reopens_when_the_object_jumps(pitcher_model):
    reacher, grasp = Reacher(pitcher_model), pitcher_model.parts[1].pose
    reacher.restrict("handle")
    offsets = [[0, 0, -0.3], [0, 0.05, -0.02], [0, 0, -0.05], [0, 0, -0.01], [0, 0, 0]]
    closures = [settled(reacher, compose(grasp, np.append(offset, IDENTITY[3:])), 0.4).closure for offset in offsets]
    assert 0 == closures[0] == closures[1] < closures[2] < closures[3] < closures[4]
    assert reacher.hand.state == "holding"
    assert settled(reacher, grasp, 0.25, IDENTITY + 0.2 * np.eye(7)[0]).closure == 0


def test_the_hand_reopens_when_its_grasp_is_disabled(pitcher_model):
    reacher, grasp = Reacher(pitcher_model), pitcher_model.parts[1].pose
    assert settled(reacher, grasp, 0.5).closure > 0.9
    reacher.restrict(disabled=["handle"])
    assert settled(reacher, grasp, 0.25).closure == 0


def test_a_few_wrong_poses_do_not_drop_what_is_carried(pitcher_model):
    reacher, grasp, wrong = Reacher(pitcher_model), pitcher_model.parts[1].pose, IDENTITY + np.eye(7)[0]
    reacher.lift = 0.1
    settled(reacher, grasp, 0.5)
    assert settled(reacher, grasp, 0.2, wrong).closure > 0.9
    assert settled(reacher, grasp, 1.0, wrong).closure == 0


def test_a_free_pitcher_in_the_closed_hand_is_not_dragged_along(pitcher_model):
    simulation = Simulation(pitcher_model)
    simulation.reacher.closes_hand = True
    simulation.world.let_object_go()
    (episode := Episode(simulation)).run_to_rest()
    episode.run(1000)
    before = simulation.world.q.copy()
    episode.run(10_000)
    assert simulation.reacher.hand.state == "holding" and simulation.world.object_is_touched
    assert np.abs(simulation.world.q - before).max() < 1e-3
    assert lengths(simulation.world.object_pose[:3] - things.START[:3]) < 0.025  # it swings a little round its handle


def test_disturbed_episodes_lift_the_pitcher_and_fingers_on_a_clock_do_not(pitcher_model):
    simulation = Simulation(pitcher_model)
    ours = run_episodes("grasp", simulation, 7, range(6))
    assert all(outcome.succeeded for outcome in ours)
    assert ours[5].kind == "snatch"
    assert not run_episodes("grasp", simulation, 7, range(5, 6), baseline=True)[0].succeeded


def test_the_hand_does_not_grip_an_object_that_is_being_carried(pitcher_model):
    reacher, grasp = Reacher(pitcher_model), pitcher_model.parts[1].pose
    commands = [reacher.step(grasp, IDENTITY, 0.01, 0.1 * np.eye(6)[0]) for _ in range(100)]
    assert (commands[-1].status, reacher.hand.state) == ("arrived", "closing")
