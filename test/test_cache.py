import pytest

from asvm_ros import AsvmError
from asvm_ros.teachers import cache


def test_a_folder_is_made_once_and_again_after_a_failure_or_a_change_of_code(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made = []

    def make(folder):
        folder.mkdir()
        made.append(folder)
        if len(made) == 1:
            raise OSError(28, "No space left on device")

    with pytest.raises(AsvmError, match=r"asvm_ros/a: cannot be written \(No space"):
        cache.cached("a", make)
    assert cache.cached("a", make) == cache.cached("a", make) and len(made) == 2
    monkeypatch.setattr(cache, "_digest", lambda: "other code")
    assert cache.cached("a", make).is_dir() and len(made) == 3
