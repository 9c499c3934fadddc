"""From recorded samples to a take: order, glitches, idle ends, velocities."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter, uniform_filter1d
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, interpolate, lengths, noise_of, signed_like, without_idle_ends
from asvm_ros.demos.glitches import JUMP_SHARE, repeats, spikes
from asvm_ros.demos.take import Recording, Take
from asvm_ros.errors import BadTake, DemoError

MIN_SAMPLES = 5
MIN_TRAVEL = 1e-3  # m
MAX_DISTANCE = 1e4  # m from the origin
MIN_TRAVEL_OVER_NOISE = 10.0
IDLE_SHARE = 0.003  # of the take's extent: closer to an end than this is idle
JUMP_FACTOR = 5.0  # a step this many times the speed around it is a gap in the recording
STEADYING = 0.05  # s over which a noisy take is averaged, to find its ends
SMOOTHING_SHARE = 0.005  # of the take's duration
MAX_SMOOTHING_SHARE = 0.03
MAX_SAMPLES = 1000  # kept per take


def clean(recording: Recording, grasp: str) -> Take:
    recording = usable_samples(recording)
    times, poses, notes = recording.times, recording.poses, list(recording.notes)
    fingers = np.zeros(len(times)) if recording.fingers is None else recording.fingers
    for find, what in ((repeats, "repeated poses"), (spikes, "spikes removed")):
        _note(notes, wrong := find(poses[:, :3]), what)
        times, poses, fingers = times[~wrong], poses[~wrong], fingers[~wrong]
    positions = _running_median(poses[:, :3])
    noise = noise_of(positions)
    extent = float(lengths(np.ptp(positions, axis=0)))
    if extent < max(MIN_TRAVEL, MIN_TRAVEL_OVER_NOISE * noise):
        raise BadTake(f"{recording.source}: the hand never moves (it stays within {1e3 * extent:.1f} mm)")

    window = min(round(STEADYING / np.median(np.diff(times))), len(times)) if 8 * noise > IDLE_SHARE * extent else 1
    moving = without_idle_ends(uniform_filter1d(positions, max(window, 1), axis=0), max(IDLE_SHARE * extent, 4 * noise))
    if moving.stop - moving.start < MIN_SAMPLES:
        raise BadTake(f"{recording.source}: the motion lasts fewer than {MIN_SAMPLES} samples")
    notes.append(f"idle for {times[moving.start]:.1f} s before and {times[-1] - times[moving.stop - 1]:.1f} s after")
    # The rest after the motion is the best measure of the grasp.
    at_grasp = poses[moving.stop - 1 :]
    path = positions[moving].copy()
    if len(at_grasp) >= MIN_SAMPLES:
        path[-1] = np.median(at_grasp[:, :3], axis=0)
    else:
        path[-1] = positions[-1]
    restored = _with_gaps_restored(times[moving], path, extent, notes)
    times, path = _resampled(restored, path, noise / extent)
    fingers = np.append(np.interp(times[:-1], restored, fingers[moving]), fingers[moving.stop - 1 :].max())
    _note(notes, (poses[1:, 3:] * poses[:-1, 3:]).sum(axis=1) < 0, "quaternion sign flips")
    return Take(
        grasp=grasp,
        times=times,
        positions=path,
        velocities=np.gradient(path, times, axis=0),
        orientation=_final_orientation(at_grasp[:, 3:], recording.source) if poses.shape[1] == 7 else None,
        in_object_frame=recording.in_object_frame,
        source=recording.source,
        frame=recording.frame,
        notes=tuple(notes),
        fingers=None if recording.fingers is None else fingers,
    )


def _note(notes: list[str], affected: Array, what: str) -> None:
    if affected.any():
        notes.append(f"{what}: {affected.sum()}")


def usable_samples(recording: Recording) -> Recording:
    """Finite samples, in order, one per stamp, from time zero."""
    notes = list(recording.notes)
    finite = np.isfinite(recording.times) & np.isfinite(recording.poses).all(axis=1)
    times = recording.times[finite]
    times, first, counts = np.unique(
        (times - times.min(initial=np.inf)).round(9), return_index=True, return_counts=True
    )
    if len(times) < MIN_SAMPLES:
        raise BadTake(f"{recording.source}: {len(times)} samples with distinct times; a take needs {MIN_SAMPLES}")
    _note(notes, ~finite, "samples with no time or position")
    _note(notes, counts - 1, "repeated stamps")
    _note(notes, np.diff(first) < 0, "stamps out of order")
    recording = recording.only(np.flatnonzero(finite)[first])
    poses = recording.poses
    if np.abs(poses).max() > MAX_DISTANCE:
        raise DemoError(f"{recording.source}: a coordinate is {np.abs(poses).max():g}; give its unit with --units")
    fingers = None if recording.fingers is None else np.nan_to_num(recording.fingers)
    return recording._replace(times=times, fingers=fingers, notes=tuple(notes))


def _running_median(positions: Array) -> Array:
    """It leaves steady motion as it is, and removes small outliers."""
    return median_filter(positions, size=(5 if len(positions) > 100 else 3, 1), mode="nearest")


def _with_gaps_restored(times: Array, path: Array, extent: float, notes: list[str]) -> Array:
    """Where samples were lost but the stamps run on, give the jump the time that the motion around it would take."""
    steps, intervals = lengths(np.diff(path, axis=0)), np.diff(times)
    around = np.maximum(median_filter(steps / intervals, size=11, mode="mirror"), steps.sum() / intervals.sum())
    jumps = (steps > JUMP_SHARE * extent) & (steps > JUMP_FACTOR * around * intervals)
    _note(notes, jumps, "jumps slowed down")
    return np.concatenate([[0.0], np.cumsum(np.where(jumps, steps / around, intervals))])


def _resampled(times: Array, path: Array, relative_noise: float) -> tuple[Array, Array]:
    """Evenly spaced in time and smoothed, more so when noisy; the ends stay where they are."""
    even = np.linspace(0, times[-1], len(times))
    width = len(even) * min(max(SMOOTHING_SHARE, 5 * relative_noise), MAX_SMOOTHING_SHARE)
    margin = int(4 * width) + 1
    padded = np.pad(interpolate(even, times, path), [(margin, margin), (0, 0)], "reflect", reflect_type="odd")
    smooth = gaussian_filter1d(padded, width, axis=0)[margin:-margin]
    kept = np.linspace(0, times[-1], min(len(even), MAX_SAMPLES))
    return kept, interpolate(kept, even, smooth)


def _final_orientation(quaternions: Array, source: str) -> Array | None:
    """The rotation held for most of the final rest. All zeros mean that the recording holds positions only."""
    norms = lengths(quaternions)
    if not norms.any():
        return None
    if not (np.abs(norms - 1) < 0.1).any():
        raise DemoError(f"{source}: the last quaternion has length {norms[-1]:.3g}, not 1")
    valid = quaternions[np.abs(norms - 1) < 0.1]
    return Rotation.from_quat(np.median(signed_like(valid[-1], valid), axis=0)).as_quat()
