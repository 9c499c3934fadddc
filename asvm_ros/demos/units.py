"""Positions into metres. Data that is plainly in other units is refused, not guessed at."""

import numpy as np

from asvm_ros.arrays import lengths
from asvm_ros.demos.options import LENGTH_UNITS
from asvm_ros.demos.take import Recording, Take
from asvm_ros.errors import DemoError

# No hand is guided further than the first; nor further than the second at more than the speed.
MAX_EXTENT, LONG, TOO_FAST = 10.0, 2.0, 5.0  # m, m, m/s
MAX_DURATION, MAX_INTERVAL = 100.0, 0.5  # s: a longer take with a longer step is not in seconds


def in_metres(recording: Recording, units: str) -> Recording:
    if recording.in_metres or not units:
        return recording
    poses = recording.poses.copy()
    poses[:, :3] *= LENGTH_UNITS[units]
    return recording._replace(poses=poses, in_metres=True)


def check_units(recording: Recording, take: Take) -> None:
    duration, extent = take.times[-1], float(lengths(np.ptp(take.positions, axis=0)))
    interval = np.median(np.diff(np.unique(recording.times[np.isfinite(recording.times)])))
    if duration > MAX_DURATION and interval > MAX_INTERVAL:
        raise DemoError(
            f"{take.source}: the time runs for {duration:g} in steps of {interval:g}, so it is not in seconds; "
            "give its unit in the CSV header, as in `t [ms]`"
        )
    if not recording.in_metres and (extent > MAX_EXTENT or extent > max(LONG, TOO_FAST * duration)):
        raise DemoError(
            f"{take.source}: the hand travels {extent:.3g} in {duration:.2g} s, which is hardly in metres; "
            'give --units mm, cm or m (in Python, units="mm")'
        )
