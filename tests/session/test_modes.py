"""`:Llm mode` among turns, dialogs and prompts. The fake cycles through ask, edit and plan."""

import pytest

from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.service import steer
from lazy_llm.session import events
from lazy_llm.session.adjustments import UnknownMode
from tests.harness.fake import FakeAdapter, unsent


def postponed(editor):
    return [event.reason.kind for event in editor.heard(events.Postponed)]


def test_a_prompt_sent_right_after_runs_in_that_mode(agent, editor):
    steer.set_mode(editor.caller, "plan")
    editor.send("look")
    editor.until(lambda: agent.received)
    assert agent.modes_of == {"look": "plan"}
    assert editor.session.status.vitals.mode == "plan"
    assert postponed(editor) == []


def test_a_lax_route_waits_for_the_turn_and_goes_before_the_queue(clock, agent, editor):
    editor.start_turn("first")
    editor.send("queued")
    steer.set_mode(editor.caller, "plan")
    editor.send("urgent", now=True)
    clock.sleep(30)
    assert (agent.mode, postponed(editor), clock.timers()) == ("ask", [Why.WORKING], [])
    agent.turn_seconds = 1
    agent.finish()
    editor.until(lambda: len(agent.received) == 3)
    assert agent.modes_of == {"first": "ask", "urgent": "plan", "queued": "plan"}
    assert agent.modes_at_work == []


@pytest.mark.parametrize(("start", "goal"), [("edit", "plan"), ("plan", "edit"), ("edit", "ask")])
def test_a_safe_route_is_taken_in_mid_turn(agent, editor, start, goal):
    agent.set(mode=start)
    editor.start_turn("first")
    steer.set_mode(editor.caller, goal)
    editor.until(lambda: editor.heard(events.Adjusted))
    assert (agent.mode, agent.working, postponed(editor)) == (goal, True, [])


def test_an_adapter_can_ask_for_idleness(clock, agent, editor, monkeypatch):
    editor.start_turn("first")
    with monkeypatch.context() as patch:
        patch.setattr(FakeAdapter, "route", lambda *_: None)
        steer.set_mode(editor.caller, "edit")
        editor.until(lambda: postponed(editor))
    assert agent.mode == "ask"
    agent.finish()
    editor.until(lambda: agent.mode == "edit")


@pytest.mark.parametrize("obstacle", ["background", "dialog"])
def test_it_presses_nothing_until_an_obstacle_has_gone(clock, agent, editor, obstacle):
    editor.terminal.before["screen"] = lambda: agent.set(**{obstacle: True})
    steer.set_mode(editor.caller, "plan")
    clock.sleep(30)
    assert (editor.terminal.typed, len(postponed(editor))) == ([], 1)
    agent.set(**{obstacle: False})
    editor.until(lambda: agent.mode == "plan")


def test_a_turn_that_another_editor_starts_under_the_lock_is_seen(clock, agent, editor):
    agent.holder = object()
    steer.set_mode(editor.caller, "plan")
    clock.sleep(1)
    agent.type("theirs")
    agent.enter()
    agent.holder = None
    editor.until(lambda: postponed(editor))
    assert editor.terminal.typed == []


def test_only_the_last_of_the_modes_that_wait_is_set(agent, editor):
    editor.start_turn("first")
    steer.set_mode(editor.caller, "plan")
    editor.until(lambda: postponed(editor))
    editor.send("next")
    steer.set_mode(editor.caller, "ask")
    editor.until(lambda: len(editor.heard(events.Adjusted)) == 2)
    agent.finish()
    editor.until(lambda: len(agent.received) == 2)
    assert agent.modes_of["next"] == "ask"


def test_prompts_are_kept_where_the_mode_is_not_set(agent, editor):
    agent.cycles = False
    steer.set_mode(editor.caller, "plan", ticket="t")
    editor.send("waiting", after=["t"])
    editor.until(lambda: editor.heard(events.Adjusted))
    editor.send("on its way", after=["t"])
    editor.send("after the notice")
    editor.until(lambda: agent.received)
    assert editor.shelved() == [("waiting", Why.NOT_ADJUSTED), ("on its way", Why.NOT_ADJUSTED)]
    assert (agent.received, unsent()) == (["after the notice"], ["waiting", "on its way"])


def test_a_prompt_is_kept_after_an_unknown_mode(agent, editor):
    with pytest.raises(UnknownMode, match="ask, edit, plan"):
        steer.set_mode(editor.caller, "paln", ticket="t")
    editor.send("look", after=["t"])
    editor.until(editor.shelved)
    assert (agent.received, unsent()) == ([], ["look"])


def test_a_mode_does_not_outlive_its_agent(agent, editor):
    editor.start_turn("first")
    steer.set_mode(editor.caller, "plan")
    agent.set(running=False)
    editor.until(lambda: editor.session.state is State.CLOSED and editor.heard(events.Adjusted))
    assert editor.heard(events.Adjusted)[0].adjustment.ticket.failure
    editor.send("again")
    editor.until(lambda: editor.terminals[-1].root.modes_of == {"again": "ask"})


def test_an_agent_that_is_not_running_starts_in_that_mode(agent, editor):
    agent.set(running=False)
    editor.until(lambda: editor.session.state is State.CLOSED)
    steer.set_mode(editor.caller, "plan")
    editor.send("look")
    editor.until(lambda: editor.terminals[-1].root.modes_of == {"look": "plan"})
