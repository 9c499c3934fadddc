"""The A-SVM authors' text format: classes, dimension, then per class its takes, per take its length and rows."""

from itertools import islice
from pathlib import Path

import numpy as np

from asvm_ros.demos.take import Recording
from asvm_ros.errors import DemoError

TEXT_SUFFIX = ".txt"
INTERVAL = 0.05  # s between rows; the format holds no times


def read_text_format(path: Path) -> list[Recording]:
    try:
        words = iter(path.read_text(encoding="utf-8-sig").split())
        classes, dimension = int(next(words)), int(next(words))
        if dimension not in (2, 3) or classes < 1:
            raise ValueError(f"it has {classes} classes in {dimension} dimensions")
        recordings = []
        for label in range(1, classes + 1):
            for number in range(1, int(next(words)) + 1):
                length = int(next(words))
                rows = np.array(list(islice(words, length * dimension)), float).reshape(length, dimension)
                source = f"{path} (class {label}, take {number})"
                recordings.append(Recording(INTERVAL * np.arange(length), rows, source, f"class{label}"))
        if next(words, None):
            raise ValueError("numbers follow the last take")
    except (OSError, ValueError, StopIteration) as error:
        cause = str(error) or "it ends early"
        raise DemoError(
            f"{path}: not in the A-SVM text format ({cause}); a CSV file's name must end in .csv"
        ) from error
    return recordings
