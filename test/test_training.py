import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from synthetic import follow, motion, starts_around, take, two_hooks

from asvm_ros import DemoError, Model, ModelError, TrainingError, read_demos, train
from asvm_ros.arrays import lengths
from asvm_ros.demos.clean import clean
from asvm_ros.demos.take import Recording
from asvm_ros.learning import seds
from asvm_ros.learning.audit import take_errors
from asvm_ros.sim import things


def paused():
    times, positions = motion([[0.5, 0.4, 0.2], [0.0, 0.5, 0.1], [0, 0, 0]])
    positions = np.insert(positions, [130] * 200, positions[130], axis=0)
    return [clean(Recording(times[1] * np.arange(len(positions)), positions, "paused"), "only")]


SCENES = {
    "hooks": two_hooks,
    "one straight take": lambda: [take("only", [[0.5, 0, 0], [0, 0, 0]])],
    "planar takes in 3-D": lambda: [take("only", [[0.5, y, 0.2], [0.1, 0.4, 0.2], [0, 0, 0.2]]) for y in (0.2, 0.3)],
    "a pause": paused,
    "opposing takes": lambda: [
        take("only", [[-0.4, 0.4], [0.4, 0.4], [0.8, 0.4], [0, 0]]),
        take("only", [[0.4, 0.4], [-0.4, 0.4], [-0.8, 0.4], [0, 0]]),
    ],
    "one home pose": lambda: [
        take(name, [[0, 0, 0.5], [0.3, bend, 0.5], [0.5, y, 0]])
        for name, y in (("a", -0.2), ("b", 0.0), ("c", 0.2))
        for bend in (-0.03, 0.03)
    ],
    "a loop": lambda: [take("only", [[0.6, 0.2], [-0.6, 0.9], [1.2, 0.9], [0, 0]])],
    "one target": lambda: [take(name, [[x, 0.5, 0], [x, 0, 0.1], [0, 0, 0]]) for name, x in (("a", -0.3), ("b", 0.3))],
}


@pytest.mark.parametrize("scene", SCENES)
def test_every_start_comes_to_rest_at_a_grasp(scene):
    takes = SCENES[scene]()
    model = train(takes)
    assert model.certified
    starts = np.vstack([starts_around(model, 60), *(take.positions[::40] for take in takes)])
    for grasp in [None, *range(len(model.grasps))]:
        ends, reversals, top_speed = follow(model, starts, grasp)
        targets = model.attractors if grasp is None else model.attractors[[grasp]]
        assert lengths(ends[:, None] - targets).min(axis=1).max() < 1e-4
        assert reversals <= 1
        assert top_speed < 1.2 * max(lengths(take.velocities).max() for take in takes)


def test_grasps_whose_h_differ_only_by_rounding_have_no_boundary_to_steer_from():
    model = train(SCENES["one target"]())
    h = model.parts[0].potential
    twin = replace(model.parts[0], name="twin", potential=replace(h, steepness=np.nextafter(h.steepness, np.inf)))
    twins, starts = Model([model.parts[0], twin], 3, False), starts_around(model, 1000)
    assert twins.velocity(starts) == pytest.approx(twins.velocity(starts, 0), abs=1e-6)


def test_a_start_beside_the_end_of_the_takes_does_not_pass_the_attractor():
    model = train([take("only", [[-1.0, y], [0, 0]]) for y in (-0.02, 0.02)])
    assert model.path([-0.12, 0.08])[:, 0].max() < 0.005


def test_no_grasp_owns_the_space_behind_another():
    model = train([two_hooks()[0], take("near", [[0.1, 0.5], [0.0, 0.0]])])
    assert np.ptp([part.potential.bias for part in model.parts]) < 0.1
    assert model.select([[-50.0, 0.0], [50.0, 0.0]]).tolist() == [0, 1]


def test_paths_stay_close_to_the_takes_and_in_their_region():
    model = train(two_hooks())
    assert max(take_errors(model, grasp).max() for grasp in (0, 1)) < 0.012
    assert all(len(set(model.select(model.path(start)))) == 1 for start in starts_around(model))


@pytest.mark.parametrize("factor", [0.1, 10.0])
def test_the_size_of_the_takes_does_not_matter(factor):
    takes = two_hooks()
    scaled = [replace(own, positions=factor * own.positions, velocities=factor * own.velocities) for own in takes]
    model, other = train(takes), train(scaled)
    points = starts_around(model)
    np.testing.assert_allclose(other.velocity(factor * points) / factor, model.velocity(points), atol=2e-3)


