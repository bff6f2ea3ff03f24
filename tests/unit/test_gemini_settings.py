"""Gemini CLI's screen and keys under people's own settings."""

import json
import time

import pytest

from lazy_llm.agents.contract import Seat
from lazy_llm.agents.gemini import display
from lazy_llm.agents.gemini.adapter import Gemini
from lazy_llm.agents.gemini.keymap import Keymap
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.config import AgentOptions
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Screen
from lazy_llm.terminals.keys import encode
from tests.harness.fixtures import FIXTURES


def recorded(name):
    """With no title, as when that is turned off."""
    return Screen.of((FIXTURES / "gemini/settings" / f"{name}.txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "sight"),
    [
        ("tip-over-status", Observation(State.BUSY, draft="a draft")),
        ("hint-over-hook", Observation(State.BUSY)),
        ("debug-console", Observation(State.BUSY, draft="dr")),
        ("minimal-busy", Observation(State.BUSY, draft="dr")),
        ("minimal-ready", Observation(State.READY)),
        ("normal-draft", Observation(State.READY, draft="a draft")),
        ("few-colours", Observation(State.READY, draft="a draft")),
        ("menu-over-box", Observation(State.READY, draft="/")),
        ("background-task", Observation(State.READY)),
        ("question-over-box", Observation(State.WAITING, Why.QUESTION())),
        ("scrollbar-permission", Observation(State.WAITING, Why.PERMISSION())),
        ("shell-focused", Observation(State.WAITING, Why.SHELL())),
        ("tasks-focused", Observation(State.WAITING, Why.SHELL())),
        (
            "tasks-narrow",
            Observation(State.WAITING, "its background tasks are shown, and may have the keyboard"),
        ),
        ("copy-mode", Observation(State.WAITING, "it is in copy mode")),
        ("reader-ready", Observation(State.READY)),
        ("reader-busy", Observation(State.BUSY)),
        ("reader-menu", Observation(None)),
    ],
)
def test_recorded_screens(name, sight):
    assert display.read(recorded(name)) == sight


@pytest.mark.parametrize(
    "output",
    [
        ["╭──╮", "│ ✓  Shell cat notes │", "│ ● 1. Allow once │", "╰──╯", ""],
        [" ╭──╮", " │ ● 1. Trust folder │", " ╰──╯", " Gemini CLI is restarting"],
        ["╭──╮", "│ ● 1. Allow once │", "╰──╯", "", "shell$ gemini", " ▝▜▄     Gemini CLI v0.72.0"],
    ],
)
def test_neither_a_tools_output_nor_what_an_earlier_run_left_is_a_dialog(output):
    assert display.read(
        Screen.of("\n".join([*output, "─" * 40, " >   Type your message"]))
    ) == Observation(State.READY)


def agent(home, **files):
    (home / ".gemini").mkdir()
    for name, text in files.items():
        (home / ".gemini" / f"{name}.json").write_text(text, encoding="utf-8")

    class Terminal:
        def scrollback(self, count):
            return [], True

    class Started(Process):
        def started_at(self):
            return 0.0

    process = Started(Process.current().pid, Process.current().start)
    env = {"HOME": str(home), "GEMINI_CLI_SYSTEM_SETTINGS_PATH": str(home / "none")}
    return Gemini(Seat(process, Terminal(), AgentOptions(), home, env, int))


def test_settings_are_named_as_the_cause(tmp_path):
    text = (
        '\ufeff// mine\r\n{"ui": {"accessibility": {"screenReader": true,}, '
        '"escapePastedAtSymbols": true}}'
    )
    gemini = agent(tmp_path, settings=text, keybindings="[]")
    assert (
        "screen-reader mode" in gemini.observe(recorded("reader-menu"), Context(time.time())).hold
    )
    assert (
        "ui.escapePastedAtSymbols"
        in gemini.plan(Prompt(text="bob@example.com"), Observation(State.READY), None).caveat
    )
    assert "keybindings.json has changed since it started" in gemini.likely_cause(
        "submit", Observation(State.READY)
    )


def test_an_image_in_the_box_is_the_path_that_was_pasted(tmp_path):
    gemini, path = agent(tmp_path), tmp_path / "a very long name.png"
    path.touch()
    alone, within = (
        Observation(State.READY, draft=text)
        for text in ("[Image ...long name.png]", "see [Image x.png] now")
    )
    assert gemini.holds(alone, str(path))
    assert gemini.holds(within, "see @docs/x.png now  ")
    assert not gemini.holds(alone, "other words")
    assert not gemini.holds(within, "see @docs/x.png later")


def keymap(home, *changes):
    entries = [{"command": change.split()[0], "keys": change.split()[1:]} for change in changes]
    (home / ".gemini").mkdir()
    text = f"\ufeff/* mine */\r\n{json.dumps(entries)[:-1]},]"
    (home / ".gemini/keybindings.json").write_text(text, encoding="utf-8")
    return Keymap(home)


@pytest.mark.parametrize(
    ("changes", "action", "key"),
    [
        (["input.submit alt+s"], "submit", "enter"),
        (["input.newline enter", "input.submit ctrl+enter Option+S"], "submit", "alt+shift+s"),
        (
            ["-input.submit Enter", "-input.newline ctrl+j", "input.submit numlock ctrl+j"],
            "submit",
            "ctrl+j",
        ),
        # A malformed file counts for nothing.
        (["-input.submit enter", "input.submit"], "submit", "enter"),
        (["basic.cancel ctrl+escape"], "interrupt", "ctrl+shift+escape"),
        (["-basic.cancel escape"], "cancel", None),
        (["-nav.dialog.down down", "nav.dialog.down n ctrl+n"], "down", "ctrl+n"),
        (["nav.dialog.down enter", "basic.confirm f2"], "choose", "f2"),
    ],
)
def test_keys_come_from_its_keybindings(tmp_path, changes, action, key):
    assert getattr(keymap(tmp_path, *changes), action)() == (encode(key) if key else b"\x1b[91;5u")


@pytest.mark.parametrize(
    ("changes", "action", "words"),
    [
        (["input.newline enter"], "submit", "input.newline takes a key first"),
        (["-basic.cancel escape ctrl+[", "basic.cancel ctrl+j 2"], "cancel", "basic.cancel no key"),
        (["nav.dialog.up down"], "down", "nav.dialog.down no key"),
    ],
)
def test_a_key_that_would_do_something_else_is_not_pressed(tmp_path, changes, action, words):
    with pytest.raises(LlmError, match=f"keybindings.json leaves .*{words}"):
        getattr(keymap(tmp_path, *changes), action)()
