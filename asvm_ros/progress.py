"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # the step that starts now, and the share of the work that is done


def silent(step: str, done: float) -> None:
    pass
