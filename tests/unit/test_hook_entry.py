"""The entry that `:Llm setup claude` writes."""

import json
import shutil
import sys

import pytest

from lazy_llm.agents.claude import hooks
from lazy_llm.system import interpreter
from tests.harness.released import hook_settings

KEG = "Cellar/python@3.13/{}/bin/python3.13"


def install(brew, version):
    python, link = brew / KEG.format(version), brew / "opt/python@3.13"
    shutil.rmtree(brew / "Cellar", ignore_errors=True)
    python.parent.mkdir(parents=True)
    python.touch(0o755)
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(python.parents[1])
    return python


@pytest.mark.parametrize("base", [KEG.format("3.13.1"), "opt/python@3.13/bin/python3.13"])
def test_its_python_outlasts_brew_upgrade_and_our_venv(tmp_path, monkeypatch, base):
    install(tmp_path, "3.13.1")
    venv = tmp_path / "venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "pyvenv.cfg").touch()
    (venv / "bin/python3.13").symlink_to(tmp_path / base)
    (venv / "bin/python").symlink_to("python3.13")
    monkeypatch.setattr(sys, "executable", str(venv / "bin/python"))
    named = interpreter.lasting()
    shutil.rmtree(venv)
    assert install(tmp_path, "3.13.2").samefile(named)


def test_an_earlier_entry_is_kept_if_it_will_last_and_is_otherwise_replaced(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(hook_settings("/bin/sh"))
    assert hooks.settings_with_hook(path) == path.read_text()
    for python in (install(tmp_path, "3.13.1"), tmp_path / "gone"):
        path.write_text(hook_settings(python))
        assert json.loads(hooks.settings_with_hook(path)) == json.loads(hook_settings(hooks.PYTHON))


@pytest.mark.parametrize(
    ("mark", "end", "indent"),
    [("\ufeff", "\n", "  "), ("", "\r\n", "\t"), ("\ufeff", "\r\n", "    ")],
)
def test_the_file_stays_as_it_was_saved(tmp_path, mark, end, indent):
    path, kept = tmp_path / "settings.json", f'{mark}{{{end}{indent}"theme": "é\\r\\n\\ud83d"'
    path.write_bytes(f"{kept}{end}}}{end}".encode())
    text = hooks.settings_with_hook(path)
    assert text.startswith(f'{kept},{end}{indent}"hooks"')
    assert text.count("\n") == text.count(end)
    path.write_bytes(text.encode())
    assert hooks.settings_with_hook(path) == text
