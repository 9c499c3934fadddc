"""Takes that do not end where the others of their grasp do."""

from collections import Counter

import numpy as np

from asvm_ros.arrays import angle_between, in_3d, lengths
from asvm_ros.demos.grouping import SAME_ORIENTATION, SAME_PLACE
from asvm_ros.demos.take import Take
from asvm_ros.errors import DemoError

SCATTERS = 4.0  # a stray is this many times as far from the rest as a usual take
MIN_EXTENT_SHARE = 0.1  # of a usual take's
MAJORITY = 3  # takes, at least, before one can be told from the rest


def find_strays(takes: list[Take]) -> dict[Take, str]:
    """Each with the reason. Takes must have their grasps. A correction is meant to end elsewhere."""
    takes = [take for take in takes if not take.correction]
    counts, strays = Counter(take.grasp for take in takes), dict[Take, str]()
    for grasp in counts:
        strays |= _strays_of([take for take in takes if take.grasp == grasp])
    alone = [take for take in takes if take.grouped and counts[take.grasp] == 1]
    if min((count for count in counts.values() if count > 1), default=0) >= MAJORITY:
        strays |= dict.fromkeys(alone, "it has no label, and ends like no other take")
    return strays


def _strays_of(takes: list[Take]) -> dict[Take, str]:
    extents = np.array([lengths(np.ptp(take.positions, axis=0)) for take in takes])
    usual = float(np.median(extents))
    strays = {
        take: f"the hand hardly moves ({1e3 * extent:.0f} mm, against a usual {1e3 * usual:.0f})"
        for take, extent in zip(takes, extents, strict=True)
        if extent < MIN_EXTENT_SHARE * usual
    }
    takes = [take for take in takes if take not in strays]
    ends = np.array([in_3d(take.positions[-1]) for take in takes])
    misses = lengths(ends - np.median(ends, axis=0))
    if np.median(misses) > SAME_PLACE * usual:
        first, second = np.unravel_index(lengths(ends - ends[:, None]).argmax(), (len(ends), len(ends)))
        raise _no_agreement(takes[first], takes[second], f"{100 * lengths(ends[first] - ends[second]):.0f} cm")
    for take, miss in zip(takes, misses, strict=True):
        if miss > max(SAME_PLACE * usual, SCATTERS * np.median(misses)):
            strays[take] = f"it ends {100 * miss:.0f} cm from the other takes of {take.grasp!r}"
    turned = [take for take in takes if take.orientation is not None and take not in strays]
    if len(turned) > 1:
        quaternions = np.array([take.orientation for take in turned])
        angles = angle_between(quaternions, quaternions[:, None])
        angles = angles[middle := angles.sum(axis=1).argmin()]
        if (angles > 2 * SAME_ORIENTATION).mean() >= 0.5:
            raise _no_agreement(turned[middle], turned[angles.argmax()], f"turned {np.degrees(angles.max()):.0f}°")
        for take, angle in zip(turned, angles, strict=True):
            if angle > max(SAME_ORIENTATION, SCATTERS * np.median(angles)):
                strays[take] = f"it ends turned {np.degrees(angle):.0f}° from the other takes of {take.grasp!r}"
    return strays


def _no_agreement(first: Take, second: Take, difference: str) -> DemoError:
    return DemoError(
        f"{first.source}: ends {difference} from {second.source}, and the takes of {first.grasp!r} agree on no end; "
        "remove the wrong ones, or add more. Takes that are not of a reach need --skill"
    )
