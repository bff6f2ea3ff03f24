"""OpenCode's recorded screens, with a half-drawn one just before the Enter."""

from dataclasses import replace

import pytest

from lazy_llm.agents.opencode.adapter import OpenCode
from lazy_llm.agents.registry import MANIFESTS
from lazy_llm.delivery.reasons import Why
from lazy_llm.terminals import keys
from tests.harness import fake
from tests.harness.fixtures import screens

DRAFT, BUSY, PERMISSION = (screens("opencode", name)[0] for name in ("draft", "busy", "permission"))
TORN, TEXT = replace(DRAFT, lines=DRAFT.lines[:5]), "a\nb\nc"


def box(text):
    lines = [line.replace("half a thought", text.ljust(14)) for line in DRAFT.lines]
    return replace(DRAFT, lines=lines, typed=lines)


class Recorded(OpenCode):
    conversation = fake.FakeAdapter.conversation


@pytest.fixture
def send(agent, monkeypatch, tmp_path):
    """After the paste the screen is torn for a while, and then shows `after`."""
    monkeypatch.setitem(MANIFESTS, "fake", replace(fake.MANIFEST, load=lambda: Recorded))
    agent.argv, agent.environ = list, lambda: {"HOME": str(tmp_path)}

    def send(after):
        def pasted(text):
            agent.set(box=text, screen=lambda: TORN)
            agent.after(0.5, lambda: agent.set(screen=lambda: after))

        def press(pressed):
            editor.pressed.append(pressed)
            agent.screen = lambda: BUSY
            agent.enter()

        agent.screen, agent.type = lambda: box(""), pasted
        editor = fake.FakeEditor(agent)
        editor.pressed, editor.terminal.press = [], press
        editor.send(TEXT)
        editor.until(lambda: editor.sent() or editor.shelved())
        return editor

    return send


def test_the_space_after_a_folded_paste_is_erased_all_the_same(send):
    editor = send(box("[Pasted ~3 lines]"))
    assert (editor.sent(), editor.pressed) == ([TEXT], [keys.BACKSPACE + keys.ENTER])


def test_a_dialog_behind_the_torn_screen_gets_no_enter(send):
    editor = send(PERMISSION)
    assert (editor.shelved(), editor.pressed) == ([(TEXT, Why.UNSUBMITTED)], [])
