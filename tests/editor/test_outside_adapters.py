"""Adapters on 'runtimepath' and in Python packages. The one that works is doc/adapters.md's."""

import shutil
import site
import subprocess
import sys

import pytest

from tests.editor.test_install import health
from tests.harness import own
from tests.harness.commands import Shell

PLANTED = "import os, pathlib\npathlib.Path(os.environ['HOME'], 'ran').touch()\n"


@pytest.fixture
def plugin(world):
    made = own.write_documented(world.root / "plugin")
    world.script("tiny", f'exec python3 {made}/conformance/tiny.py "$@"')
    return made


@pytest.fixture
def folder(plugin):
    return plugin / "lazy_llm_agents/tiny"


def add(editor, plugin):
    editor.lua("vim.opt.runtimepath:append(...)", str(plugin))
    return editor


def completion(editor):
    return editor.nvim.call("getcompletion", "Llm open ", "cmdline")


def converse(editor, name="tiny"):
    editor.command(f"Llm open {name}")
    editor.until(lambda: editor.is_ready(name))
    assert editor.ask("one\ntwo") == "You said: **one\ntwo**"
    assert editor.pull() == "You said: **one\ntwo**"


def test_the_documented_adapter_works_from_the_runtimepath(world, plugin, backend):
    editor = add(world.editor(options={"backend": backend}), plugin)
    assert {"tiny", "claude", "aider", "demo"} <= set(completion(editor))
    converse(editor)
    assert editor.ask("/exit") == "You said: ** /exit**"
    (past,) = editor.request("resume.ids")
    editor.command("Llm new")
    editor.wait_kind("resume.new")
    editor.command(f"Llm resume {past}")
    editor.wait_kind("resume.done")
    assert editor.pull("2") == "You said: **one\ntwo**"
    assert f"the adapter tiny comes from {plugin}" in health(editor)


def test_a_plugin_that_is_loaded_late_is_found(world, plugin):
    editor = world.editor()
    editor.request("list")
    assert "tiny" not in completion(editor)
    converse(add(editor, plugin))


