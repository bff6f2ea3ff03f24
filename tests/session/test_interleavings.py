"""Two editors and a person at one agent, in seeded orders. SESSION_SEEDS says how many."""

import os
from contextlib import suppress

import pytest

from lazy_llm.delivery import outbox
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.service import queue, resume, steer
from lazy_llm.session import events
from tests.harness.fake import CYCLE, ENTER, FakeEditor, unsent

SEEDS = int(os.environ.get("SESSION_SEEDS", 120))
STEPS = 60
PAUSES = [0, 0, 0.002, 0.01, 0.03, 0.1, 0.5, 3]


class Day:
    def __init__(self, agent, steers):
        self.steers, self.urgent = steers, set()
        self.agent, self.random = agent, agent.clock.random
        self.editors = [FakeEditor(agent), FakeEditor(agent)]
        self.written = {}  # each text, to its editor
        self.resent = set()
        agent.attended = self.random.random() < 0.5

    def send(self, editor):
        text = f"prompt {len(self.written):03}."
        self.written[text] = editor
        editor.session = editor.use("%1")
        if self.steers and self.random.random() < 0.4:
            self.urgent.add(text)
        editor.send(text, now=text in self.urgent)

    def take(self, _):
        self.agent.take()

    def mode(self, editor):
        editor.session = editor.use("%1")
        steer.set_mode(editor.caller, self.random.choice(["ask", "plan"]))

    def new(self, editor):
        editor.session = editor.use("%1")
        resume.new(editor.caller)

    def resend(self, editor):
        """A careful user: only what was never typed."""
        if prompts := [prompt for prompt in outbox.unsent() if not prompt.typed]:
            prompt = self.random.choice(prompts)
            self.resent.add(prompt.text)
            editor.session = editor.use("%1")
            with suppress(outbox.Taken):
                queue.resend(editor.caller, prompt.id)

    def output(self, _):
        self.agent.set(output=str(self.random.random()))

    def finish(self, _):
        self.agent.finish()

    def dialog(self, _):
        self.agent.set(dialog=True)
        self.agent.after(self.random.choice([0.02, 0.5, 4]), lambda: self.agent.set(dialog=False))

    def type(self, _):
        if self.agent.attended and not self.agent.dialog:
            self.agent.type(self.random.choice("x!"))
            self.agent.after(self.random.choice([0.2, 5]), lambda: self.erase(None))

    def erase(self, _):
        if self.agent.holder is None:
            self.agent.set(box="", shell_mode=False)

    def slow_hook(self, _):
        self.agent.hook_seconds = self.random.choice([0, 0, 0.05, 3])

    def failed_look(self, editor):
        editor.terminal.failing = self.random.randint(1, 3)

    def interrupt(self, editor):
        editor.session.interrupt()

    def close(self, editor):
        editor.session.close(Why.CLOSED())

    def run(self):
        acts = (
            [self.send] * 5
            + [self.finish] * 4
            + [self.output, self.dialog, self.type, self.erase, self.resend]
        )
        acts += [self.slow_hook, self.failed_look, self.interrupt, self.close]
        acts += [self.take, self.take, self.mode, self.mode, self.new] * self.steers
        for _ in range(STEPS):
            with suppress(LlmError):
                self.random.choice(acts)(self.random.choice(self.editors))
            self.agent.clock.sleep(self.random.choice(PAUSES))
        for _ in range(STEPS * 2):
            self.erase(None)
            self.finish(None)
            self.agent.clock.sleep(5)


@pytest.mark.parametrize("steers", [False, True])
@pytest.mark.parametrize("clock", range(SEEDS), indirect=True)
def test_no_prompt_is_lost_doubled_reordered_or_typed_at_a_dialog(clock, agent, caplog, steers):
    day = Day(agent, steers)
    day.run()
    # A key that lands between our last look and our Enter cannot be seen, and joins the end.
    received = [text.rstrip("x!") for text in agent.received]
    assert set(received) <= day.written.keys(), "mangled"
    assert len(received) == len(set(received)), "doubled"
    assert day.written.keys() - {*received, *unsent()} == set(), "lost"
    assert agent.ran_in_shell == []
    assert "edit" not in agent.modes_at_work, "a laxer mode in mid-turn"
    for editor in day.editors:
        own = [text for text in received if day.written[text] is editor and text not in day.resent]
        own = [text for text in own if text not in day.urgent]
        assert own == sorted(own), "reordered"
        assert set(editor.sent()) <= set(received), "reported as delivered"
        for typed, seen in editor.terminal.typed:
            places = ("idle", "busy") if typed in day.urgent else ("idle",)
            assert seen.lines[0] in places or not isinstance(typed, str), "pasted elsewhere"
            assert typed != CYCLE or seen.lines[0] != "dialog"
            if typed == ENTER:
                assert seen.lines[0] != "dialog"
                assert not agent.attended or seen.lines[2] in (*day.written, "/new "), (
                    "submitted unseen"
                )
        turns = [type(event) for event in editor.heard(events.TurnStarted | events.TurnEnded)]
        assert turns == [events.TurnStarted, events.TurnEnded] * (len(turns) // 2)
        for session in editor.sessions.all():
            assert (session.state in (State.READY, State.CLOSED), session.status.queue) == (
                True,
                (),
            )
            assert session.pending() == ()
    assert all(prompt.typed for prompt in outbox.unsent() if prompt.text in received)
    assert clock.timers() == [], "it polls"
    assert {record.message.rpartition("\n")[2] for record in caplog.records} <= {
        "TmuxError",
        "TerminalGone",
        "NotRunning",
    }
