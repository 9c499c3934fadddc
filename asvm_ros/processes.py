"""Start a graph's programs without ROS 2 launch, and end them."""

import ctypes
import fcntl
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from asvm_ros.errors import RobotError
from asvm_ros.files import user_path
from asvm_ros.graph import PARAMETERS, Program

GRACE = 5.0  # s for a program to end by itself
PRIVATE_DOMAINS = range(60, 101)
SET_PARENT_DEATH_SIGNAL = 1


class Graph:
    """A context manager. The programs' output goes to stderr, which leaves stdout to the command."""

    def __init__(self, programs: list[Program], params_file: str | None = None) -> None:
        self._programs, self._params_file = programs, user_path(params_file or PARAMETERS)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        if not self._params_file.is_file():
            raise RobotError(f"{params_file}: no such file")
        if not find_spec("rclpy"):  # or each program would say so
            raise ModuleNotFoundError("No module named 'rclpy'")

    def __enter__(self) -> "Graph":
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.callback(self._stop)
            for name, parameters in self._programs:
                # Through a file, as JSON, which is YAML too, so that a path stays text whatever it holds.
                own = folder / f"{name}.yaml"
                own.write_text(
                    json.dumps({"/**": {"ros__parameters": parameters}}, ensure_ascii=False), encoding="utf-8"
                )
                command = [sys.executable, "-P", "-m", "asvm_ros", "node", name, "--ros-args"]
                command += ["--params-file", str(self._params_file), "--params-file", str(own)]
                self.processes[name] = subprocess.Popen(command, stdout=2, preexec_fn=_ending_with_parent())
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def check(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise RobotError(f"the program {name} ended with status {process.returncode}")

    def _stop(self) -> None:
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(GRACE)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _ending_with_parent() -> Callable[[], object] | None:
    """Looked up here, since next to nothing is safe between a fork and its exec."""
    return (
        partial(ctypes.CDLL(None).prctl, SET_PARENT_DEATH_SIGNAL, int(signal.SIGTERM))
        if sys.platform == "linux"
        else None
    )


@contextmanager
def own_domain(private: bool = False) -> Iterator[None]:
    """Two graphs in one ROS domain would command each other's robot. A private one takes any free domain."""
    chosen = os.environ.get("ROS_DOMAIN_ID")
    for domain in (
        [chosen or "0"] if chosen or not private else map(str, random.sample(PRIVATE_DOMAINS, len(PRIVATE_DOMAINS)))
    ):
        with open(Path(tempfile.gettempdir()) / f"asvm_ros-{os.getuid()}-domain-{domain}.lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            os.environ["ROS_DOMAIN_ID"] = domain
            yield
            return
    raise RobotError(f"asvm is already running in ROS domain {domain}; stop it, or set another ROS_DOMAIN_ID")
