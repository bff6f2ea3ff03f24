"""Adding the repository is the whole install."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import uv

from tests.harness.released import hook_settings
from tests.harness.world import ROOT

INDEX_VARIABLES = (
    "PIP_",
    "UV_",
    "SSL_CERT_",
    "REQUESTS_CA",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
)
BUILD_SECONDS = 600


@pytest.fixture
def checkout(world):
    for name in ("lazy_llm", "lua", "plugin", "rplugin", "autoload"):
        if (ROOT / name).exists():
            shutil.copytree(ROOT / name, world.root / "plugin" / name)
    shutil.copy(ROOT / "pyproject.toml", world.root / "plugin")
    return world.root / "plugin"


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_first_use_builds_a_venv_and_keeps_what_was_asked(world, checkout, installer):
    if installer == "uv":
        world.script("uv", f'exec {sys.executable} -m uv "$@"')
    env = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(INDEX_VARIABLES)
    }

    def first_use():
        editor = world.editor(
            options={"python": None, "agent": "demo", "backend": "terminal"},
            plugin=checkout,
            env=env,
        )
        editor.command("LlmSend one")
        editor.command("LlmSend two")
        editor.until(lambda: len(editor.events("Response")) == 2, seconds=BUILD_SECONDS)
        assert [event["prompt"] for event in editor.events("Response")] == ["one", "two"]
        built = any(f"with {installer}" in notice for notice in editor.notices("venv.progress"))
        editor.kill()
        return built, list((world.home / ".local/share/nvim/lazy-llm").glob("venv-*"))

    built, venvs = first_use()
    assert built
    assert first_use() == (False, venvs)
    if installer == "uv":
        manifest = checkout / "pyproject.toml"
        manifest.write_text(manifest.read_text().replace('"psutil>=7,', '"psutil>=7.0.0,'))
        built, rebuilt = first_use()
        assert built
        assert len(rebuilt) == 1
        assert rebuilt != venvs

        # An upgrade moves the interpreter, then removes it, then puts another version in its place.
        (venv,) = rebuilt
        (venv / "complete").write_text("/an/earlier/python")
        assert first_use() == (False, rebuilt)
        (venv / "bin/python").unlink()
        (venv / "bin/python").symlink_to("/an/earlier/python")
        assert first_use() == (True, rebuilt)
        (venv / "complete").write_text("/an/earlier/python")
        next(venv.glob("lib/python3*")).rename(venv / "lib/python3.0")
        assert first_use() == (True, rebuilt)


PYTHON_3_9 = f"""shift; exec {sys.executable} -c '
import runpy, sys
sys.version_info, sys.version, sys.executable = (3, 9, 6), "3.9.6", "/no/use/python3"
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")' "$@"
"""
STUB = "echo 'xcode-select: note: No developer tools were found' >&2; exit 1"


@pytest.mark.parametrize("python", [PYTHON_3_9, STUB, None], ids=["3.9", "stub", "none"])
def test_uv_is_enough_where_the_systems_python_is_not(world, checkout, python):
    (world.bin / "python3").unlink()
    if python:
        world.script("python3", python)
    env = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(INDEX_VARIABLES)
    }
    options = {"python": None, "agent": "demo", "backend": "terminal"}
    editor = world.editor(
        options=options, plugin=checkout, env=env | {"UV_PYTHON_DOWNLOADS": "never"}
    )
    assert "or uv" in health(editor)
    editor.command("bwipeout")

    own = Path(sys.executable).resolve().parent  # stands for the Pythons that uv would fetch
    world.script("uv", f'PATH=$PATH:{own} exec {uv.find_uv_bin()} "$@"')
    editor.command("LlmSend one")
    editor.until(lambda: editor.events("Response"), seconds=BUILD_SECONDS)
    editor.until(lambda: "with uv" in editor.wait_kind("venv.progress"))


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("the index is down", "the index is down"),
        ("WARNING: Retrying\nERROR: No match", "could not reach"),
    ],
)
def test_a_failed_build_says_why_and_keeps_the_prompt(world, output, words):
    world.script("uv", f"echo '{output}' >&2; exit 1")
    editor = world.editor(options=None)
    editor.command("LlmSend precious")
    notice = editor.wait_kind("venv.failed")
    assert words in notice
    assert ":Llm queue" in notice
    assert world.editor().queue() == [("unsent", "precious")]


def test_update_remote_plugins_changes_nothing(world):
    provider = f"let g:python3_host_prog = '{sys.executable}'"
    env = {"NVIM_RPLUGIN_MANIFEST": str(world.root / "rplugin.vim")}
    editor = world.editor(env=env)
    editor.command(provider)
    assert "lazy_llm_rplugin" in editor.nvim.call("execute", "UpdateRemotePlugins")
    assert "'LlmSend'" in (world.root / "rplugin.vim").read_text()
    editor.kill()
    editor = world.editor(options={"agent": "demo"}, env=env)
    editor.command(provider)
    editor.command("LlmSend hello")
    assert editor.wait_responses(1) == [editor.pull()]
    assert editor.nvim.call("remote#host#IsRunning", "python3") == 0


def health(editor):
    editor.command("checkhealth lazy_llm")
    editor.until(lambda: "Options" in "\n".join(editor.lines()))
    return "\n".join(editor.lines())


def test_checkhealth_reports_and_names_fixes(world):
    world.script("claude", "echo '9.9.9 (Claude Code)'")
    world.script("copilot", "echo 'GitHub Copilot CLI 8.8.8.'")
    report = health(world.editor(options={"agents": {"mine": {"cmd": ["missing"]}}}))
    for words in (
        "round trip",
        "Neovim is inside it",
        "9.9.9 (tested with",
        "8.8.8 (tested with",
        "agents.mine.cmd",
        "options are valid",
    ):
        assert words in report


def test_checkhealth_does_not_start_an_agent_behind_a_shell(world):
    world.script("cl", f"touch {world.root}/started")
    report = health(world.editor(options={"agents": {"claude": {"cmd": ["bash", "-c", "cl"]}}}))
    assert "Claude Code, through a shell" in report
    assert not (world.root / "started").exists()


def test_checkhealth_notices_a_hook_whose_python_is_gone(world):
    settings = world.home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(hook_settings("/brew home/Cellar/python@3.13/3.13.1/bin/python3.13"))
    editor = world.editor()
    report = health(editor)
    assert "does nothing, as /brew home/Cellar/python@3.13/3.13.1/bin/python3.13 is gone" in report
    assert "Run :Llm setup claude" in report
    editor.command("bwipeout")
    editor.request(
        "setup.write", name="claude", shown=editor.request("setup.plan", name="claude")["diff"]
    )
    assert ":Llm setup" not in health(editor)


def test_a_library_that_an_upgrade_added_is_named_with_the_fix(world):
    blocked = "import sys; sys.modules['tomlkit'] = None; "
    python = world.script("lacking", f'exec {sys.executable} "$1" "$2" "{blocked}$3" "$4"')
    editor = world.editor(options={"python": python})
    editor.command("Llm setup codex")
    notice = editor.wait_kind("error.ModuleNotFoundError")
    assert "package tomlkit" in notice
    assert "-m pip install ." in notice
    assert "the Python package tomlkit is missing" in health(editor)


def test_checkhealth_with_an_unfit_interpreter(world):
    bare = world.root / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    report = health(world.editor(options={"python": str(bare / "bin/python")}))
    assert "No module named 'pynvim'" in report
    assert "-m pip install" in report


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"backend": "screen"}, "backend"),
        ({"split": {"sise": 3}}, "split.sise"),
        ({"keys": "<leader>a"}, "keys"),
        ({"keys": {"prefix": ""}}, "keys.prefix"),
        ({"agents": {"mine": {"cmd": "repl"}}}, "agents.mine.cmd"),
        ({"agents": {"claude": {"cmd": []}}}, "agents.claude.cmd"),
        ({"agents": {"claude": {"keys": {"submit": ""}}}}, "agents.claude.keys.submit"),
    ],
)
def test_setup_names_a_bad_option(world, options, name):
    editor = world.editor(options=options)
    notice = editor.wait_kind("option.invalid")
    assert f" {name}:" in notice
    assert notice.removeprefix("lazy-llm: ") in health(editor)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"agents": {"mine": {}}}, "option agents.mine.cmd: an agent of your own needs"),
        ({"agents": {"mine": {"cmd": ["x"], "ready": ["("]}}}, "option agents.mine.ready[1]:"),
    ],
)
def test_a_bad_option_is_named(world, options, words):
    editor = world.editor(options=options)
    assert words in health(editor)
    editor.command("Llm status")
    assert words in editor.wait_kind("error.BadOption")
