"""Samples that a tracker got wrong. Each function marks them."""

import numpy as np
from scipy.ndimage import label, median_filter

from asvm_ros.arrays import Array, lengths

JUMP_SHARE = 0.02  # of the extent: no smaller step is a jump or a spike
SPIKE_FACTOR = 3.0  # steps, by which a spike lies beside its neighbours
DROPOUT_FACTOR = 10.0  # steps, by which a run of zeros lies beside them


def spikes(values: Array) -> Array:
    """Outliers of one or two samples. A running median would leave a stair in their place, and keep those at an end."""
    middle = median_filter(values, size=(7, 1), mode="mirror")
    steps = median_filter(lengths(np.diff(values, axis=0, prepend=values[:1])), size=11, mode="mirror")
    least = JUMP_SHARE * lengths(np.ptp(middle, axis=0)) + 1e-9
    return lengths(values - middle) > np.maximum(SPIKE_FACTOR * steps, least)


def dropouts(positions: Array) -> Array:
    """A tracker that has lost its marker reports the origin. A motion that really goes there makes no jump."""
    zero, steps = lengths(positions) == 0, np.nan_to_num(lengths(np.diff(positions, axis=0)))
    if not zero.any() or not (tracked := ~zero[1:] & ~zero[:-1]).any():
        return np.zeros(len(zero), bool)
    extent = lengths(np.ptp(np.nan_to_num(positions[~zero]), axis=0))
    jumps = steps > max(DROPOUT_FACTOR * np.quantile(steps[tracked], 0.75), 10 * JUMP_SHARE * extent)
    runs = label(zero)[0]
    return zero & np.isin(runs, [*runs[1:][jumps], *runs[:-1][jumps]])


def repeats(positions: Array) -> Array:
    """Copies of a slow tracker's poses, published at a faster rate. Rests are kept."""
    changes = 1 + np.flatnonzero(np.diff(positions, axis=0).any(axis=1))
    repeated = np.zeros(len(positions), bool)
    if len(changes) > 5 and (period := int(np.median(np.diff(changes)))) > 1:
        indices = np.arange(changes[-1])
        until_change = changes[np.searchsorted(changes, indices)] - indices
        repeated[indices] = (until_change > 0) & (until_change < 2 * period)
    return repeated
