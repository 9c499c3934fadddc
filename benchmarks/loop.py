"""The 1 kHz loop on real ROS 2: CPU per tick, jitter, missed ticks, memory, and latency across processes.

Usage: loop.py [SECONDS [alone|company|split]]; by default 60 s of each.
The pitcher keeps moving, so the robot never rests.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
import rclpy
from common import show
from rclpy.experimental import EventsExecutor
from rclpy.parameter import Parameter

from asvm_ros import graph
from asvm_ros.motion.poses import advanced
from asvm_ros.nodes.loop import simulated_robot
from asvm_ros.nodes.pacing import ask_for_prompt_wake_ups, run_paced
from asvm_ros.nodes.simulator import Simulator
from asvm_ros.nodes.wiring import Callback, Wiring
from asvm_ros.processes import Graph, own_domain
from asvm_ros.sim import things
from asvm_ros.startup import settle
from asvm_ros.teachers.example import example_model
from asvm_ros.teachers.reach import write_takes

WARM_UP = 2000  # ticks


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def start_ros() -> None:
    ask_for_prompt_wake_ups()
    rclpy.init(args=[])


def run(nodes: list[Any], ticks: int, ready: Callable[[], bool]) -> dict[str, float]:
    """Pace the simulator as its program does. A tick is missed if it starts a whole period late."""
    simulator, executor = nodes[0], EventsExecutor()
    for node in nodes:
        executor.add_node(node)
    starts, count, marks = np.full(ticks, np.nan), -WARM_UP, []
    sway = np.array([0.05, 0.25, 0.0, 0.0, 0.0, 0.6])

    def tick() -> None:
        nonlocal count
        if count == 0:
            marks.extend([process_time(), resident_mb()])
        if count >= 0:
            starts[count] = perf_counter()
        if count % 20 == 0:
            simulator.world.carry_object_to(advanced(things.START, sway, np.sin(count / 1000)))
        simulator.tick()
        count += count >= 0 or ready()

    settle()
    run_paced(tick, simulator.period, executor, lambda: count == ticks, simulator.listen_every)
    cpu, growth, intervals = process_time() - marks[0], resident_mb() - marks[1], np.diff(starts)
    executor.shutdown()
    for node in nodes:
        node.destroy_node()
    jitter = 1e6 * np.abs(intervals - simulator.period)
    return {
        "rate_hz": 1 / intervals.mean(),
        "cpu_us_per_tick": 1e6 * cpu / ticks,
        "jitter_p50_us": np.median(jitter),
        "jitter_p99_us": np.percentile(jitter, 99),
        "missed_percent": 100 * np.maximum(np.floor(intervals / simulator.period) - 1, 0).sum() / ticks,
        "memory_growth_mb": growth,
    }


def one_process(name: str, model: str, ticks: int, ready: Callable[[], bool] = lambda: True) -> None:
    start_ros()
    overrides = [Parameter("model", value=model), Parameter("activate", value=True)]
    show(name, **run(simulated_robot(namespace=graph.NAMESPACE, parameter_overrides=overrides), ticks, ready))


def with_company(model: str, ticks: int) -> None:
    """The viewer serves its page, and `asvm train` runs again and again, as the trainer does: at low priority."""
    with tempfile.TemporaryDirectory() as folder, Graph([graph.Program("viewer", {"browser": True})]):
        write_takes(Path(folder, "demos"))
        script = "import asvm_ros, sys; from asvm_ros.nodes.pacing import give_way; give_way()\n"
        script += "while True: asvm_ros.train(asvm_ros.read_demos(sys.argv[1]))"
        trainer = subprocess.Popen([sys.executable, "-c", script, f"{folder}/demos"])
        try:
            start = perf_counter()
            one_process("one process, with the viewer and training", model, ticks, lambda: perf_counter() > start + 6)
        finally:
            trainer.kill()
            trainer.wait()


def two_processes(model: str, ticks: int) -> None:
    """From just before joint_states is published to the arrival of the arm's command, in the simulator's process."""
    sent, latencies = 0.0, []

    class TimedWiring(Wiring):
        def publisher(self, node: Any, kind: type, topic: str) -> Callback:
            publish = super().publisher(node, kind, topic)

            def timed(message: Any) -> None:
                nonlocal sent
                sent = sent or perf_counter()  # the clock runs from the oldest state that has had no answer
                publish(message)

            return timed if topic == "joint_states" else publish

        def subscribe(self, node: Any, kind: type, topic: str, callback: Callback) -> None:
            def timed(message: Any) -> None:
                nonlocal sent
                if sent:
                    latencies.append(perf_counter() - sent)
                sent = 0.0
                callback(message)

            super().subscribe(node, kind, topic, timed if topic.startswith("arm_") else callback)

    start_ros()
    simulator = Simulator(TimedWiring(), namespace=graph.NAMESPACE)
    with Graph([graph.Program("control", {"model": model, "activate": True})]):
        figures = run([simulator], ticks, lambda: bool(latencies))
    times = 1e6 * np.array(latencies[WARM_UP:])
    show("two processes", latency_p50_us=np.median(times), latency_p99_us=np.percentile(times, 99), **figures)


CASES = {
    "alone": lambda model, ticks: one_process("one process", model, ticks),
    "company": with_company,
    "split": two_processes,
}

if __name__ == "__main__":
    duration, *chosen = sys.argv[1:] or ["60"]
    if not chosen:  # a fresh process for each, as the graph would have
        for case in CASES:
            subprocess.run([sys.executable, __file__, duration, case], check=True)
        sys.exit()
    with own_domain(private=True):
        CASES[chosen[0]](example_model(), round(1000 * float(duration)))
