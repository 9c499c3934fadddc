"""The skills' speed: the mixture regression against gmr, each driver's step, and teaching at ten times the takes.

Usage: skills.py
"""

import shutil
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from common import seconds, show
from gmr import GMM

import asvm_ros
from asvm_ros.learning.mixture import fit_mixture
from asvm_ros.motion.mixture import Regression, components
from asvm_ros.robot.reacher import Command
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.sim.loop import Loop
from asvm_ros.skills import SKILLS
from asvm_ros.skills.driver import Percept
from asvm_ros.teachers.example import TAKES, example


def mixture() -> None:
    """Of the size that hold has. Both sides give the mean and the variance."""
    rng = np.random.default_rng(0)
    samples = np.sin(rng.uniform(0, 6, (3000, 1)) * rng.uniform(0.3, 1, 15)) + rng.normal(0, 0.05, (3000, 15))
    table, x = fit_mixture(samples, 5, 1e-3), samples[0, :9]
    ours, theirs = Regression(table, 9), GMM(5, *components(table))
    assert np.allclose(ours(x).mean, theirs.condition(np.arange(9), x).to_mvn().mean)
    times = seconds(lambda: ours(x), 1000), seconds(lambda: theirs.condition(np.arange(9), x).to_mvn(), 20)
    show("mixture regression", ours_us=1e6 * times[0], gmr_us=1e6 * times[1], ratio=times[1] / times[0])


def steps(name: str) -> None:
    """Over the scenario's first episodes, in the ticks in which the driver is at work."""
    times: list[float] = []

    def watch(loop: Loop) -> None:
        if "step" in vars(driver := loop.driver):
            return

        def timed(percept: Percept) -> Command:
            start, command = perf_counter(), type(driver).step(driver, percept)
            if not command.status.startswith("stopped"):
                times.append(perf_counter() - start)
            return command

        driver.step = timed

    scenario_named(name).ours(0, 6 if name == "catch" else 2, watch)
    show(f"a step of {name}", p50_us=1e6 * np.median(times), p99_us=1e6 * np.percentile(times, 99))


def teaching(name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        usual = example(name) / TAKES
        for copy in range(10):
            shutil.copytree(usual, Path(folder, "many", str(copy)))
        many = seconds(lambda: asvm_ros.teach(name, Path(folder, "many")), repeat=1)
        show(f"teaching {name}", usual_s=seconds(lambda: asvm_ros.teach(name, usual), repeat=3), tenfold_s=many)


if __name__ == "__main__":
    mixture()
    for name in ("catch", *SKILLS, "correct"):
        steps(name)
    for name in SKILLS:
        teaching(name)
