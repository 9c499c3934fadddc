"""asvm inspect"""

import json
import tempfile
import webbrowser
from argparse import Namespace
from pathlib import Path

from asvm_ros.cli.output import progress_bar, say, table
from asvm_ros.cli.reading import reading_of
from asvm_ros.demos.read import Entry, compare, read_entries
from asvm_ros.errors import DemoError
from asvm_ros.files import user_path
from asvm_ros.view.inspection import HEADINGS, facts, inspection
from asvm_ros.view.page import write_page


def run(options: Namespace) -> int:
    entries, faults = _of_a_skill(options) if options.skill else _of_reaches(options)
    rows = [facts(number, entry, user_path(options.demos)) for number, entry in enumerate(entries, 1)]
    path = user_path(options.output or Path(tempfile.mkdtemp(prefix="asvm-"), "takes.html"))
    write_page(path, inspection(options.demos, entries, rows, faults))
    if options.json:
        print(json.dumps({"takes": rows, "errors": faults, "page": str(path)}))
    else:
        print(table([list(HEADINGS.values()), *([row[key] for key in HEADINGS] for row in rows)]), f"\nPlots: {path}")
    for fault in faults:
        say(f"asvm: {fault}")
    if not (options.headless or options.json or options.output):
        webbrowser.open(path.as_uri())
    return int(bool(faults))


def _of_reaches(options: Namespace) -> tuple[list[Entry], list[str]]:
    """Unlike training, this goes on past a file that cannot be read, so that one run shows every fault."""
    with progress_bar() as progress:
        entries = list(read_entries(options.demos, reading_of(options), progress))
    faults = [str(entry.problem) for entry in entries if entry.fatal]
    try:
        compare(entries)
    except DemoError as error:
        faults = list(dict.fromkeys([*faults, str(error)]))
    return entries, faults


def _of_a_skill(options: Namespace) -> tuple[list[Entry], list[str]]:
    from asvm_ros.skills.teaching import skill_entries  # reaches need no Numba

    return skill_entries(options.skill, options.demos, reading_of(options))
