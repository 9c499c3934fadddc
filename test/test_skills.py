"""What the skills have in common: takes, the file, the command line and the docs."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from synthetic import motion, write_csv
from test_command_line import ROOT
from test_model_file import rewritten

from asvm_ros import DemoError, LeftOutWarning, ModelError, TrainingError, load, teach
from asvm_ros.cli import inspect, report, train
from asvm_ros.cli.main import parser
from asvm_ros.demos.options import Reading
from asvm_ros.demos.read import read_recordings
from asvm_ros.scenarios.scenario import scenario_named
from asvm_ros.skills import SKILLS

pytestmark = pytest.mark.parametrize("name", SKILLS)
COLUMNS = {"object_pose": ["object_x", "object_y", "object_z"], "stage": ["stage"]}


def assert_alike(first, second, tolerance=0.0):
    assert type(first) is type(second)
    for key, value in vars(first).items():
        np.testing.assert_allclose(getattr(second, key), value, tolerance, tolerance, err_msg=key)


def as_csv(demos, folder):
    folder.mkdir()
    for number, recording in enumerate(read_recordings(demos, Reading(), whole=True)):
        names, columns = ["t", "x", "y", "z", "qx", "qy", "qz", "qw"], [recording.times, recording.poses]
        if recording.fingers is not None:
            names, columns = [*names, "fingers"], [*columns, recording.fingers]
        for key, values in recording.channels.items():
            names += COLUMNS.get(key) or [f"touch{index + 1}" for index in range(values.shape[1])]
            columns.append(values)
        text = "\n".join(",".join(map(repr, row)) for row in np.column_stack(columns).tolist()).replace("nan", "")
        (folder / f"take{number:02d}.csv").write_text(",".join(names) + "\n" + text)
    return folder


def test_it_comes_back_whole_from_its_file(name, taught):
    assert_alike(teach(name, taught(name).demos), load(taught(name).file))


def test_a_file_of_format_version_1_opens(name):
    skill = load(Path(__file__).parent / "data" / f"version1_{name}.npz")
    assert skill.name == name and json.dumps(skill.facts())


def test_csv_files_teach_what_bags_do(name, taught, tmp_path):
    assert_alike(load(taught(name).file), teach(name, as_csv(taught(name).demos, tmp_path / "csv")), 1e-5)


def test_a_damaged_file_is_refused(name, taught, tmp_path):
    for key, value in dict(np.load(taught(name).file)).items():
        if key != "header" and value.size:
            for wrong in (None, value * np.nan, value[None]):
                with pytest.raises(ModelError, match=rf"bad\.npz: damaged.*{key}"):
                    load(rewritten(taught(name).file, tmp_path / "bad.npz", **{key: wrong}))


def test_a_bad_take_among_good_ones_is_left_out(name, taught, tmp_path):
    demos = shutil.copytree(taught(name).demos, tmp_path / "demos")
    (demos / "cut short.mcap").touch()
    with pytest.warns(LeftOutWarning, match="cut short.mcap: the file is empty"):
        assert_alike(load(taught(name).file), teach(name, demos))


def test_takes_of_something_else_are_refused(name, tmp_path):
    times, places = motion([[0, 0, 0], [0.4, 0, 0.1]])
    write_csv(tmp_path / "a.csv", times, places)
    with pytest.raises(DemoError, match=r"a\.csv: a skill needs .* orientation"):
        teach(name, tmp_path)
    write_csv(tmp_path / "a.csv", times, np.hstack([places * (name != "pour"), np.tile([0, 0, 0, 1], (len(times), 1))]))
    lacks = {"putt": "holds no ball", "pour": "never moves", "hold": "holds no touch", "basket": "holds no fingers"}
    with pytest.raises(DemoError, match=rf"a\.csv: .*{lacks[name]}"):
        teach(name, tmp_path)


def test_too_few_takes_are_refused(name, taught, tmp_path):
    kept = {"putt": "shot00", "pour": "shaken0", "hold": "take01", "basket": "miss0"}[name]
    shutil.copytree(taught(name).demos / kept, tmp_path / kept)
    with pytest.raises(DemoError, match=rf"{re.escape(str(tmp_path))}: holds (1|no) "):
        teach(name, tmp_path)


def test_another_skill_or_object_is_refused(name, taught, pitcher_file):
    with pytest.raises(ModelError, match=f"holds the skill reach, and {name} is needed"):
        scenario_named(name, pitcher_file)
    with pytest.raises(ModelError, match=f"holds the skill {name}, and reach is needed"):
        scenario_named("switch", taught(name).file)
    with pytest.raises(TrainingError, match="choose from putt"):
        teach(name + "s", taught(name).demos)


def test_the_command_line_trains_and_reports(name, taught, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert train.run(parser().parse_args(["train", str(taught(name).demos), "--skill", name, "-o", "m.npz"])) == 0
    assert f"Learned {name} from" in capsys.readouterr().out
    assert report.run(parser().parse_args(["report", "m.npz", "-o", "m.html"])) == 0
    page = Path("m.html").read_text(encoding="utf-8")
    assert f"The skill {name}" in page and re.search(r", (m/s|N/m|N)</td>", page)


def test_inspect_reads_the_takes_as_the_skill_does(name, taught, tmp_path, capsys):
    demos = shutil.copytree(taught(name).demos, tmp_path / "demos")
    (demos / "cut short.mcap").touch()
    words = ["inspect", str(demos), "--skill", name, "--json", "-o", str(tmp_path / "takes.html")]
    assert inspect.run(parser().parse_args(words)) == 0
    *used, empty = json.loads(capsys.readouterr().out)["takes"]
    assert len(used) == len(list(taught(name).demos.iterdir())) and all(row["used"] for row in used)
    assert max(row["top_speed"] for row in used) < 1.5
    assert (empty["file"], empty["remarks"]) == ("cut short.mcap", "LEFT OUT: the file is empty")


def test_the_example_in_the_docs_runs(name, taught, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("takes").symlink_to(taught(name).demos)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{name}.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
    assert load(f"{name}.npz").name == name
