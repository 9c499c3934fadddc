"""Flight prediction on recorded throws, each left out in turn: the position at 0.8 s from the first 0.3 s.

Usage: flight.py THROWS
"""

import sys
import timeit

import numpy as np
from common import show

from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import read_recordings
from asvm_ros.demos.take import Recording
from asvm_ros.skills.ballistics import fit_ballistics
from asvm_ros.skills.flight import Flight
from asvm_ros.skills.flight_law import GRAVITY

SEEN, AHEAD = 0.3, 0.8  # s


def misses(throws: list[Recording], noise: float) -> dict[str, float]:
    rng = np.random.default_rng(0)
    noisy = [throw._replace(poses=rng.normal(throw.poses, noise)) for throw in throws]
    ours, by_gravity = [], []
    for index, (times, poses, *_) in enumerate(noisy):
        flight, seen = Flight(fit_ballistics(noisy[:index] + noisy[index + 1 :]), times[0], poses[0]), times <= SEEN
        for time, pose in zip(times[seen][1:], poses[seen][1:], strict=True):
            flight.see(time, pose)
        truth = throws[index].poses[np.abs(times - AHEAD).argmin(), :3]
        ours.append(np.linalg.norm(flight.forecast(np.array([AHEAD]))[0, :3] - truth))
        line = np.polyfit(times[seen], poses[seen, :3] - np.outer(times[seen] ** 2 / 2, GRAVITY), 1)
        by_gravity.append(np.linalg.norm([AHEAD, 1] @ line + np.multiply(AHEAD**2 / 2, GRAVITY) - truth))
    update = min(timeit.repeat(lambda: flight.see(flight.time + 1e-6, pose), number=200, repeat=3)) / 200
    figures = {"median_cm": np.median(ours), "worst_cm": max(ours), "gravity_median_cm": np.median(by_gravity)}
    return {name: 100 * value for name, value in figures.items()} | {"update_us": 1e6 * update}


if __name__ == "__main__":
    recorded = list(read_recordings(sys.argv[1], Reading()))
    show("as recorded", **misses(recorded, 0.0))
    show("with 1 mm of noise", **misses(recorded, 0.001))
