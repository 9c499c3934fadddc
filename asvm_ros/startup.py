"""What makes our own processes start and end quickly. A program that imports us as a library is left as it is."""

import atexit
import gc
import os

ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # our matrices are small; idle threads would only spin beside the control loop
    "MUJOCO_GL": "disable",  # MuJoCo draws nothing here
}
USUAL_THRESHOLDS = gc.get_threshold()


def hurry() -> None:
    """Call it before the large imports, a quarter of whose time goes to collecting garbage that is not there."""
    os.environ.update(ENVIRONMENT | dict(os.environ))
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def settle() -> None:
    """Before a timed loop: small collections again, and none that walks all that the imports made."""
    gc.freeze()
    gc.set_threshold(*USUAL_THRESHOLDS)
