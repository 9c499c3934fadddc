"""Every error that bad input can cause. A message is one line: the file, then the cause."""


class AsvmError(Exception):
    """The base of all errors of this package."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.splitlines()))


class DemoError(AsvmError):
    """Takes cannot be read, or do not fit together."""


class BadTake(DemoError):
    """A take was read, and teaches nothing. Among good ones it is left out."""


class TrainingError(AsvmError):
    """No sound model can be learned from these takes with these options."""


class ModelError(AsvmError):
    """A model cannot be read, written or used as asked."""


class RobotError(AsvmError):
    """The robot's description is wrong, or its ROS graph failed."""


class LeftOutWarning(UserWarning):
    """A bad take is not used."""


class UncertifiedWarning(UserWarning):
    """A model that may have a trap is saved or loaded."""
