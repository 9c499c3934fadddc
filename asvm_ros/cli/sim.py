"""asvm sim"""

import json
import sys
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any

from asvm_ros.cli.output import say, table
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.sim.loop import Watch


def run(options: Namespace) -> int:
    scenario = scenario_named(options.scenario, options.model)
    with nullcontext() if options.headless else _playback(options.port) as watch:
        summary = {"scenario": options.scenario, "seed": options.seed}
        summary |= scenario.figures(options.seed, options.episodes, watch)
    print(json.dumps(summary) if options.json else _text(summary))
    return 0


def _text(summary: dict[str, Any]) -> str:
    rows = [(name, value) for name, value in summary.items() if name != "by_disturbance"]
    rows += [
        (f"  {kind}", "{ours:.3f}, baseline {baseline:.3f}".format(**rates))
        for kind, rates in summary.get("by_disturbance", {}).items()
    ]
    return table(rows)


@contextmanager
def _playback(port: int) -> Iterator[Watch]:
    from asvm_ros.view.playback import Playback  # viser is slow to import

    with redirect_stdout(sys.stderr):
        playback = Playback(port)
        say(f"Playing at {playback.browser.url}, where a slider gives slow motion; --headless is much faster.")
        webbrowser.open(playback.browser.url)
        yield playback.watch
        playback.browser.close()
