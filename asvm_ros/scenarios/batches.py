"""Many episodes: spreading them over the cores, and counting those that succeed."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed

EPISODES_PER_PROCESS = 8  # fewer do not pay for starting one
Result = TypeVar("Result")


class Judged(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def succeeded(self) -> bool: ...


def in_parallel(run: Callable[[range], list[Result]], episodes: int) -> list[Result]:
    jobs = max(1, min(cpu_count(), episodes // EPISODES_PER_PROCESS))
    shares = [range(episodes * job // jobs, episodes * (job + 1) // jobs) for job in range(jobs)]
    return [result for results in Parallel(jobs)(delayed(run)(share) for share in shares) for result in results]


def success_rates(results: Sequence[Judged], baseline: Sequence[Judged]) -> dict[str, Any]:
    summary = {
        "episodes": len(results),
        "success_rate": _rate(results),
        "failed": [number for number, result in enumerate(results) if not result.succeeded],
    }
    if baseline:
        summary["baseline_success_rate"] = _rate(baseline)
        summary["by_disturbance"] = {
            kind: {"ours": _rate(results, kind), "baseline": _rate(baseline, kind)}
            for kind in sorted({result.kind for result in results})
        }
    return summary


def _rate(results: Sequence[Judged], kind: str | None = None) -> float:
    return round(float(np.mean([result.succeeded for result in results if kind in (None, result.kind)])), 4)
