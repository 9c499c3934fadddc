"""What the benchmarks share."""

import json
import os
import timeit
from collections.abc import Callable

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def seconds(function: Callable[[], object], number: int = 1, repeat: int = 5) -> float:
    """The best of several runs, after one that warms up."""
    function()
    return min(timeit.repeat(function, number=number, repeat=repeat)) / number


def show(name: str, **figures: float) -> None:
    print(json.dumps({"benchmark": name, **{key: float(f"{value:.4g}") for key, value in figures.items()}}), flush=True)
