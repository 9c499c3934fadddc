"""asvm sim"""

import json
import sys
import webbrowser
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any

from asvm_ros.cli.output import say, table
from asvm_ros.errors import ModelError
from asvm_ros.motion.model import Model
from asvm_ros.motion.reacher import load_for_robot
from asvm_ros.sim.episode import Outcome
from asvm_ros.sim.example import example_model
from asvm_ros.sim.scenarios import SCENARIOS, run_episodes, run_in_parallel, summarise
from asvm_ros.sim.simulation import Simulation


def run(options: Namespace) -> int:
    model = load_for_robot(options.model or example_model())
    disturbs_object = SCENARIOS[options.scenario].disturbs_object
    if disturbs_object and not model.in_object_frame:
        raise ModelError(f"{options.model}: its takes hold no object, and the scenario {options.scenario} moves one")
    if options.scenario == "grasp" and any(part.closing is None for part in model.parts):
        raise ModelError(f"{options.model}: the fingers do not close in the takes of every grasp")
    arguments = options.scenario, model, options.seed, options.episodes
    outcomes = run_in_parallel(*arguments) if options.headless else _watched(model, options)
    baseline = run_in_parallel(*arguments, baseline=True) if disturbs_object else []
    summary = {"scenario": options.scenario, "seed": options.seed, **summarise(outcomes, baseline)}
    print(json.dumps(summary) if options.json else _text(summary))
    return 0


def _text(summary: dict[str, Any]) -> str:
    rows = [(name, value) for name, value in summary.items() if name != "by_disturbance"]
    rows += [
        (f"  {kind}", "{ours:.3f}, baseline {baseline:.3f}".format(**rates))
        for kind, rates in summary.get("by_disturbance", {}).items()
    ]
    return table(rows)


def _watched(model: Model, options: Namespace) -> list[Outcome]:
    from asvm_ros.view.playback import Playback  # viser is slow to import

    simulation = Simulation(model)
    with redirect_stdout(sys.stderr):
        simulation.after_tick = playback = Playback(simulation, options.port)
        say(f"Playing in real time at {playback.browser.url}; --headless is much faster.")
        webbrowser.open(playback.browser.url)
        outcomes = run_episodes(options.scenario, simulation, options.seed, range(options.episodes))
        playback.browser.close()
    return outcomes
