"""Names for takes that came without: those that end alike share a grasp."""

from dataclasses import replace
from itertools import count

import numpy as np

from asvm_ros.arrays import Array, angle_between, in_3d, lengths
from asvm_ros.demos.take import Take

SAME_PLACE = 0.15  # of the takes' usual extent
SAME_ORIENTATION = np.radians(45)


def with_grasp_names(takes: list[Take]) -> list[Take]:
    unnamed = [take for take in takes if not take.grasp]
    if not unnamed:
        return takes
    taken = {take.grasp for take in takes if not take.correction}
    free_names = (name for number in count(1) if (name := f"grasp{number}") not in taken)
    groups = _groups(unnamed)
    names = dict(zip(dict.fromkeys(groups), free_names, strict=False))
    named = {take: replace(take, grasp=names[group], grouped=True) for take, group in zip(unnamed, groups, strict=True)}
    return [named.get(take, take) for take in takes]


def _groups(takes: list[Take]) -> Array:
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import, and labelled takes do without

    if len(takes) == 1:
        return np.zeros(1, int)
    extent = np.median([lengths(np.ptp(take.positions, axis=0)) for take in takes])
    gaps = [_gap(first, second, extent) for i, first in enumerate(takes) for second in takes[i + 1 :]]
    return fcluster(linkage(gaps, "average"), 1.0, "distance")


def _gap(first: Take, second: Take, extent: float) -> float:
    """How differently two takes end; above 1 they end at different grasps."""
    gap = lengths(in_3d(first.positions[-1]) - in_3d(second.positions[-1])) / (SAME_PLACE * extent)
    if first.orientation is None or second.orientation is None:
        return float(gap)
    return float(max(gap, angle_between(first.orientation, second.orientation) / SAME_ORIENTATION))
