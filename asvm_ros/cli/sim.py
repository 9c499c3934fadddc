"""asvm sim"""

import json
import sys
import webbrowser
from argparse import Namespace
from contextlib import redirect_stdout

from asvm_ros.cli.output import say, table
from asvm_ros.motion.model import Model
from asvm_ros.motion.reacher import load_reacher
from asvm_ros.sim.episode import Outcome
from asvm_ros.sim.example import example_model
from asvm_ros.sim.scenarios import run_episodes, run_in_parallel, summarise
from asvm_ros.sim.simulation import Simulation


def run(options: Namespace) -> int:
    model = load_reacher(options.model or example_model()).model
    if options.headless:
        outcomes = run_in_parallel(options.scenario, model, options.seed, options.episodes)
    else:
        outcomes = _watched(model, options)
    summary = {"scenario": options.scenario, "seed": options.seed, **summarise(outcomes)}
    print(json.dumps(summary) if options.json else table(list(summary.items())))
    return 0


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
