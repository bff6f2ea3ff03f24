"""A marker agent's turn, read at the worst moment of its send."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from lazy_llm import api
from lazy_llm.agents import marker, registry
from lazy_llm.config import AgentOptions
from lazy_llm.delivery.events import State
from tests.harness import fake


class Repl(fake.Program):
    """Its footer says "idle" even with text in its box, so it looks ready until the Enter."""

    log = ()

    def enter(self):
        self.set(log=[*self.log, *f"> {self.box}".split("\n"), "Thinking"], box="", working=True)

    def finish(self, response=None):
        self.set(log=[*self.log[:-1], response], working=False)

    def screen(self):
        lines = [*self.log, *([] if self.working else [*self.box.split("\n"), "idle"])]
        return api.Screen(lines, lines)


@pytest.fixture
def agent(clock, tmp_path, monkeypatch):
    manifest = replace(fake.MANIFEST, load=lambda: marker.Marker)
    monkeypatch.setitem(registry.MANIFESTS, "fake", manifest)
    options = AgentOptions(cmd=fake.SPEC.options.cmd, ready=["^idle$"])
    monkeypatch.setattr(fake, "SPEC", replace(fake.SPEC, options=options))
    monkeypatch.setattr(marker, "time", SimpleNamespace(time=clock.wall))
    return Repl(clock, tmp_path)


@pytest.mark.parametrize("clock", range(4), indirect=True)
def test_what_is_read_before_the_receipt_is_not_the_whole_response(agent, editor):
    early, terminal = [], editor.terminal

    def read():
        conversation = editor.session.conversation()
        conversation.stale = True
        early.append(conversation.newest())

    terminal.before["press"] = lambda: terminal.before.update(screen=read)
    editor.send("question")
    editor.until(editor.sent)
    assert [(turn.response, turn.done) for turn in early] == [("Thinking", False)]
    agent.finish("The answer")
    editor.until(lambda: editor.session.state is State.READY)
    turn = editor.session.conversation().newest()
    assert (turn.response, turn.done) == ("The answer", True)
