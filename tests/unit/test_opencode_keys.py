"""OpenCode's keybinds, and the keys that we then press."""

import json
from contextlib import nullcontext
from dataclasses import replace

import pytest

from lazy_llm.agents.opencode import (
    answers,
    display,
    highlight,
    permission,
    requests,
    settings,
    stopping,
)
from lazy_llm.agents.opencode.keymap import ESCAPE, Keymap
from lazy_llm.agents.opencode.session import Call
from lazy_llm.agents.opencode.settings import Settings
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Verdict
from lazy_llm.terminals import keys
from tests.harness.fixtures import screens

ASKING, BUSY, IDLE = (screens("opencode", name)[0] for name in ("permission", "busy", "replied"))
LAYERS = [
    "xdg/opencode/tui.json",
    "xdg/opencode/tui.jsonc",
    "mine.json",
    "work/tui.json",
    "work/project/tui.jsonc",
    "work/project/.opencode/tui.json",
    "work/.opencode/tui.json",
    "home/.opencode/tui.json",
    "folder/tui.json",
]


@pytest.fixture
def load(tmp_path):
    def load(name, content, **more):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
        places = {"HOME": "home", "XDG_CONFIG_HOME": "xdg", "OPENCODE_TUI_CONFIG": "mine.json"}
        places["OPENCODE_CONFIG_DIR"] = "folder"
        env = {variable: str(tmp_path / place) for variable, place in places.items()}
        return settings.load(tmp_path / "work/project", env | more)

    return load


def test_each_layer_overrides_the_one_before(load, tmp_path):
    for number, name in enumerate(LAYERS, 1):
        found = load(name, json.dumps({"keybinds": {"input_submit": f"f{number}"}}))
        assert Keymap(found).submit() == keys.encode(f"f{number}")
        assert found.sources["input_submit"] == tmp_path / name


def test_variables_and_files_that_opencode_skips(load):
    assert load(LAYERS[0], '{"tui": {"keybinds": {"leader": "{env:KEY}"}}}', KEY="f1").keybinds == {
        "leader": "f1"
    }
    assert load(LAYERS[0], '{"mouse": "no", "keybinds": {"leader": "f1"}}') == Settings()
    assert load(LAYERS[0], "{broken") == Settings()
    assert not load(LAYERS[0], "", OPENCODE_DISABLE_MOUSE="true").mouse
    assert load(LAYERS[4], '{"mouse": false}', OPENCODE_DISABLE_PROJECT_CONFIG="1").mouse


@pytest.mark.parametrize(
    ("keybinds", "sent"),
    [
        ({}, b"\r"),
        ({"input_newline": "enter"}, b"\x1b\r"),
        ({"input_submit": "ctrl+return, ctrl+p, ctrl+s"}, b"\x13"),
        ({"input_submit": "ctrl+j", "input_newline": "return"}, b"\x1b[106;5u"),
        ({"input_submit": ["hyper+s", {"name": "return", "super": True}]}, b"\x1b[13;9u"),
        ({"input_submit": {"key": "<leader>Enter"}, "leader": "ctrl+space"}, b"\x00\r"),
        ({"input_submit": "ctrl+oy"}, b"\x0fy"),
        ({"input_submit": False, "prompt_submit": "f12"}, b"\x1b[24~"),
    ],
)
def test_the_submit_key(keybinds, sent):
    assert Keymap(Settings(keybinds)).submit() == sent


def test_keybinds_that_leave_no_key_are_named(load):
    keymap = Keymap(
        load(LAYERS[0], '{"keybinds": {"input_submit": "none", "session_interrupt": false}}')
    )
    with pytest.raises(LlmError, match=r"input_submit in .*tui\.json leaves no key"):
        keymap.submit()
    with pytest.raises(LlmError, match=r"session_interrupt in .*tui\.json leaves no key"):
        keymap.interrupt()


def test_a_dialog_gets_no_key_that_would_dismiss_it():
    with pytest.raises(LlmError, match="app_exit takes a key"):
        Keymap(Settings({"app_exit": "left"})).check_dialog_key(keys.LEFT)
    Keymap(Settings({"app_exit": "escape"})).check_dialog_key(ESCAPE)


class Pane:
    """It shows `screen`, and `after` once a key other than a click is pressed."""

    def __init__(self, screen, after=BUSY):
        self.screen, self.after, self.pressed = screen, after, []

    def press(self, sent):
        self.pressed.append("click" if sent.startswith(b"\x1b[<") else sent)
        self.screen = self.screen if self.pressed[-1] == "click" else self.after

    def look(self, test):
        if not test(self.screen):
            raise LlmError("no response")
        return self.screen


def stop(pane, binding):
    keymap = Keymap(Settings({"session_interrupt": binding}))
    stopping.stop(pane, pane.look, keymap, keymap.interrupt())
    return pane.pressed


def test_an_interrupt_neither_quits_nor_erases():
    assert stop(Pane(BUSY), "ctrl+c,f1") == [b"\x1bOP" * 2]
    assert stop(Pane(ASKING), "ctrl+c") == [ESCAPE, b"\x03\x03"]
    assert stop(Pane(ASKING, IDLE), "ctrl+c") == [ESCAPE]
    rows = list(BUSY.lines)
    rows[max(at for at, row in enumerate(rows) if "┃  Build" in row) - 2] = "  ┃  a draft"
    with pytest.raises(LlmError, match="erase the draft"):
        stop(Pane(replace(BUSY, lines=rows)), "ctrl+c")


@pytest.mark.parametrize(
    ("alone", "meanwhile", "pressed"),
    [(True, ASKING, ["click", keys.ENTER]), (True, BUSY, ["click"]), (False, ASKING, ["click"])],
    ids=["lost", "late", "the next may look the same"],
)
def test_a_click_is_made_good_only_where_it_was_lost(monkeypatch, alone, meanwhile, pressed):
    pane, calls = Pane(ASKING), [Call("1", "bash", {"command": "touch made-by-agent.txt"}, False)]
    monkeypatch.setattr(highlight, "reset", lambda *_: setattr(pane, "screen", meanwhile))
    request = requests.find(display.read(ASKING), calls)
    assert permission.has_twin(request, calls * 2)
    assert not permission.has_twin(request, calls)
    hand = answers.Hand(
        pane, pane.look, Settings(), lambda view: requests.find(view, calls), request
    )
    with nullcontext() if alone else pytest.raises(LlmError):
        hand.answer(Verdict(allow=True), calls if alone else calls * 2)
    assert pane.pressed == pressed
