"""asvm sim"""

import json
import sys
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

from asvm_ros.cli.output import say, table
from asvm_ros.errors import ModelError
from asvm_ros.motion.reacher import load_for_robot
from asvm_ros.sim import scenarios
from asvm_ros.sim.batches import in_parallel
from asvm_ros.sim.example import example_model
from asvm_ros.sim.simulation import Simulation


def run(options: Namespace) -> int:
    figures = _catch(options) if options.scenario == "catch" else _reach(options)
    summary = {"scenario": options.scenario, "seed": options.seed, **figures}
    print(json.dumps(summary) if options.json else _text(summary))
    return 0


def _reach(options: Namespace) -> dict[str, Any]:
    model = load_for_robot(options.model or example_model())
    disturbs_object = scenarios.SCENARIOS[options.scenario].disturbs_object
    if disturbs_object and not model.in_object_frame:
        raise ModelError(f"{options.model}: its takes hold no object, and the scenario {options.scenario} moves one")
    if options.scenario == "grasp" and any(part.closing is None for part in model.parts):
        raise ModelError(f"{options.model}: the fingers do not close in the takes of every grasp")
    arguments = options.scenario, model, options.seed, options.episodes
    if options.headless:
        outcomes = scenarios.run_in_parallel(*arguments)
    else:
        with _playback(options.port) as playback:
            simulation = Simulation(model)
            simulation.after_tick = partial(playback.after_tick, simulation)
            outcomes = scenarios.run_episodes(options.scenario, simulation, options.seed, range(options.episodes))
    return scenarios.summarise(
        outcomes, scenarios.run_in_parallel(*arguments, baseline=True) if disturbs_object else []
    )


def _catch(options: Namespace) -> dict[str, Any]:
    from asvm_ros.sim import catching

    run_catches = partial(catching.run_catches, catching.example_kits(options.model), options.seed)
    if options.headless:
        catches = in_parallel(partial(run_catches, False), options.episodes)
    else:
        with _playback(options.port) as playback:
            catches = run_catches(False, range(options.episodes), playback.after_tick)
    return catching.summarise(catches, in_parallel(partial(run_catches, True), options.episodes))


def _text(summary: dict[str, Any]) -> str:
    rows = [(name, value) for name, value in summary.items() if name != "by_disturbance"]
    rows += [
        (f"  {kind}", "{ours:.3f}, baseline {baseline:.3f}".format(**rates))
        for kind, rates in summary.get("by_disturbance", {}).items()
    ]
    return table(rows)


@contextmanager
def _playback(port: int) -> Iterator[Any]:
    from asvm_ros.view.playback import Playback  # viser is slow to import

    with redirect_stdout(sys.stderr):
        playback = Playback(port)
        say(f"Playing at {playback.browser.url}, where a slider gives slow motion; --headless is much faster.")
        webbrowser.open(playback.browser.url)
        yield playback
        playback.browser.close()