def test_the_same_takes_give_the_same_model():
    first, second = train(two_hooks()), train(two_hooks())
    for ours, theirs in zip(first.field, second.field, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("distance", [1e3, 1e9])
def test_a_far_query_leads_home_at_a_taught_speed(pitcher_model, distance):
    velocity = pitcher_model.velocity([distance, 0, 0])
    assert -1.0 < velocity[0] < -0.05
    assert lengths(velocity[1:]) < 0.01


def test_the_pitcher_model_has_the_true_grasps(pitcher_model):
    truth = np.array([things.PITCHER.true_grasps[name] for name in pitcher_model.grasps])
    assert lengths(pitcher_model.attractors - truth[:, :3]).max() < 0.002
    assert np.abs((pitcher_model.orientations * truth[:, 3:]).sum(axis=1)).min() > np.cos(np.radians(1) / 2)
    assert pitcher_model.select(pitcher_model.attractors).tolist() == [0, 1, 2]
    np.testing.assert_array_equal(pitcher_model.velocity(pitcher_model.attractors), 0)


def test_unseen_real_takes_select_their_own_grasp(lwr_model, shared_data):
    for unseen in read_demos(shared_data / "lwr" / "test"):
        assert set(lwr_model.select(unseen.positions)) == {lwr_model.grasps.index(unseen.grasp)}


def test_queries_keep_their_shape_and_are_checked(pitcher_model):
    points = np.random.default_rng(0).normal(size=(5, 3))
    np.testing.assert_array_equal(pitcher_model.velocity(points)[2], pitcher_model.velocity(points[2].tolist()))
    np.testing.assert_array_equal(
        pitcher_model.velocity(points.T.copy().T, 1), pitcher_model.velocity(points, np.int64(1))
    )
    assert pitcher_model.select(points[0]).shape == ()
    assert pitcher_model.velocity(np.empty((0, 3))).shape == (0, 3)
    for x, grasp in (([0, 0], None), (points, 3), (points, -1), (points, "top")):
        with pytest.raises(ModelError):
            pitcher_model.velocity(x, grasp)


def test_the_papers_method_meets_its_constraints():
    takes = two_hooks()
    model = train(takes, method="paper")
    assert not model.certified
    for own in takes:
        index = model.grasps.index(own.grasp)
        heights = model.h(own.positions)
        assert heights[:, index].min() > 0.9
        assert heights[:, 1 - index].max() < -0.9  # between the samples, the margin is not quite 1
        assert lengths(follow(model, own.positions[:1], seconds=20)[0] - model.attractors[index]) < 0.005


@pytest.mark.parametrize("objective", seds.OBJECTIVES)
def test_seds_alone_always_approaches_and_fits(objective):
    takes = [take("only", [[0.6, y], [0.1, 0.5], [0, 0]]) for y in (0.2, 0.3, 0.4)]
    model = train(takes, method="seds", objective=objective)
    points = 5 * starts_around(model)
    assert ((model.velocity(points) * (points - model.attractors)).sum(axis=1) < 0).all()
    assert take_errors(model, 0).max() < 0.03


@pytest.mark.parametrize("objective", seds.OBJECTIVES)
def test_the_gradient_of_seds_matches_finite_differences(objective):
    rng = np.random.default_rng(0)
    start = seds.Parameters(rng.normal(size=2), rng.normal(size=(2, 3)), *rng.normal(size=(4, 2, 3, 3)))
    x, v = rng.normal(size=(2, 20, 3))

    def cost(flat):
        return seds.cost(start.like(flat), x, v, objective)[0]

    slopes = [
        (cost(start.flat() + step) - cost(start.flat() - step)) / 2e-6 for step in 1e-6 * np.eye(len(start.flat()))
    ]
    np.testing.assert_allclose(seds.cost(start, x, v, objective)[1].flat(), slopes, rtol=1e-4, atol=1e-5)


def test_bad_options_and_mixed_takes_are_refused():
    takes = two_hooks()
    for options in ({"method": "best"}, {"solver": "smo"}, {"sigma": -1.0}, {"C": np.nan}):
        with pytest.raises(TrainingError, match=next(iter(options))):
            train(takes, **options)
    for mixed, cause in (
        ([], "no takes"),
        ([*takes, *paused()], "3-D"),
        ([replace(takes[0], in_object_frame=True), takes[1]], "no object pose"),
    ):
        with pytest.raises(DemoError, match=cause):
            train(mixed)


def test_the_library_needs_neither_ros_nor_mujoco():
    script = (
        "import sys, asvm_ros as a; [getattr(a, n) for n in a.__all__]; print({'rclpy', 'mujoco'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
