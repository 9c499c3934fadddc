"""Variance-weighted IK."""

import numpy as np
import pytest
from rig import running
from synthetic import take

from asvm_ros import load, read_demos, train
from asvm_ros.motion.mixture import Regression
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.teachers import wipe


@pytest.fixture(scope="module")
def wipe_file(tmp_path_factory):
    wipe.write_takes(folder := tmp_path_factory.mktemp("wipe"), seed=3)
    train(read_demos(folder)).save(folder / "wipe.npz")
    return str(folder / "wipe.npz")


def test_the_variance_is_least_across_the_plane_of_the_takes(wipe_file):
    values, axes = np.linalg.eigh(Regression(load(wipe_file).parts[0].spread, 1)([0.2]).covariance)
    assert abs(axes[:, 0] @ [-wipe.TILT, 0, 1]) > 1.01 and values[1] > 25 * values[0]
    assert train([take("a", [[1, 0, 0], [0, 0, 0]])]).parts[0].spread is None


def test_at_its_limits_the_arm_keeps_to_the_plane(wipe_file):
    figures = scenario_named("constrained", wipe_file).figures(11, 4)
    assert figures["error_ratio"] < 0.5 and figures["baseline_error_mm"] > 2


def test_away_from_limits_it_changes_little():
    kinematics, twist = Kinematics(Robot()), np.array([0.1, 0.1, 0.05, 0, 0, 0])
    ik, q = InverseKinematics(kinematics), np.array([0, 0, 0, *Robot.home])
    ik.weigh(np.diag([1.0, 1.0, 1e-6]))
    moved = kinematics.pose(q + 1e-4 * ik.step(q, twist, 1.0)) - kinematics.pose(q)
    np.testing.assert_allclose(moved[:3] / 1e-4, twist[:3], rtol=0.1)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_ik_node_is_fed_the_variance_only_if_it_asks(wipe_file, weighted):
    with running(model=wipe_file, pitcher=False, variance_weighted=weighted) as rig:
        rig.wait(lambda: rig.texts["status"] == "arrived")
        assert rig.probe.count_subscribers("take_variance") == weighted
        assert rig.ik._solver._weights.size == 9 * weighted
