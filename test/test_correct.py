"""Correction and reuse."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from rig import running
from synthetic import motion, write_csv
from test_command_line import asvm

from asvm_ros import DemoError, load, read_demos, train
from asvm_ros.arrays import lengths
from asvm_ros.demos.corrections import save_correction
from asvm_ros.demos.options import Reading
from asvm_ros.job import Job, train_to_file
from asvm_ros.motion.poses import IDENTITY, compose, separation
from asvm_ros.nodes.trainer import Trainer
from asvm_ros.progress import silent
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.sim import things
from asvm_ros.sim.simulation import Simulation
from asvm_ros.skills.corrector import Corrector
from asvm_ros.skills.driver import Settings


def correction_to(folder, grasp, pose, in_object_frame=True):
    times, places = motion([compose(pose, IDENTITY - 0.4 * np.eye(7)[2])[:3], pose[:3]])
    return save_correction(
        folder, grasp, times, np.hstack([places, np.tile(pose[3:], (len(times), 1))]), in_object_frame
    )


def test_the_last_correction_decides_and_the_other_grasps_stay(pitcher_demos, pitcher_model, tmp_path):
    demos, top = shutil.copytree(pitcher_demos, tmp_path / "demos"), pitcher_model.parts[2].pose
    files = [correction_to(demos, "top", top + shift * np.eye(7)[1]) for shift in (0.12, 0.04)]
    assert [file.name for file in files] == ["correction00.mcap", "correction01.mcap"]
    model = train(read_demos(demos))
    np.testing.assert_allclose(
        model.attractors - pitcher_model.attractors, [[0, 0, 0], [0, 0, 0], [0, 0.04, 0]], atol=5e-4
    )
    assert model.certified


def test_a_correction_finds_its_grasp_among_takes_that_have_no_label(tmp_path):
    for number, end in enumerate([0.0, 0.0, 0.6, 0.6]):
        write_csv(tmp_path / f"{number}.csv", *motion([[0.3, 0.02 * number, -0.4], [end, 0, 0]]))
    correction_to(tmp_path, "grasp2", np.array([0.64, 0, 0, 0, 0, 0, 1]), in_object_frame=False)
    np.testing.assert_allclose(train(read_demos(tmp_path)).attractors[:, 0], [0, 0.64], atol=1e-3)


def test_takes_in_millimetres_with_no_object_are_corrected_from_another_folder(tmp_path):
    times, places = motion([[300, 0, -400], [600, 0, 0]])
    write_csv(tmp_path / "old" / "cup" / "0.csv", times, places)
    correction_to(tmp_path / "new", "cup", np.array([0.64, 0, 0, 0, 0, 0, 1]), in_object_frame=False)
    job = Job(str(tmp_path / "new"), str(tmp_path / "m.npz"), Reading(units="mm"), reuse=str(tmp_path / "old"))
    assert train_to_file(job, silent)["grasps"][0]["attractor"] == pytest.approx([0.64, 0, 0], abs=1e-3)
    refused = asvm("correct", tmp_path / "old/cup/0.csv", "--units", "mm", "-o", job.model, "--headless")
    assert refused.returncode == 1 and "0.csv: cannot hold takes" in refused.stderr


def test_corrections_alone_are_refused_unless_another_object_is_reused(pitcher_demos, tmp_path, monkeypatch):
    larger = things.PITCHER.resized(1.3, 1.3)
    correction_to(tmp_path / "jug", "handle", larger.true_grasps["handle"])
    job = Job(str(tmp_path / "jug"), str(tmp_path / "jug.npz"))
    with pytest.raises(DemoError, match=r"correction00\.mcap: corrects the grasp 'handle', which has no takes"):
        train_to_file(job, silent)
    train_to_file(job._replace(reuse=str(pitcher_demos)), silent)
    for part in (parts := load(job.model).parts):
        assert separation(part.pose, larger.true_grasps[part.name])[0] < 0.003
    assert 0.06 - 0.052 < parts[0].closing[1, 0] < 0.06 - 0.04  # it grips the wider body, with less travel
    monkeypatch.chdir(tmp_path)
    Path("demos").symlink_to(pitcher_demos)
    page = (Path(__file__).parents[1] / "docs/correct.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], names := {})
    np.testing.assert_array_equal(names["model"].attractors, load(job.model).attractors)


def test_a_mistaught_grasp_and_another_size_are_learned_from_nudges():
    mistaught, reused = scenario_named("correct").run(11, 2)
    assert mistaught.succeeded and 1 <= mistaught.runs <= 3
    assert reused.succeeded and 1 <= reused.runs <= 2


def test_a_twist_turns_the_grasp_about_itself_and_noise_moves_nothing(pitcher_model):
    simulation = Simulation(pitcher_model)
    simulation.follow(corrector := Corrector(pitcher_model, simulation.kinematics))
    corrector.configure(Settings())
    assert simulation.run(15.0, lambda: simulation.command.status == "arrived")
    simulation.run(3.0)
    assert corrector.correction is None and simulation.command.closure == 0
    simulation.world.push(np.array([0, 0, 0, 0, 0, 1.5]))
    simulation.run(1.0)
    simulation.world.push(np.zeros(6))
    assert simulation.run(5.0, lambda: corrector.correction)
    distance, angle = separation(corrector.correction.poses[-1], pitcher_model.parts[simulation.command.grasp].pose)
    assert distance < 1e-6 and angle == pytest.approx(0.15, abs=0.02)


def test_over_ros_a_nudge_is_saved_learned_and_swapped_in(pitcher_demos, pitcher_file, pitcher_model, tmp_path):
    demos, model = shutil.copytree(pitcher_demos, tmp_path / "demos"), str(shutil.copy(pitcher_file, tmp_path))
    with running(model=model, demos=str(demos), correct=True) as rig:
        rig.add(Trainer(**rig.options))
        pushes, push = rig.probe.create_publisher(WrenchStamped, "sim/push", 1), WrenchStamped()
        rig.wait(lambda: rig.texts["status"] == "arrived")
        before, push.wrench.force.z, old = rig.world.tool_pose, 20.0, rig.controller._driver
        rig.wait(lambda: pushes.publish(push) or rig.world.tool_pose[2] > before[2] + 0.02)
        rig.wait(lambda: rig.controller._driver is not old)
        nudged = rig.world.tool_pose
        rig.run(1.0)
        assert nudged[2] - before[2] > 0.02 and lengths((rig.world.tool_pose - nudged)[:3]) < 0.002
        assert (demos / rig.texts["grasp"] / "correction00.mcap").exists()
        moved = (load(model).attractors - pitcher_model.attractors)[pitcher_model.grasps.index(rig.texts["grasp"])]
        np.testing.assert_allclose(moved, (nudged - before)[:3], atol=0.003)


def test_a_nudge_made_while_the_model_trains_is_kept(pitcher_model):
    simulation, push = Simulation(pitcher_model), np.array([0, 0, 20.0, 0, 0, 0])
    simulation.follow(before := Corrector(pitcher_model, simulation.kinematics))
    assert simulation.run(15.0, lambda: simulation.command.status == "arrived")
    start = simulation.world.tool_pose
    for seconds, until in ((0.3, lambda: before.correction), (0.6, lambda: True)):
        simulation.world.push(push)
        simulation.run(seconds)
        simulation.world.push(0 * push)
        assert simulation.run(5.0, until)
    simulation.follow(after := Corrector(pitcher_model, simulation.kinematics))
    after.succeed(before)
    assert simulation.run(5.0, lambda: after.correction)
    assert simulation.world.tool_pose[2] - start[2] == pytest.approx(0.6 * 0.032, abs=0.003)


def test_disabling_the_nudged_grasp_leaves_the_others(pitcher_model):
    simulation = Simulation(pitcher_model)
    simulation.follow(corrector := Corrector(pitcher_model, simulation.kinematics))
    simulation.world.push(np.array([0, 0, 20.0, 0, 0, 0]))
    simulation.run(0.2)
    nudged = simulation.command.grasp
    corrector.configure(Settings(disabled_grasps=[pitcher_model.grasps[nudged]]))
    simulation.run(0.1)
    assert simulation.command.grasp not in (-1, nudged)