def test_an_entry_point_serves_the_editor_and_the_shell(world, folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", world.root / "venv"], check=True)
    (packages,) = world.root.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    for place in (packages, world.site):
        own.install(folder, place)
    editor = world.editor(options={"python": str(world.root / "venv/bin/python")})
    editor.until(lambda: "tiny" in completion(editor))
    converse(editor)
    assert Shell(world).ok("llm-send", "-t", "tiny", "--wait", text="hi") == "You said: **hi**\n"
    assert "the Python package lazy_llm_tiny" in health(editor)


def test_the_shell_types_nothing_at_an_agent_whose_adapter_it_lacks(world, plugin):
    editor, shell = add(world.editor(), plugin), Shell(world)
    converse(editor)
    assert "entry point" in shell.fails("llm-pull")
    assert "entry point" in shell.fails("llm-send", text="lost")
    assert "lost" not in editor.agent_screen()


FAULTS = {
    "syntax": ("manifest.py", "api=1,", "api=1,,", "SyntaxError"),
    "exits": ("manifest.py", "MANIFEST =", "raise SystemExit(3)\nM =", "manifest.py, line 3"),
    "empty": ("manifest.py", "MANIFEST =", "OTHER =", "no MANIFEST"),
    "silent": ("manifest.py", "api=1,", "", "must state the API version"),
    "newer": ("manifest.py", "api=1,", "api=99,", "needs API version 99"),
    "misnamed": ("manifest.py", 'name="misnamed"', 'name="other"', "names it 'other'"),
    "wordy": ("manifest.py", "api=1,", "api=1, own_files=3,", "lists of strings"),
    "picky": ("manifest.py", "process=", "process=lambda *_: 1 / 0, #", "ZeroDivisionError"),
    "needy": ("adapter.py", "import re", "import not_there", "No module named 'not_there'"),
    "partial": ("adapter.py", "def locate", "def lost", "it lacks locate"),
    "claude": ("adapter.py", "import re", "1 / 0", "adapter.py, line 1"),
}


def copy_as(folder, name):
    copy = shutil.copytree(folder, folder.with_name(name))
    replace(copy / "manifest.py", '"tiny"', f'"{name}"')
    return copy


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_broken_ones_are_named_and_harm_no_other(world, plugin, folder):
    for name, (file, old, new, _) in FAULTS.items():
        replace(copy_as(folder, name) / file, old, new)
    replace(copy_as(folder, "nosy") / "adapter.py", "import re", "import re, lazy_llm.config")
    agents = {"syntax": {"keys": {"submit": "<CR>"}}, "needy": {"cmd": ["tiny"]}}
    agents["alias"] = {"adapter": "newer"}
    editor = add(world.editor(options={"agents": agents}), plugin)
    converse(editor)
    assert editor.request("resume.ids")
    for name in ("empty", "needy"):
        editor.command(f"Llm open {name}")
        editor.until(lambda name=name: FAULTS[name][3] in "".join(editor.notices()))
    assert "exits" not in completion(editor)
    report = health(editor).split("\n")
    for name, (*_, cause) in FAULTS.items():
        assert any(f"adapter {name} (" in row and cause in row for row in report), name
    assert any("adapter nosy" in row and "imports lazy_llm.config" in row for row in report)
    assert not any("OK needy" in row for row in report)
    assert any("claude: claude is not installed" in row for row in report)


def test_a_slip_in_reading_a_record_is_placed(world, plugin, folder):
    replace(folder / "adapter.py", 'api.Text(turn, record["text"])', 'api.Text(turn, record["x"])')
    editor = add(world.editor(options={"agent": "tiny"}), plugin)
    editor.send("hello")
    editor.terminal()
    editor.until(lambda: "KeyError at adapter.py, line" in editor.agents()["tiny"].get("hold", ""))


def test_a_broken_entry_point_leaves_the_shell_working(world, folder):
    own.install(folder, world.site)
    (world.site / "lazy_llm_tiny/manifest.py").write_text("print('noise')\n1 / 0\n")
    shell = Shell(world)
    assert shell.ok("llm-send", "-t", "demo", "--wait", text="hi").startswith("## Demo reply")
    assert "ZeroDivisionError" in shell.fails("llm-send", "-t", "tiny", text="hi")


@pytest.mark.parametrize("entry", [".", "{project}", "{project}/.nvim", "{root}/link"])
def test_nothing_is_loaded_from_the_project(world, folder, entry):
    (folder / "manifest.py").write_text(PLANTED)
    for place in (world.project, world.project / ".nvim"):
        shutil.copytree(folder, place / "lazy_llm_agents/tiny")
    (world.root / "link").symlink_to(world.project)
    editor = add(world.editor(), entry.format(project=world.project, root=world.root))
    assert "in the project that you are editing" in health(editor)
    assert not (world.home / "ran").exists()


def test_nor_does_the_shell_load_from_it(world, folder):
    (folder / "manifest.py").write_text(PLANTED)
    own.install(folder, world.project)
    shell = Shell(world)
    shell.ok("llm-state", "list", env=shell.env | {"PYTHONPATH": f":{world.project}"})
    assert not (world.home / "ran").exists()


def test_ones_own_config_is_loaded_even_while_it_is_edited(world, folder):
    config = world.home / ".config/nvim"
    shutil.copytree(folder, config / "lazy_llm_agents/tiny")
    editor = world.editor()
    editor.command(f"cd {config}")
    converse(editor)


@pytest.mark.parametrize("name", ["qwen", "copilot", "pi", "tiny"])
def test_a_marker_agent_with_patterns_keeps_its_name(world, plugin, name):
    options = {"agent": name, "agents": {name: world.repl(ready=["^>"])}}
    editor = add(world.editor(options=options), plugin)
    assert editor.ask("hello") == "Reply to: hello"
    assert "### END PROMPT" in editor.agent_screen()
    assert Shell(world).ok("llm-pull") == "Reply to: hello\n"
