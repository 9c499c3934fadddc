"""The manual says what the code does. The skills' tests run the Python examples of their own pages."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from test_command_line import ROOT, asvm

from asvm_ros.cli.main import parser

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, *pages):
    texts = (page.read_text(encoding="utf-8") for page in pages)
    return [block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


def commands(*pages):
    lines = (shlex.split(line, comments=True) for block in blocks("sh", *pages) for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] in (["asvm"], ["./asvm"]) and words[1] != "test"]


@pytest.fixture
def beside_demos(pitcher_demos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("demos").symlink_to(pitcher_demos)


def test_every_command_shown_is_understood():
    assert len([parser().parse_args(words) for words in commands(*PAGES)]) > 20


def test_the_readme_leads_from_takes_to_a_report(beside_demos, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    for words in commands(PAGES[0]):
        if words[0] in ("inspect", "train", "report"):
            assert asvm(*words).returncode == 0
    assert "<td>certified</td>" in Path("pitcher.html").read_text(encoding="utf-8")


def test_the_python_examples_run(beside_demos):
    names = {}
    for example in blocks("python", PAGES[0], ROOT / "docs/python.md", ROOT / "docs/constrained.md"):
        exec(example, names)
    assert np.abs(names["command"].twist).max() > 0
    assert names["joint_velocities"].shape == (10,)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], page


def test_every_parameter_of_a_node_is_listed():
    code = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("asvm_ros/nodes/*.py"))
    declared = set(re.findall(r'\b(?:fixed|choice|declare)\((?:self|node), "(\w+)"', code))
    assert len(declared) > 15
    assert declared <= set(re.findall(r"`(\w+)`", (ROOT / "docs/ros.md").read_text(encoding="utf-8")))
