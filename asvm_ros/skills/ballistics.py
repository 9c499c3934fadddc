"""Learning how an object flies from recorded flights (after Kim, Shukla and Billard, 2014)."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from scipy.signal import savgol_filter
from scipy.spatial.transform import Rotation

from asvm_ros.arrays import Array, interpolate
from asvm_ros.demos.clean import usable_samples
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import read_recordings
from asvm_ros.demos.take import Recording
from asvm_ros.errors import DemoError
from asvm_ros.skills.flight import Ballistics, Flight
from asvm_ros.skills.flight_law import AIR, GRAVITY, KNOTS

MIN_FLIGHTS, MIN_SAMPLES = 3, 20
LEAST_NOISE, LEAST_ANGLE_NOISE = 1e-4, 1e-3  # m, rad: the model is no better than this, however good the tracker
ANY_AIR = 0.2  # 1/m, the deviation of a coefficient before any flight is seen
UNSEEN_SHARE, UNSEEN_SMOOTHNESS = 0.15, 0.4  # of the drag: how a new flight may differ from all those seen; of a flight
ROUNDS = 5
SPIN_WINDOW = 0.12  # s
FREE_FALL = 0.5  # of g, by which a flight's mean acceleration may differ from it


def learn_ballistics(path: str | PathLike[str], **options: Any) -> Ballistics:
    """From a folder of bags or CSV files, each of which runs from a release until before the object lands."""
    flights = list(read_recordings(path, Reading(**options)))
    if len(flights) < MIN_FLIGHTS:
        raise DemoError(f"{path}: holds {len(flights)} flights; at least {MIN_FLIGHTS} are needed")
    return fit_ballistics(flights)


def fit_ballistics(recordings: list[Recording]) -> Ballistics:
    flights = [_checked(recording) for recording in recordings]
    turning = [(times, poses) for times, poses in flights if poses.shape[1] == 7]
    turns = [_turns(poses) for _, poses in turning]
    knots = np.linspace(0, 1, KNOTS)
    smooth = np.kron(
        np.exp(-0.5 * ((knots - knots[:, None]) / UNSEEN_SMOOTHNESS) ** 2) + 1e-6 * np.eye(KNOTS), np.eye(3)
    )
    known = Ballistics(
        air=np.zeros(3 * KNOTS),
        air_covariance=ANY_AIR**2 * smooth,
        duration=max(float(times[-1]) for times, _ in flights),
        centre_of_mass=_centre_of_mass(turning) if turning else np.zeros(3),
        inverse_inertia=np.linalg.inv(_inertia(turning)) if turning else np.eye(3),
        noise=max(_noise([np.diff(poses[:, :3], axis=0) for _, poses in flights]), LEAST_NOISE),
        angle_noise=max(_noise(turns) if turns else 0.0, LEAST_ANGLE_NOISE),
    )
    # One flight tells little of some coefficients, such as the lift in a fall. In later rounds the others help.
    for _ in range(ROUNDS):
        air = np.array([_followed(known, *flight).path[AIR:] for flight in flights])
        unseen = UNSEEN_SHARE * np.abs(air.mean(axis=0)[::3]).mean()
        known = replace(known, air=air.mean(axis=0), air_covariance=np.cov(air.T) + unseen**2 * smooth)
    return known


def _checked(recording: Recording) -> tuple[Array, Array]:
    times, poses, *_ = usable_samples(recording)
    if len(times) < MIN_SAMPLES or poses.shape[1] < 3:
        raise DemoError(f"{recording.source}: a flight needs x, y and z at {MIN_SAMPLES} times or more")
    acceleration = 2 * np.polyfit(times, poses[:, :3], 2)[0]
    if np.linalg.norm(acceleration - GRAVITY) > FREE_FALL * -GRAVITY[2]:
        raise DemoError(
            f"{recording.source}: accelerates by ({', '.join(f'{part:.1f}' for part in acceleration)}), which is no "
            "free flight in m and s, with z up"
        )
    return times, poses if np.abs(poses[:, 3:]).sum(axis=1).all() else poses[:, :3]


def _followed(ballistics: Ballistics, times: Array, poses: Array) -> Flight:
    flight = Flight(ballistics, times[0], poses[0])
    for time, pose in zip(times[1:], poses[1:], strict=True):
        flight.see(time, pose)
    return flight


def _turns(poses: Array) -> Array:
    """From each pose to the next, in the world."""
    rotations = Rotation.from_quat(poses[:, 3:])
    return (rotations[1:] * rotations[:-1].inv()).as_rotvec()


def _noise(steps: list[Array]) -> float:
    """A third difference has √20 times the noise, and the median of its size is 0.67 of that."""
    return float(np.median(np.abs(np.vstack([np.diff(each, 2, axis=0) for each in steps])))) / 0.6745 / np.sqrt(20)


def _centre_of_mass(flights: list[tuple[Array, Array]]) -> Array:
    """The point of the object whose path is nearest to a parabola."""
    rows = []
    for times, poses in flights:
        table = np.dstack([Rotation.from_quat(poses[:, 3:]).as_matrix(), poses[:, :3]]).reshape(len(times), 12)
        rows.append((table - np.vander(times, 3) @ np.polyfit(times, table, 2)).reshape(-1, 4))
    return np.linalg.lstsq(np.vstack(rows)[:, :3], -np.vstack(rows)[:, 3], rcond=0.01)[0]


def _inertia(flights: list[tuple[Array, Array]]) -> Array:
    """The one that best keeps each flight's angular momentum constant: a sphere's, plus parts that have no trace."""
    parts = np.zeros((6, 3, 3))
    parts[:3] = np.eye(3), np.diag([1, -1, 0]), np.diag([1, 1, -2])
    for index, (row, column) in enumerate([(0, 1), (0, 2), (1, 2)], 3):
        parts[index, row, column] = parts[index, column, row] = 1.0
    rows = []
    for times, poses in flights:
        even, step = np.linspace(0, times[-1], len(times), retstep=True)
        turned = interpolate(even, times, np.vstack([np.zeros(3), np.cumsum(_turns(poses), axis=0)]))
        window = int(np.clip(SPIN_WINDOW / step, 5, len(times) // 2))
        spins = interpolate(times, even, savgol_filter(turned, window | 1, 2, 1, step, axis=0))
        rotations, inner = Rotation.from_quat(poses[:, 3:]).as_matrix(), slice(window // 2, -(window // 2))
        momenta = np.einsum("tij,pjk,tlk,tl->tip", rotations, parts, rotations, spins)[inner]
        rows.append((momenta - momenta.mean(axis=0)).reshape(-1, 6))
    shares = np.linalg.lstsq(np.vstack(rows)[:, 1:], -np.vstack(rows)[:, 0], rcond=0.01)[0]
    values, axes = np.linalg.eigh(parts[0] + np.tensordot(shares, parts[1:], 1))
    return axes * np.maximum(values, 0.02) @ axes.T
