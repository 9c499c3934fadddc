"""The kernel's formulas, and the two solvers."""

import numpy as np
import pytest
from synthetic import starts_around, two_hooks

from asvm_ros import train
from asvm_ros.learning.constraints import Prior
from asvm_ros.learning.dual import RIDGE, gram, objective
from asvm_ros.learning.paper import paper_dual
from asvm_ros.learning.samples import sample_grasps
from asvm_ros.learning.working_set import TOLERANCE, solve_working_set
from asvm_ros.motion.kernel import VALUE, cone, gaussian, kernel_sum


def hook_dual():
    left, right = sample_grasps(two_hooks(), points_per_take=25)
    return paper_dual(left, [right], Prior(left.attractor, 2, sigma=0.2, steepness=0.0, tip=1.0), price=10.0)


def test_the_polynomial_is_exp():
    exponents = np.linspace(0, 200, 2001)
    np.testing.assert_allclose([gaussian(value) for value in exponents], np.exp(-exponents), atol=1e-13, rtol=0)


def test_gram_matches_finite_differences_of_the_kernel():
    functionals, sigma, step = np.random.default_rng(0).normal(size=(7, 5)), 1.3, 1e-4

    def as_points(functional):
        z, a, d = functional[:3], functional[3], functional[4:]
        return [(a, z), (0.5 / step, z + step * d), (-0.5 / step, z - step * d)]

    def inner(first, second):
        return sum(
            u * v * np.exp(-((x - z) ** 2).sum() / (2 * sigma**2))
            for u, x in as_points(first)
            for v, z in as_points(second)
        )

    expected = [[inner(first, second) for second in functionals.T] for first in functionals.T]
    np.testing.assert_allclose(gram(functionals, sigma) - RIDGE * np.eye(5), expected, atol=1e-6)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: kernel_sum(np.random.default_rng(1).normal(size=(7, 9)), 9, 0.8, x),
        lambda x: cone((0.1, 0.2, 0.0), 3.0, 0.2, x),
    ],
)
def test_gradients_match_finite_differences(function):
    x = np.array([0.3, -0.2, 0.5])
    slopes = [(function(tuple(x + step))[0] - function(tuple(x - step))[0]) / 2e-6 for step in 1e-6 * np.eye(3)]
    np.testing.assert_allclose(function(tuple(x))[1], slopes, atol=1e-6)


def test_the_working_set_reaches_the_optimum():
    dual = hook_dual()
    multipliers, bias = solve_working_set(dual)
    shortfall = dual.targets - gram(dual.functionals, dual.sigma) @ multipliers - bias * dual.functionals[VALUE]
    assert (shortfall[multipliers < dual.upper] < TOLERANCE).all()
    assert (shortfall[multipliers > dual.lower] > -TOLERANCE).all()
    assert dual.functionals[VALUE] @ multipliers == pytest.approx(0, abs=1e-5)
    assert 5 < np.count_nonzero(multipliers) < len(multipliers) / 4


def test_ipopt_agrees_with_the_working_set():
    pytest.importorskip("cyipopt")
    from asvm_ros.learning.ipopt import solve_ipopt

    dual = hook_dual()
    ours, theirs = solve_working_set(dual), solve_ipopt(dual)
    assert objective(dual, theirs.multipliers) == pytest.approx(objective(dual, ours.multipliers), rel=1e-4)
    assert theirs.bias == pytest.approx(ours.bias, abs=5e-3)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_both_solvers_give_one_model(method):
    pytest.importorskip("cyipopt")
    ours, theirs = (train(two_hooks()[1::3], method=method, solver=solver) for solver in ("working_set", "ipopt"))
    points = starts_around(ours)
    np.testing.assert_allclose(theirs.h(points), ours.h(points), atol=0.02)
    assert theirs.certified == ours.certified
