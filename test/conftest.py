import os
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

# Before anything imports rclpy or starts a node.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_DOMAIN_ID", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import asvm_ros
from asvm_ros import processes
from asvm_ros.sim.scenario import module_of
from asvm_ros.sim.teacher import write_takes

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def private_cache():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", folder)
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


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip(f"the public recordings are not at {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def pitcher_demos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pitcher") / "demos"
    write_takes(folder)
    return folder


@pytest.fixture(scope="session")
def pitcher_model(pitcher_demos):
    return asvm_ros.train(asvm_ros.read_demos(pitcher_demos))


@pytest.fixture(scope="session")
def pitcher_file(pitcher_model, pitcher_demos):
    pitcher_model.save(path := pitcher_demos.parent / "pitcher.npz")
    return str(path)


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """For a skill's name: its synthetic takes, and the file of what they teach."""

    @cache
    def takes_and_file(name):
        module_of(name).write_takes(demos := tmp_path_factory.mktemp(name) / "demos")
        asvm_ros.teach(name, demos).save(file := demos.parent / f"{name}.npz")
        return SimpleNamespace(demos=demos, file=str(file))

    return takes_and_file


@pytest.fixture(scope="session")
def lwr_model(shared_data):
    return asvm_ros.train(asvm_ros.read_demos(shared_data / "lwr" / "train"))
