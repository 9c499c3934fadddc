"""How far the fingers are closed, as a function of the distance still to go."""

import numpy as np

from asvm_ros.arrays import Array, lengths
from asvm_ros.demos.take import Take

KNOTS = 24
NEAREST = 0.004  # of the farthest distance


def fit_closing(takes: list[Take]) -> Array | None:
    """(2, K): distances from the grasp in m, and finger positions. The first column is the final grip.

    None if the takes hold no fingers, or these do not close.
    """
    taught = [
        (take, take.fingers) for take in takes if take.fingers is not None and take.fingers[-1] > take.fingers.min()
    ]
    if not taught:
        return None
    distances = [lengths(take.positions - take.positions[-1]) for take, _ in taught]
    farthest = np.median([each.max() for each in distances])
    knots = farthest * np.geomspace(NEAREST, 1.0, KNOTS)
    # Only the last approach counts: a take may pass the grasp with its hand open before it comes in.
    curves = [
        np.interp(knots, np.maximum.accumulate(each[-2::-1]), fingers[-2::-1])
        for each, (_, fingers) in zip(distances, taught, strict=True)
    ]
    curve = np.minimum.accumulate(np.median(curves, axis=0))  # the fingers only close on the way in
    return np.array([[0.0, *knots], [np.median([fingers[-1] for _, fingers in taught]), *curve]])
