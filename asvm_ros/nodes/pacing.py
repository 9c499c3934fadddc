"""Calling a tick at a fixed rate, with ROS callbacks in the time between. A ROS timer costs more than a whole tick."""

from collections.abc import Callable
from time import perf_counter, sleep
from typing import Any

MAX_BACKLOG = 20  # late ticks that are made up for; beyond that, time is given up
CALLBACK_TIME = 0.0003  # s; no callback starts later than this before a tick


def run_paced(tick: Callable[[], None], period: float, executor: Any, stopped: Callable[[], bool]) -> None:
    deadline = perf_counter()
    while not stopped():
        tick()
        deadline = max(deadline + period, perf_counter() - MAX_BACKLOG * period)
        while True:  # at least once, so that an overloaded loop still answers
            executor.spin_once(timeout_sec=max(deadline - perf_counter() - CALLBACK_TIME, 0.0))
            if deadline - perf_counter() <= CALLBACK_TIME:
                break
        sleep(max(deadline - perf_counter(), 0.0))
