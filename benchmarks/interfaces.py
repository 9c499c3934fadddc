"""What a user waits for, through the command line, Python and ROS, at the usual size and at ten times it.

Usage: interfaces.py [start|takes|scenarios ...]; by default all. Commands are timed whole, with compiled code cached.
"""

import os
import subprocess
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from common import seconds, show

import asvm_ros
from asvm_ros import graph
from asvm_ros.nodes.operator import operate
from asvm_ros.processes import Graph, own_domain
from asvm_ros.scenarios import SCENARIOS
from asvm_ros.sim.simulation import Simulation
from asvm_ros.teachers.reach import write_takes
from asvm_ros.view.playback import Playback

ASVM = [sys.executable, str(Path(__file__).parents[1] / "asvm")]
SEED, TAKES_PER_GRASP, EPISODES = 2033, (8, 80), (2, 20)


def asvm(*words: object) -> None:
    subprocess.run([*ASVM, *map(str, words)], check=True, capture_output=True)


def until_moving(*words: str) -> float:
    """From the command to the hand's first millimetre, as a listener on ee_pose sees it. The median of five."""
    times = []
    for _ in range(5):
        with operate() as operator:
            began = perf_counter()
            with subprocess.Popen([*ASVM, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
                first = operator.pose("ee_pose")
                while np.abs(operator.pose("ee_pose") - first)[:3].max() < 0.001:
                    operator.pause(0.01)
                times.append(perf_counter() - began)
                command.terminate()
    return float(np.median(times))


def start() -> None:
    os.environ["BROWSER"] = "true"  # the page is served, and nothing opens it
    with own_domain(private=True):
        pass  # the commands take the domain that this has found free
    show(
        "start",
        help_s=seconds(partial(asvm, "--help")),
        demo_s=until_moving("demo"),
        up_s=until_moving("up"),
        up_putt_s=until_moving("up", "--skill", "putt"),
    )


def viewer(model: asvm_ros.Model) -> dict[str, float]:
    """The server's side: the first frame of a model, and each later one."""
    with redirect_stdout(sys.stderr):
        browser, frames = (playback := Playback(8080)).browser, []
        draw = browser.show
        browser.show = lambda *picture: frames.append(timed(partial(draw, *picture)))
        Simulation(model, playback.watch).run(2.0)
        browser.close()
    return {"viewer_first_ms": 1e3 * frames[0], "viewer_frame_ms": 1e3 * np.median(frames)}


def timed(function: partial) -> float:
    began = perf_counter()
    function()
    return perf_counter() - began


def takes() -> None:
    best = partial(seconds, repeat=2)
    for count in TAKES_PER_GRASP:
        with TemporaryDirectory() as folder, own_domain(private=True):
            demos, file, page = (f"{folder}/{name}" for name in ("demos", "model.npz", "page.html"))
            write_takes(Path(demos), count, SEED)
            read = asvm_ros.read_demos(demos)
            figures = {
                "read_demos_s": best(partial(asvm_ros.read_demos, demos)),
                "train_s": best(partial(asvm_ros.train, read)),
                "asvm_train_s": best(partial(asvm, "train", demos, "-o", file)),
                "asvm_inspect_s": best(partial(asvm, "inspect", demos, "-o", page)),
                "asvm_report_s": best(partial(asvm, "report", file, "-o", page)),
                "load_s": best(partial(asvm_ros.load, file)),
            }
            with Graph([*graph.training("", ""), graph.Program("controller", {})]), operate() as operator:
                operator.wait_for("the controller", lambda: operator.texts["status"])
                operator.configure("trainer", demos=demos, model=file)
                figures["ros_train_s"] = best(partial(operator.trigger, "trainer/train"))
                figures["ros_new_model_s"] = best(partial(operator.configure, "controller", model=file))
            show(f"{len(read)} bags", **figures, **viewer(asvm_ros.load(file)))


def scenarios() -> None:
    for name in SCENARIOS:
        run = partial(asvm, "sim", name, "--headless", "--seed", SEED, "--episodes")
        run(1)
        show(f"asvm sim {name}", **{f"episodes_{count}_s": timed(partial(run, count)) for count in EPISODES})


if __name__ == "__main__":
    for part in (start, takes, scenarios):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
