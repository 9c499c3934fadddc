"""Calling a tick at a fixed rate, with ROS callbacks in the time between. A ROS timer costs more than a whole tick."""

import ctypes
import os
import platform
import struct
import sys
from collections.abc import Callable
from time import perf_counter, sleep
from typing import Any

SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # system call numbers
TIME_SLICE = 400_000  # ns
MAX_BACKLOG = 20  # late ticks that are made up for; beyond that, time is given up
CALLBACK_TIME = 0.0003  # s; no callback starts later than this before a tick


def ask_for_prompt_wake_ups() -> None:
    """From Linux 6.12, a task that asks for short time slices preempts others as it wakes. That needs no privilege.

    Threads started later, the middleware's among them, inherit it. Other kernels ignore the request.
    """
    if sys.platform == "linux" and platform.machine() in SCHED_SETATTR and os.sched_getscheduler(0) == os.SCHED_OTHER:
        attributes = struct.pack("=IIQiIQQQ", 48, os.SCHED_OTHER, 0, os.nice(0), 0, TIME_SLICE, 0, 0)
        ctypes.CDLL(None).syscall(SCHED_SETATTR[platform.machine()], 0, attributes, 0)


def give_way() -> None:
    """The control loop comes first: take a low priority, and leave one core alone."""
    os.nice(10)
    if sys.platform == "linux" and len(cores := sorted(os.sched_getaffinity(0))) > 1:
        os.sched_setaffinity(0, cores[:-1])


def run_paced(
    tick: Callable[[], None], period: float, executor: Any, stopped: Callable[[], bool], listen_every: int = 1
) -> None:
    """Waiting in the executor costs more than sleeping, so a loop with no fast input listens after some ticks only."""
    deadline, ticks = perf_counter(), 0
    while not stopped():
        tick()
        deadline, ticks = max(deadline + period, perf_counter() - MAX_BACKLOG * period), ticks + 1
        while ticks % listen_every == 0:  # at least once, so that an overloaded loop still answers
            executor.spin_once(timeout_sec=max(deadline - perf_counter() - CALLBACK_TIME, 0.0))
            if deadline - perf_counter() <= CALLBACK_TIME:
                break
        sleep(max(deadline - perf_counter(), 0.0))
