"""How much the takes' velocities differ, as a function of the distance still to go."""

import numpy as np

from asvm_ros.arrays import Array, lengths
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.learning.samples import Samples

MIN_TAKES, COMPONENTS, MAX_SAMPLES = 3, 3, 500
BLUR = 0.01  # of a usual take's length, and of its mean speed


def fit_spread(samples: Samples) -> Array | None:
    """A mixture over the distance and the velocity. None if the takes are too few to show where they agree."""
    if len(samples.positions) < MIN_TAKES:
        return None
    table = np.column_stack([lengths(samples.points - samples.attractor), samples.velocities.reshape(-1, 3)])
    blur = BLUR * samples.length / np.array([1.0, *[samples.duration] * 3])
    return fit_mixture(table[:: 1 + len(table) // MAX_SAMPLES | 1], COMPONENTS, blur)
