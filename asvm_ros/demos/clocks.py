"""When each sample was measured, from its stamp and the time at which it was recorded. Either may be wrong."""

from collections.abc import Sequence

import numpy as np

from asvm_ros.arrays import Array

SAME_CLOCK = 1.0  # s: a greater jump, or a greater offset between two topics, is another clock
LOWEST_RATE = 15.0  # Hz of distinct stamps, at which repeated ones do no harm


def common_times(clocks: Sequence[tuple[Array, Array]]) -> tuple[list[Array], list[str]]:
    """For each pair of recording times and stamps, times on one clock, NaN where unknown; and notes.

    Stamps say when a pose was measured, so they beat the recorder's clock, if they run and share one clock.
    """
    received = [_once_started(times) for times, _ in clocks]
    stamps = [_once_started(times) for _, times in clocks]
    if all(map(_run, received, stamps)):
        lags = [np.nan_to_num(np.ma.median(np.ma.masked_invalid(r - s))) for r, s in zip(received, stamps, strict=True)]
        if np.ptp(lags) < SAME_CLOCK:
            unset = np.isnan(stamps[0]).sum()
            return list(map(_filled, received, stamps)), [f"{unset} stamps were zero"] * bool(unset)
    stamped = any(np.nan_to_num(times).any() for times in stamps)
    return received, ["the stamps are unusable, so the recorder's clock gives the time"] * stamped


def _once_started(times: Array) -> Array:
    """Simulated time is zero until /clock arrives, and then leaps."""
    running = times[times > 0]
    leaps = len(running) and running.min() > SAME_CLOCK and not (times < 0).any()
    return np.where(np.isfinite(times) & ~((times == 0) & leaps), times, np.nan)


def _run(received: Array, stamps: Array) -> bool:
    known = np.isfinite(stamps)
    distinct, both = np.unique(stamps[known]), known & np.isfinite(received)
    if len(distinct) < 2 or (2 * len(distinct) <= known.sum() and len(distinct) < LOWEST_RATE * np.ptp(distinct)):
        return False
    jump, wait = (np.abs(np.diff(times[both])).max(initial=0.0) for times in (stamps, received))
    return bool(jump < wait + SAME_CLOCK or not wait)


def _filled(received: Array, stamps: Array) -> Array:
    """A sample with no stamp gets the delay of the nearest ones that have one."""
    both = np.flatnonzero(np.isfinite(received) & np.isfinite(stamps))
    if not len(both):
        return stamps
    delays = np.interp(np.arange(len(stamps)), both, (received - stamps)[both])
    return np.where(np.isnan(stamps), received - delays, stamps)
