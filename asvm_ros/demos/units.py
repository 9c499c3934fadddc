"""Positions into metres. Data that is plainly in other units is refused, not guessed at."""

import numpy as np

from asvm_ros.arrays import Array, arc_length, lengths
from asvm_ros.demos.options import LENGTH_UNITS
from asvm_ros.demos.roles import OBJECT
from asvm_ros.demos.take import Recording, Take
from asvm_ros.errors import BadTake, DemoError

# No hand is guided further than the first; nor further than the second at more than the speed.
MAX_EXTENT, LONG, TOO_FAST = 10.0, 2.0, 5.0  # m, m, m/s
MAX_DURATION, MAX_INTERVAL = 100.0, 0.5  # s: a longer take with a longer step is not in seconds


def in_metres(recording: Recording, units: str) -> Recording:
    if recording.in_metres or not units:
        return recording
    poses, scale = recording.poses.copy(), LENGTH_UNITS[units]
    poses[:, :3] *= scale
    channels = {name: values * (scale if name == OBJECT else 1.0) for name, values in recording.channels.items()}
    return recording._replace(poses=poses, in_metres=True, channels=channels)


def check_units(recording: Recording, duration: float, positions: Array) -> None:
    extent = float(lengths(np.ptp(positions, axis=0)))
    interval = np.median(np.diff(np.unique(recording.times[np.isfinite(recording.times)])))
    if duration > MAX_DURATION and interval > MAX_INTERVAL:
        raise DemoError(
            f"{recording.source}: the time runs for {duration:g} in steps of {interval:g}, so it is not in seconds; "
            "give its unit in the CSV header, as in `t [ms]`"
        )
    if not recording.in_metres and (extent > MAX_EXTENT or extent > max(LONG, TOO_FAST * duration)):
        raise DemoError(
            f"{recording.source}: the hand travels {extent:.3g} in {duration:.2g} s, which is hardly in metres; "
            'give --units mm, cm or m (in Python, units="mm")'
        )


def check_object_frame(take: Take) -> None:
    """Seen from a rolling ball, a hand whirls round at tens of m/s, and every other check passes."""
    speed = float(arc_length(take.positions)[-1] / take.times[-1])
    if take.in_object_frame and speed > TOO_FAST:
        raise BadTake(
            f"{take.source}: seen from the object, the hand averages {speed:.0f} m/s, so the object spins or flies; "
            "takes that are not of a reach need --skill"
        )
