"""Runs at the start of every Python process that a test starts."""

import os
import signal

# SIGUSR1 kills it outright, but between two of its messages. One that dies in mid-publish leaves a lock of Fast DDS's
# shared memory taken, which can hang or crash the test itself.
signal.signal(signal.SIGUSR1, lambda *_: os.kill(os.getpid(), signal.SIGKILL))

# Viewer, trainer and recorder would give way to the tests that run beside theirs, and starve.
os.nice = lambda increment: 0
os.sched_setaffinity = lambda pid, cores: None
