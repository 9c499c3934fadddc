import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest

# Before anything imports rclpy or starts a node.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_DOMAIN_ID", None)
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).with_name("site")), os.getenv("PYTHONPATH")])
)

import asvm_ros
from asvm_ros import processes, startup
from asvm_ros.teachers.example import MODEL, TAKES, example

startup.hurry()
SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests of processes spend much of their time waiting."""
    return os.cpu_count() + 1


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, worker_id):
    """New for each run, and shared by its workers."""
    own = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str((own if worker_id == "master" else own.parent) / "cache"))
        yield


@pytest.fixture(autouse=True)
def private_domain(monkeypatch):
    """Another one each time, so that no test hears the remains of the last. The test's own graph then claims it."""
    worker, workers = os.environ.get("PYTEST_XDIST_WORKER", "gw0"), os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)
    monkeypatch.setattr(processes, "PRIVATE_DOMAINS", processes.PRIVATE_DOMAINS[int(worker[2:]) :: int(workers)])
    with processes.own_domain(private=True):
        pass
    yield
    del os.environ["ROS_DOMAIN_ID"]


@pytest.fixture
def kill():
    """Ends a process with SIGKILL, at a moment that test/site chooses."""

    def killed(process):
        process.send_signal(signal.SIGUSR1)
        assert process.wait(30) == -signal.SIGKILL

    return killed


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip(f"the public recordings are not at {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def taught():
    """For the name of a skill or a thing: its synthetic takes, and the file of what they teach. Read-only."""
    return lambda name: SimpleNamespace(demos=example(name) / TAKES, file=str(example(name) / MODEL))


@pytest.fixture(scope="session")
def pitcher_demos(taught):
    return taught("pitcher").demos


@pytest.fixture(scope="session")
def pitcher_file(taught):
    return taught("pitcher").file


@pytest.fixture(scope="session")
def pitcher_model(pitcher_demos):
    return asvm_ros.train(asvm_ros.read_demos(pitcher_demos))


@pytest.fixture(scope="session")
def lwr_model(shared_data):
    return asvm_ros.train(asvm_ros.read_demos(shared_data / "lwr" / "train"))
