"""The method as published: a hard margin, no mean function, SEDS as the nominal dynamics."""

import numpy as np

from asvm_ros.arrays import unit
from asvm_ros.learning.constraints import HARD, Prior
from asvm_ros.learning.dual import Dual, Solver, joined
from asvm_ros.learning.samples import Samples
from asvm_ros.motion.grasp import Potential

SIGMA_SHARE = 0.3  # of a usual take's length; the paper leaves σ and C to a search by hand
PRICE = 1000.0


def paper_dual(own: Samples, others: list[Samples], prior: Prior, price: float) -> Dual:
    """Eq. 6."""
    return joined(
        prior.separation(own.points, np.ones(len(own.points)), HARD),
        *(prior.separation(other.points, -np.ones(len(other.points)), HARD) for other in others),
        prior.ascent(own.points, unit(own.velocities.reshape(-1, 3)), 0.0, price),
        prior.stationarity(),
    )


def fit_paper_potential(
    own: Samples,
    others: list[Samples],
    dimension: int,
    solve: Solver,
    sigma: float | None,
    price: float | None,
) -> Potential:
    sigma = sigma or SIGMA_SHARE * float(np.median([samples.length for samples in [own, *others]]))
    prior = Prior(own.attractor, dimension, sigma, steepness=0.0, tip=sigma)
    dual = paper_dual(own, others, prior, price or PRICE)
    return prior.potential(dual, solve(dual, None))
