import json
import os

import numpy as np
import pytest
from synthetic import starts_around, take

from asvm_ros import ModelError, load, train


def rewritten(source, target, **changes):
    np.savez(target, **{key: value for key, value in (dict(np.load(source)) | changes).items() if value is not None})
    return target


@pytest.mark.parametrize("method", ["default", "seds"])
def test_a_model_comes_back_whole(tmp_path, method):
    model = train([take("<b>côté</b> 1/2", [[0.5, 0.2], [0.1, 0.4], [0, 0]])], method=method)
    model.save(tmp_path / "new" / "model")
    again, points = load(tmp_path / "new" / "model"), starts_around(model)
    np.testing.assert_array_equal(again.velocity(points), model.velocity(points))
    assert (again.grasps, again.orientations, again.certified, again.in_object_frame) == (
        model.grasps,
        None,
        True,
        False,
    )


def test_a_file_of_format_version_1_opens():
    model = load(os.path.join(os.path.dirname(__file__), "data", "version1.npz"))
    assert (model.grasps, model.certified) == (["left", "right"], True)
    np.testing.assert_allclose(model.velocity([0.5, 0.2]), [0.7109273, 0.2756487], atol=1e-6)


def test_damage_is_never_read_as_another_model(pitcher_file, pitcher_model, tmp_path):
    with open(pitcher_file, "rb") as file:
        content = file.read()
    refused = 0
    for place in np.random.default_rng(0).integers(len(content), size=40):
        for damaged in (content[:place], content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]):
            (tmp_path / "bad.npz").write_bytes(damaged)
            try:
                model = load(tmp_path / "bad.npz")
            except ModelError as error:
                assert "bad.npz" in str(error)
                refused += 1
            else:
                np.testing.assert_array_equal(model.field.terms, pitcher_model.field.terms)
                np.testing.assert_array_equal(model.orientations, pitcher_model.orientations)
    assert refused > 70


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"0/terms": np.zeros((5, 3))}, "0/terms has shape"),
        ({"1/sigma": np.nan}, "1/sigma is not finite"),
        ({"1/width": 0.0}, "1/width is not positive"),
        ({"2/nodes": None}, "2/nodes"),
        ({"2/orientation": None}, "2/orientation"),
        ({"0/bias": np.array([print], object)}, "allow_pickle=False"),
        ({"header": json.dumps({"format": "asvm_ros model", "version": 99})}, "version 99"),
    ],
)
def test_wrong_content_is_named(pitcher_file, tmp_path, changes, cause):
    with pytest.raises(ModelError, match=rf"bad\.npz: .*{cause}"):
        load(rewritten(pitcher_file, tmp_path / "bad.npz", **changes))


def test_a_failed_write_leaves_the_old_file(pitcher_model, tmp_path):
    resource = pytest.importorskip("resource")
    (path := tmp_path / "model.npz").write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(ModelError, match="cannot be written"):
            pitcher_model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(entry.name, entry.read_bytes()) for entry in tmp_path.iterdir()] == [("model.npz", b"old")]


def test_a_take_is_not_replaced_by_a_model(pitcher_model, tmp_path):
    (tmp_path / "take.csv").write_text("t,x,y\n")
    with pytest.raises(ModelError, match="not a model"):
        pitcher_model.save(tmp_path / "take.csv")
    assert (tmp_path / "take.csv").read_text() == "t,x,y\n"
