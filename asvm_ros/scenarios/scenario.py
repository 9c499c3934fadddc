"""What every scenario offers to `asvm sim`. An episode depends only on the seed and its own number."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from asvm_ros.scenarios import SCENARIOS
from asvm_ros.scenarios.batches import in_parallel
from asvm_ros.sim.loop import Watch


class Scenario(NamedTuple):
    episodes: Callable[[int, str, Watch | None, range], list[Any]]  # for a seed, and a baseline's name or ""
    summarise: Callable[..., dict[str, Any]]  # our results, then each baseline's
    baselines: tuple[str, ...] = ("baseline",)

    def run(self, seed: int, episodes: int, baseline: str = "") -> list[Any]:
        return in_parallel(partial(self.episodes, seed, baseline, None), episodes)

    def ours(self, seed: int, episodes: int, watch: Watch | None) -> list[Any]:
        return self.episodes(seed, "", watch, range(episodes)) if watch else self.run(seed, episodes)

    def figures(self, seed: int, episodes: int, watch: Watch | None = None) -> dict[str, Any]:
        ours = self.ours(seed, episodes, watch)
        return self.summarise(ours, *(self.run(seed, episodes, name) for name in self.baselines))


def scenario_named(name: str, model: str | None = None) -> Scenario:
    """With this model file, or else one that is learned from synthetic takes."""
    scenario: Scenario = import_module(f"asvm_ros.scenarios.{SCENARIOS[name]}").scenario(name, model)
    return scenario
