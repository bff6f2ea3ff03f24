"""`:LlmSend!`: a prompt that joins the running turn."""

from dataclasses import replace

import pytest

from lazy_llm.delivery.reasons import Why
from lazy_llm.session import events
from tests.harness.fake import ENTER, unsent


def holds(editor):
    return [event.reason.kind for event in editor.heard(events.Held)]


def test_it_passes_the_queue_and_is_confirmed_only_by_the_record(clock, agent, editor):
    editor.start_turn("first")
    editor.send("later")
    editor.send("one", now=True)
    editor.send("two", now=True)
    clock.sleep(600)
    assert (agent.queued, editor.sent(), clock.timers()) == (["one"], ["first"], [])
    for count in (2, 3):
        editor.until(lambda: agent.queued)
        agent.take()
        editor.until(lambda count=count: len(editor.sent()) == count)
    agent.finish()
    editor.until(lambda: len(editor.sent()) == 4)
    assert agent.received == ["first", "one", "two", "later"]
    assert (unsent(), editor.heard(events.Warned)) == ([], [])


def test_it_is_an_ordinary_send_when_the_agent_is_idle(agent, editor):
    editor.send("hello", now=True)
    editor.until(editor.sent)
    assert agent.received == ["hello"]


def test_it_goes_first_where_the_agent_takes_no_input(agent, editor):
    agent.steers = False
    editor.start_turn("first")
    editor.send("later")
    editor.send("urgent", now=True)
    editor.until(lambda: holds(editor))
    assert (holds(editor), agent.queued) == ([Why.NO_STEERING], [])
    agent.turn_seconds = 1
    agent.finish()
    editor.until(lambda: agent.received == ["first", "urgent", "later"])


@pytest.mark.parametrize(
    ("field", "value", "kind"), [("dialog", True, Why.DIALOG), ("box", "mine", Why.DRAFT)]
)
def test_it_waits_at_a_dialog_or_a_draft(agent, editor, field, value, kind):
    editor.start_turn("first")
    editor.terminal.before["screen"] = lambda: agent.set(**{field: value})
    editor.send("urgent", now=True)
    editor.until(lambda: holds(editor))
    assert (holds(editor), agent.lost, agent.queued) == ([kind], [], [])
    agent.set(dialog=False, box="")
    editor.until(lambda: agent.queued == ["urgent"])


def test_no_enter_follows_into_a_dialog_that_took_the_paste(agent, editor):
    editor.start_turn("first")
    editor.terminal.typed.clear()
    editor.terminal.before["paste"] = lambda: agent.set(dialog=True)
    editor.send("urgent", now=True)
    editor.until(editor.shelved)
    assert editor.shelved() == [("urgent", Why.UNSUBMITTED)]
    assert ENTER not in [keys for keys, _ in editor.terminal.typed]


def test_a_turn_that_ends_under_the_paste_gets_it_once(agent, editor):
    editor.start_turn("first")
    editor.terminal.before["paste"] = agent.finish
    editor.send("urgent", now=True)
    editor.until(lambda: len(editor.sent()) == 2)
    assert agent.received == ["first", "urgent"]


@pytest.mark.parametrize("hands_back", [True, False])
def test_after_an_interrupt_it_arrives_once_or_is_kept(clock, agent, editor, hands_back):
    agent.hands_back = hands_back
    editor.start_turn("first")
    editor.send("urgent", now=True)
    editor.until(lambda: agent.queued)
    editor.session.interrupt()
    clock.sleep(60)
    assert agent.received == ["first"] + ["urgent"] * (not hands_back)
    assert editor.shelved() == [("urgent", Why.UNTAKEN)] * hands_back


def test_an_enter_that_is_never_taken_keeps_the_prompt(agent, editor):
    editor.start_turn("first")
    agent.enter = lambda: None
    editor.send("urgent", now=True)
    editor.until(editor.shelved)
    assert editor.shelved() == [("urgent", Why.STUCK)]


def test_the_part_of_a_turn_before_it_is_not_the_agent_finishing(clock, agent, editor):
    editor.start_turn("first")
    agent.turns[0] = replace(agent.turns[0], response="So far")
    editor.send("urgent", now=True)
    editor.until(lambda: agent.queued)
    agent.take()
    clock.sleep(5)
    agent.finish()
    clock.sleep(5)
    assert [event.goes_on for event in editor.heard(events.Responded)] == [True, False]
