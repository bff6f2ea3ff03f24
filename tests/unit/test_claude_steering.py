"""Claude Code's modes, views and resume, and the text that it is drawing."""

from dataclasses import replace
from itertools import cycle

import pytest

from lazy_llm.agents.claude import display, modes, store, streaming
from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES
from tests.unit.test_claude_setups import box, copy, write

__all__ = ["copy"]

TEXT = "Head\n\nSome bold text, 漢字."
FOOTERS = {
    "manual": "⏸ manual mode on",
    "accept-edits": "⏵⏵ accept edits on",
    "plan": "⏸ plan mode on",
    "auto": "⏵⏵ auto mode on",
}


def recorded(name):
    return Screen.of((FIXTURES / "claude" / "screens" / f"{name}.txt").read_text(encoding="utf-8"))


def in_mode(mode, state=State.BUSY, draft=""):
    return Observation(state, draft=draft, screen=box(below=FOOTERS[mode]))


class Keyboard:
    """A terminal and a console. Each key brings the next of these looks."""

    def __init__(self, agent, looks):
        self.looks, self.pressed = iter(looks), []
        self.seen = next(self.looks)
        agent.seat.terminal.press = self.press

    def press(self, key):
        self.pressed.append(key)
        self.seen = next(self.looks)

    def look(self):
        return self.seen

    def until_seen(self, test):
        assert test(self.seen)
        return self.seen


@pytest.mark.parametrize("name", ["text", "queued", "tasks", "panel", "classic"])
def test_streaming_text_comes_without_what_surrounds_it(name):
    assert streaming.text(recorded(name)) == TEXT


def test_other_ends_of_the_conversation():
    assert streaming.text(recorded("tool")) == streaming.text(recorded("done")) == ""
    assert streaming.text(recorded("scrolled")).endswith("\n- line 1500 of a long answer")
    assert streaming.text(recorded("retry")).endswith("(ECONNREFUSED) · attempt 3/10")


def test_screen_reader_mode():
    def screen(above):
        return Screen.of(f"you: go\n{above}\nplan mode on  ·  esc to interrupt\n$\n[plan mode on]")

    assert streaming.plain_text(screen("claude: one\n\ntwo")) == "one\n\ntwo"
    assert streaming.plain_text(screen("claude: one\ntool: Bash (ls)\nRunning…")) == ""
    assert modes.shown(screen(""), screen_reader=True) == "plan"
    assert display.read_plain(screen("")) == Observation(State.READY)


@pytest.mark.parametrize("name", ["transcript-view", "transcript-view-working"])
def test_the_transcript_view_holds_prompts_but_hides_no_dialog(copy, name):
    copy.session("one")
    seen = copy.agent().observe(recorded(name), Context(0))
    assert (seen.state, seen.why) == (State.WAITING, Why.VIEW)
    assert "one.jsonl" in [path.name for path in seen.watch]
    copy.session("one", status="waiting", waitingFor="permission prompt")
    assert copy.agent().observe(recorded(name), Context(0)).why is Why.PERMISSION


@pytest.mark.parametrize(
    ("footer", "mode"),
    [
        ("-- INSERT -- ⏵⏵ accept edits on · ← for ag…", "accept-edits"),
        ("⏸ plan of mine\n  ⏵⏵ don't ask on", "dont-ask"),
        ("plan mode on", None),
    ],
)
def test_the_footer_names_the_mode(footer, mode):
    assert modes.shown(box(above="⏸ plan mode on", below=footer), screen_reader=False) == mode


def test_routes(copy):
    agent = copy.agent()
    assert agent.route("plan", in_mode("accept-edits")) is None
    assert agent.route("auto", in_mode("manual")) == ["accept-edits", "plan"]
    assert agent.route("plan", in_mode("manual", State.READY)) == []
    assert agent.route("plan", in_mode("manual", State.READY, "a draft")) == ["accept-edits"]
    assert agent.route("manual", in_mode("plan", State.READY)) == ["auto"]
    write(copy.folder / "settings.json", {"disableAutoMode": "disable"})
    assert agent.route("manual", in_mode("plan", State.READY)) == []
    write(copy.folder / "settings.json", {"permissions": {"defaultMode": "bypassPermissions"}})
    assert agent.route("auto", in_mode("plan")) == ["bypass"]


def test_a_mode_that_the_key_skips_leaves_it_as_it_was(copy):
    agent, order = copy.agent(), ("manual", "accept-edits", "plan")
    keyboard = Keyboard(agent, (in_mode(mode, State.READY) for mode in cycle(order)))
    with pytest.raises(LlmError, match="it is in manual mode"):
        agent.set_mode("auto", keyboard.seen, keyboard)
    assert keyboard.pressed == [b"\x1b[Z"] * 3


def test_the_key_is_not_pressed_at_a_dialog(copy):
    agent, seen = copy.agent(), in_mode("manual")
    keyboard = Keyboard(agent, [replace(seen, state=State.WAITING, hold=Why.PERMISSION())])
    with pytest.raises(LlmError, match="asks for permission"):
        agent.set_mode("accept-edits", seen, keyboard)
    assert not keyboard.pressed


def test_only_the_flag_resumes_a_conversation_of_another_folder(copy):
    agent, name = copy.agent(), "0b755a01-1e1c-4d67-8946-bf2085107e84"
    path = store.project_dir(copy.env, copy.folder) / f"{name}.jsonl"
    assert agent.resume_arguments(Transcript(path)) == ("--resume", name)
    assert agent.resume_command(Transcript(path)) is None
    write(path, "")
    assert agent.resume_command(Transcript(path)) == f"/resume {name}"
    with pytest.raises(LlmError, match="session id"):
        agent.resume_arguments(Transcript(path.with_name("--copy.jsonl")))
