"""Each turn's start and end are told once, with or without text, whoever typed the prompt."""

import pytest

from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery.events import State
from lazy_llm.session.events import Responded, TurnEnded, TurnStarted
from tests.harness.fake import FakeEditor


def by_hand(agent, text):
    agent.type(text)
    agent.enter()


def told(editor):
    editor.clock.sleep(5)
    return editor.heard(TurnStarted | TurnEnded)


@pytest.mark.parametrize("response", ["An answer.", ""])
@pytest.mark.parametrize("ours", [True, False])
def test_a_turn_starts_and_ends(agent, editor, ours, response):
    editor.send("hello") if ours else by_hand(agent, "hello")
    assert told(editor) == [TurnStarted("hello")]
    agent.finish(response)
    assert told(editor) == [TurnStarted("hello"), TurnEnded("hello", response)]
    assert len(editor.heard(Responded)) == bool(response)
    assert editor.session.unanswered == (ours and not response)


def test_a_turn_that_begins_between_a_look_and_the_read_is_not_over(clock, agent, editor):
    told(editor)
    agent.set(turns=[Turn("1", "hello", "", clock.wall(), done=False)])  # the screen is still idle
    clock.sleep(0.1)
    agent.set(working=True)
    assert told(editor) == [TurnStarted("hello")]
    agent.finish("Done.")
    assert told(editor) == [TurnStarted("hello"), TurnEnded("hello", "Done.")]


def test_turns_that_follow_each_other_unseen_are_each_told(agent, editor):
    for text in ("one", "two", "three"):
        by_hand(agent, text)
        agent.finish(text.upper())
    assert told(editor) == [
        event
        for text in ("one", "two", "three")
        for event in (TurnStarted(text), TurnEnded(text, text.upper()))
    ]


def test_only_the_turn_under_way_is_told_to_one_who_comes_late(clock, agent):
    by_hand(agent, "old")
    agent.finish()
    clock.sleep(5)
    by_hand(agent, "new")
    editor = FakeEditor(agent)
    agent.finish("Done.")
    assert told(editor) == [TurnStarted("new"), TurnEnded("new", "Done.")]


def test_a_turn_that_the_record_drops_still_ends(agent, editor):
    editor.send("fails")
    told(editor)
    agent.set(turns=[], working=False)
    assert told(editor) == [TurnStarted("fails"), TurnEnded("fails", "")]


def test_a_turn_ends_when_the_agent_exits(agent, editor):
    editor.send("hello")
    told(editor)
    agent.set(running=False)
    assert told(editor) == [TurnStarted("hello"), TurnEnded("hello", "")]
    assert editor.session.state is State.CLOSED


def test_with_no_transcript_the_screen_tells(agent, editor):
    agent.records, agent.turn_seconds = False, 1
    editor.send("ours")
    told(editor)
    by_hand(agent, "theirs")
    assert told(editor) == [
        TurnStarted("ours"),
        TurnEnded("ours", ""),
        TurnStarted(""),
        TurnEnded("", ""),
    ]
    assert not editor.session.unanswered
