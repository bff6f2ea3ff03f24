"""How a turn ended, and what the user is told of it."""

import pytest

from lazy_llm.conversation.steps import Outcome
from lazy_llm.delivery.reasons import Why
from lazy_llm.session import events
from lazy_llm.session.events import Ending


def endings(editor, kind=events.TurnEnded):
    return [event.ending for event in editor.heard(kind)]


@pytest.mark.parametrize(("text", "kind"), [("", Why.NO_RESPONSE), ("Half", Why.TURN_FAILED)])
def test_a_failure_is_told_once_with_its_error(clock, agent, editor, text, kind):
    editor.start_turn("hello")
    agent.finish(text, Outcome.FAILED, "400:\nno credit")
    clock.sleep(5)
    failed = Ending(Outcome.FAILED, "400: no credit")
    assert endings(editor) == [failed]
    assert endings(editor, events.Responded) == [failed] * bool(text)
    (warned,) = editor.heard(events.Warned)
    assert warned.reason.kind is kind
    assert warned.reason.endswith("400: no credit")


@pytest.mark.parametrize("records", [True, False])
def test_an_interrupt_marks_its_own_turn_and_no_other(clock, agent, editor, records):
    agent.records = records
    editor.start_turn("one")
    editor.session.interrupt()
    editor.until(lambda: endings(editor))
    editor.start_turn("two")
    agent.finish()
    clock.sleep(5)
    assert endings(editor) == [Ending(Outcome.INTERRUPTED), Ending()]
    assert editor.heard(events.Warned) == []


def test_an_exit_in_mid_turn_is_a_failure(agent, editor):
    editor.start_turn("hello")
    agent.set(running=False)
    editor.until(lambda: endings(editor))
    assert endings(editor) == [Ending(Outcome.FAILED, "it exited")]
