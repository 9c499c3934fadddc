"""The one mixture regression."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion.mixture import Regression, components


@pytest.fixture(scope="module")
def mixture():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, (2000, 2))
    y = np.column_stack([np.sin(x[:, 0]), 0.3 * x[:, 1]]) + rng.normal(0, [0.02, 0.2], (2000, 2))
    return fit_mixture(np.hstack([x, y]), 8, 1e-3)


def test_it_recovers_a_curve_and_its_noise(mixture):
    regression = Regression(mixture, 2)
    for x in np.linspace(0.5, 5.5, 11):
        mean, covariance, strangeness = regression([x, 3.0])
        np.testing.assert_allclose(mean, [np.sin(x), 0.9], atol=0.06)
        assert np.sqrt(covariance[1, 1]) == pytest.approx(0.2, abs=0.03) and strangeness < 2.5


def test_its_moments_are_those_of_the_conditional_density(mixture):
    x, grid = [2.0, 1.0], np.stack(np.meshgrid(*[np.linspace(-1.5, 2, 400)] * 2), axis=-1).reshape(-1, 2)
    points = np.hstack([np.tile(x, (len(grid), 1)), grid])
    density = sum(w * multivariate_normal(m, c).pdf(points) for w, m, c in zip(*components(mixture), strict=True))
    mean, covariance, _ = Regression(mixture, 2)(x)
    np.testing.assert_allclose(mean, np.average(grid, axis=0, weights=density), atol=1e-6)
    np.testing.assert_allclose(covariance, np.cov(grid.T, aweights=density, ddof=0), atol=1e-6)


def test_a_strange_input_is_finite_and_can_be_drawn_back(mixture):
    regression = Regression(mixture, 2)
    far, drawn_back = regression([1e4, 3.0]), regression([1e4, 3.0], within=2.0)
    assert np.isfinite(far.mean).all() and far.strangeness > 1000
    assert np.abs(drawn_back.mean).max() < 2 < np.abs(far.mean).max()


def test_samples_that_are_all_alike_still_give_a_mixture():
    assert Regression(fit_mixture(np.ones((30, 3)), 3, 0.01), 1)([1.0]).mean == pytest.approx([1.0, 1.0])
