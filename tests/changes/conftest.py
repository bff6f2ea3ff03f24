import pytest

from tests.harness.trees import Tree


@pytest.fixture
def tree(state, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    (tmp_path / "home").mkdir()
    return Tree(tmp_path / 'the: "project"')
