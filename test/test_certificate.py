from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.ndimage import maximum_filter
from scipy.optimize import minimize
from synthetic import take

import asvm_ros
from asvm_ros.arrays import lengths
from asvm_ros.learning import potential
from asvm_ros.learning.certificate import search_traps
from asvm_ros.learning.dual import applied
from asvm_ros.learning.taylor import DEGREE, FACTORIALS, bounds, expand, workspace
from asvm_ros.motion.field import potential_at
from asvm_ros.motion.grasp import Potential
from asvm_ros.motion.kernel import kernel_sum


def with_bump(h, place, height):
    return replace(h, terms=np.column_stack([h.terms, [*place, height, 0, 0, 0]]))


def bare_cone(sigma):
    return Potential(np.empty((7, 0)), sigma, 0.0, np.zeros(3), steepness=1.0, tip=0.1)


def test_the_taylor_polynomial_keeps_its_error_bound():
    rng = np.random.default_rng(0)
    for _ in range(200):
        terms, centre, step = rng.normal(size=(7, 3)), rng.normal(0, 2, 3), rng.normal(0, 0.4, 3)
        derivatives = np.zeros((DEGREE + 1,) * 3)
        expand(terms, 3, tuple(centre), workspace(3), derivatives)
        powers = [index for index in product(range(DEGREE + 1), repeat=3) if sum(index) <= DEGREE]
        estimate = sum(derivatives[i] * np.prod(step ** np.array(i) / FACTORIALS[list(i)]) for i in powers)
        steepest, beyond = bounds(terms, np.sqrt(applied(terms, terms, 1.0).sum()), tuple(centre), lengths(step))
        value, gradient = kernel_sum(terms, 3, 1.0, tuple(centre + step))
        assert abs(value - estimate) <= beyond * lengths(step) ** (DEGREE + 1) / FACTORIALS[DEGREE + 1] + 1e-12
        assert lengths(np.array(gradient)) <= steepest


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("sigma", [0.1, 0.001])
def test_a_planted_trap_is_found_however_narrow_and_shallow(dimension, sigma):
    """A bump makes a maximum once its steepest slope, height/(σ√e), exceeds the cone's."""
    place = np.array([0.9, -0.7, 0.5 * (dimension == 3)])
    flank = lengths(place) - sigma
    critical = sigma * np.sqrt(np.e) * flank / np.hypot(flank, 0.1)
    assert not len(search_traps(with_bump(bare_cone(sigma), place, 0.995 * critical), dimension).traps)
    traps = search_traps(with_bump(bare_cone(sigma), place, 1.005 * critical), dimension).traps
    assert len(traps)
    assert (lengths(traps - place) < 1.2 * sigma).all()


def test_an_attractor_that_is_no_maximum_is_found():
    assert len(search_traps(with_bump(bare_cone(0.1), [0, 0, 0], -0.5), 3).traps)


def test_no_maximum_of_a_random_h_is_missed():
    rng, axis = np.random.default_rng(0), np.linspace(-4, 4, 201)
    grid = np.dstack([*np.meshgrid(axis, axis), np.zeros((201, 201))])
    verdicts = []
    for _ in range(40):
        terms = rng.normal(0, 0.15, (7, 8)) * np.array([0, 0, 0, 1, 0.3, 0.3, 0])[:, None]
        terms[:2] = rng.choice([-1, 1], (2, 8)) * rng.uniform(1.5, 2.5, (2, 8))
        h = replace(bare_cone(0.25), terms=terms)
        values = potential_at(h, grid)
        peaks = [
            minimize(lambda x, h=h: -potential_at(h, np.append(x, 0.0)), peak[:2], method="Nelder-Mead").x
            for peak in grid[values == maximum_filter(values, 3)]
        ]
        spurious = [peak for peak in peaks if lengths(peak) > 0.01]
        traps = search_traps(h, 2).traps[:, :2]
        assert all(len(traps) and lengths(traps - peak).min() < h.sigma for peak in spurious)
        verdicts.append((bool(spurious), bool(len(traps))))
    assert {(True, True), (False, False)} <= set(verdicts)
    assert verdicts.count((False, True)) <= 2  # the grid can miss a shallow one


def test_a_trap_planted_in_a_trained_model_voids_its_certificate(pitcher_model, tmp_path):
    assert pitcher_model.certified
    assert not any(map(len, asvm_ros.find_traps(pitcher_model).values()))
    part, place = pitcher_model.parts[0], [0.9, 0.8, -0.7]
    planted = asvm_ros.Model([replace(part, potential=with_bump(part.potential, place, 5.0))], 3, True)
    assert lengths(asvm_ros.find_traps(planted)[part.name] - place).min() < part.potential.sigma
    with pytest.warns(asvm_ros.UncertifiedWarning, match=part.name):
        planted.save(tmp_path / "planted.npz")
    with pytest.warns(asvm_ros.UncertifiedWarning, match="planted.npz"):
        assert not asvm_ros.load(tmp_path / "planted.npz").certified


def test_training_repairs_traps_or_says_where_they_are(monkeypatch):
    takes = [take("curl", [[-0.1, 0.05], [-0.9, 0.3], [-0.3, -0.9], [0.6, -0.1], [0, 0]])]
    model = asvm_ros.train(takes)
    assert model.certified
    assert model.parts[0].certificate.repairs > 0
    monkeypatch.setattr(potential, "MAX_ROUNDS", 1)
    with pytest.raises(asvm_ros.TrainingError, match=r"grasp 'curl': h may have a maximum at \(-?\d"):
        asvm_ros.train(takes)
