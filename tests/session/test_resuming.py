"""Which copy `:Llm resume` and `:Llm new` use, and where the prompts around them go."""

import pytest

from lazy_llm import api
from lazy_llm.delivery.reasons import Why
from lazy_llm.service import resume, steer
from lazy_llm.session import discovery, events
from tests.harness.fake import SPEC, FakeAdapter, unsent

pytestmark = pytest.mark.usefixtures("past")


@pytest.fixture
def no_command(monkeypatch):
    monkeypatch.setattr(FakeAdapter, "resume_command", lambda *_: None)


def places(editor):
    """For each program so far: whether it runs, and the conversation of each of its prompts."""
    return [(one.root.running, one.root.conversations_of) for one in editor.terminals]


def test_an_idle_copy_switches_in_place_and_old_turns_are_no_news(clock, agent, editor):
    clock.sleep(120)
    agent.archive["old"][:0] = [api.Turn("00", "elsewhere", "Yes.", clock.wall() - 5)]
    resume.resume(editor.caller, "ol")
    editor.start_turn("more")
    assert places(editor) == [(True, {"more": "old"})]
    assert (editor.heard(events.Responded), unsent()) == ([], [])


def test_a_copy_that_shows_it_or_is_about_to_is_only_targeted(clock, agent, editor):
    assert resume.resume(editor.caller, "old")
    assert not resume.resume(editor.caller, "old")
    clock.sleep(5)
    assert not resume.resume(editor.caller, "old")
    assert [keys for keys, _ in editor.terminal.typed] == ["/resume old ", b"\r"]


@pytest.mark.usefixtures("no_command")
def test_an_idle_copy_of_ours_is_replaced(agent, editor):
    resume.resume(editor.caller, "old")
    editor.send("more")
    editor.until(editor.sent)
    assert places(editor) == [(False, {}), (True, {"more": "old"})]
    assert list(editor.sessions.named) == ["fake"]


@pytest.mark.usefixtures("no_command")
@pytest.mark.parametrize("state", [{"box": "draft"}, {"working": True}, {"background": True}, {}])
def test_a_copy_with_something_to_lose_is_left_running(agent, editor, state, monkeypatch):
    if state:
        vars(agent).update(state)  # too late for the session to have seen
    else:
        editor.terminal.tag = ""  # started by hand
        monkeypatch.setattr(discovery, "identify", lambda terminal, *_: (SPEC, terminal.root))
    resume.resume(editor.caller, "old")
    editor.send("more")
    editor.until(editor.sent)
    assert places(editor) == [(True, {}), (True, {"more": "old"})]


def test_a_prompt_is_kept_where_the_agent_does_not_switch(agent, editor):
    agent.switches = False
    resume.resume(editor.caller, "old")
    editor.send("more")
    editor.until(editor.shelved)
    assert (editor.shelved(), agent.received) == ([("more", Why.NOT_ADJUSTED)], [])


def test_new_keeps_its_place_among_prompts_and_modes(agent, editor):
    editor.start_turn("one")
    editor.send("two")
    resume.new(editor.caller)
    steer.set_mode(editor.caller, "plan")
    editor.send("three", now=True)
    agent.turn_seconds = 1
    agent.finish()
    editor.until(lambda: len(agent.received) == 3)
    assert agent.modes_of == {"one": "ask", "two": "ask", "three": "plan"}
    assert [name == "first" for name in agent.conversations_of.values()] == [True, True, False]


def test_new_waits_for_a_draft(agent, editor):
    agent.set(box="mine")
    resume.new(editor.caller)
    editor.until(lambda: editor.heard(events.Postponed))
    assert (agent.box, agent.conversation) == ("mine", "first")
    agent.set(box="")
    editor.until(lambda: agent.conversation != "first")


def test_an_id_must_name_one_conversation(agent, editor):
    agent.archive["older"] = agent.archive["old"]
    with pytest.raises(resume.NoSuchConversation, match="old, older"):
        resume.resume(editor.caller, "o")
    with pytest.raises(resume.NoSuchConversation, match="'x'"):
        resume.resume(editor.caller, "x")
    assert editor.terminal.typed == []
