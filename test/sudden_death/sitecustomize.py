"""On the path of a test's processes, SIGUSR1 kills them outright, but between two of their messages.

One that dies in mid-publish leaves a lock of Fast DDS's shared memory taken, which can hang or crash the test itself.
"""

import os
import signal

signal.signal(signal.SIGUSR1, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
