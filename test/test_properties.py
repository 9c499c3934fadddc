"""Properties of cleaning and of the model file, on generated input. The examples are the same in every run."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as some
from hypothesis.extra.numpy import arrays
from synthetic import motion, take

from asvm_ros import DemoError, load, train
from asvm_ros.arrays import lengths, unit
from asvm_ros.demos.clean import clean
from asvm_ros.demos.take import Recording

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)
seeds, rates = some.integers(0, 2**32 - 1), some.sampled_from([20, 30, 100, 250, 1000])


def reach(seed, rate):
    rng = np.random.default_rng(seed)
    corners = np.linspace([0.6, 0.4, 0.3], [0, 0, 0], 4) + rng.normal(0, 0.08, (4, 3))
    times, positions = motion(corners, rng.uniform(1.5, 4), rate, idle=rng.uniform(0.3, 2))
    return rng, times, np.hstack([positions, np.tile([0, 0.6, 0, 0.8], (len(times), 1))])


@quick
@given(seeds, rates, some.floats(0, 2e9))
def test_order_repeats_signs_and_the_clocks_origin_change_nothing(seed, rate, origin):
    rng, times, poses = reach(seed, rate)
    order = rng.permutation(np.concatenate([np.arange(len(times)), rng.integers(len(times), size=20)]))
    flipped = poses[order] * np.where(np.arange(7) < 3, 1, rng.choice([-1, 1], (len(order), 1)))
    plain, mangled = clean(Recording(times, poses, ""), ""), clean(Recording(origin + times[order], flipped, ""), "")
    np.testing.assert_allclose(mangled.positions, plain.positions, atol=1e-6)
    assert abs(mangled.orientation @ plain.orientation) > 1 - 1e-9


@quick
@given(seeds, rates)
def test_lost_samples_and_a_spike_leave_the_end_and_the_speed(seed, rate):
    rng, times, poses = reach(seed, rate)
    plain, kept = clean(Recording(times, poses, ""), ""), rng.random(len(times)) > 0.1
    times, poses = times[kept], poses[kept]
    poses[rng.choice([0, -1, rng.integers(len(times))]), :3] += 0.2 * unit(rng.normal(size=3))
    mangled = clean(Recording(times, poses, ""), "")
    assert lengths(mangled.positions[-1] - plain.positions[-1]) < 1e-3
    assert 0.8 < lengths(mangled.velocities).max() / lengths(plain.velocities).max() < 1.6
    assert 0.8 < mangled.times[-1] / plain.times[-1] < 1.25


@settings(quick, max_examples=200)
@given(
    arrays(
        float,
        some.tuples(some.integers(0, 40), some.sampled_from([3, 4, 8])),
        elements=some.floats(width=32),
        fill=some.nothing(),
    )
    | arrays(float, (30, 4), elements=some.floats(-9, 9, width=32), fill=some.nothing())
)
def test_any_numbers_give_a_sound_take_or_a_clear_error(rows):
    try:
        cleaned = clean(Recording(rows[:, 0], rows[:, 1:], "the file"), "")
    except DemoError as error:
        assert str(error).startswith("the file: ")
    else:
        assert np.isfinite(cleaned.velocities).all() and (np.diff(cleaned.times) > 0).all()


@settings(quick, max_examples=15)
@given(some.lists(some.text(min_size=1), min_size=1, max_size=3, unique=True), seeds, some.sampled_from([2, 3]))
def test_a_saved_model_is_the_same_model(tmp_path_factory, names, seed, dimension):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "generated.npz"
    corners = [
        slot + np.linspace(0.6, 0, 3)[:, None] + rng.normal(0, 0.1, (3, dimension)) for slot in range(len(names))
    ]
    model = train(map(take, names, corners))
    model.save(path)
    loaded, points = load(path), rng.uniform(-1, 3, (50, dimension))
    assert (loaded.grasps, loaded.certified) == (sorted(names), True)
    np.testing.assert_array_equal(loaded.velocity(points), model.velocity(points))
