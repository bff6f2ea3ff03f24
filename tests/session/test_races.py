"""What may happen at the worst moment of a send. No real agent can be timed so exactly."""

from dataclasses import replace

import pytest

from lazy_llm.delivery import outbox
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.service import pull, queue, send, target
from lazy_llm.session import events
from tests.harness.fake import ENTER, FakeEditor, Program, unsent

pytestmark = pytest.mark.parametrize("clock", range(4), indirect=True)


@pytest.mark.parametrize("records", [True, False])
def test_a_prompt_that_a_dialog_swallows_is_kept(agent, editor, records):
    agent.records = records
    editor.terminal.before["paste"] = lambda: agent.set(dialog=True)
    editor.send("precious")
    editor.until(editor.shelved)
    assert (agent.lost, editor.sent(), unsent()) == (["precious"], [], ["precious"])
    editor.until(lambda: editor.session.state is State.WAITING)


def test_a_suspended_agent_has_not_taken_the_prompt(agent, editor):
    agent.records = False
    editor.terminal.before["press"] = lambda: agent.set(suspended=True, box="")
    editor.send("precious")
    editor.until(editor.shelved)
    assert editor.shelved() == [("precious", Why.UNCONFIRMED)]


@pytest.mark.parametrize("late", [0, 0.02, 0.035, 0.05])
def test_an_interrupt_never_hits_the_prompt_that_waited(clock, agent, editor, late):
    for text in ("first", "next"):
        editor.send(text)
    editor.until(lambda: editor.sent() and editor.session.state is State.BUSY)
    agent.finish()
    clock.until(lambda: len(agent.received) > 1, late)
    editor.session.interrupt()
    editor.until(lambda: len(editor.sent()) == 2)
    clock.sleep(10)
    assert (agent.received, agent.interrupted) == (["first", "next"], [])
    assert [event.reason.kind for event in editor.heard(events.Warned)] == [Why.TURN_OVER]


def test_an_interrupt_straight_after_a_send_is_for_that_prompt(agent, editor):
    editor.send("oops")
    target.interrupt(editor.caller)
    editor.until(lambda: agent.interrupted == ["oops"])


@pytest.mark.parametrize(("written", "note"), [("", "pull.newer"), ("Half", "pull.partial")])
def test_a_pull_before_the_receipt_says_that_more_is_coming(agent, editor, written, note):
    editor.send("first")
    editor.until(editor.sent)
    agent.finish()
    editor.until(lambda: editor.session.state is State.READY)
    notes = []

    def pull_now():
        agent.turns[0] = replace(agent.turns[0], response=written)
        notes.append([one.kind for one in pull.pull(pull.Source.of(editor.session), "")[1]])

    editor.terminal.before["paste"] = lambda: editor.terminal.before.update(screen=pull_now)
    editor.send("second")
    editor.until(lambda: notes)
    assert notes == [[note]]


@pytest.mark.parametrize("failures", [1, 8])
def test_a_failed_look_is_tried_again(clock, agent, editor, failures):
    editor.send("first")
    editor.until(lambda: editor.sent() and editor.session.state is State.BUSY)
    clock.sleep(1)
    editor.terminal.failing = failures
    agent.finish()
    editor.until(lambda: editor.session.state is State.READY)
    clock.sleep(1)
    assert clock.timers() == []


@pytest.mark.parametrize("call", ["screen", "paste"])
def test_a_failed_look_does_not_fail_a_send(agent, editor, call):
    editor.terminal.before[call] = lambda: setattr(editor.terminal, "failing", 2)
    agent.attended = True
    editor.send("hello")
    editor.until(editor.sent)
    assert agent.received == ["hello"]


def written_by_lua(text):
    prompt = outbox.Prompt(text=text, status="unsent")
    outbox.storage.write(outbox.storage.state_dir() / "outbox" / f"{prompt.id}.json", prompt)
    return prompt.id


@pytest.mark.parametrize("meanwhile", [0, 5])
def test_a_prompt_that_another_editor_has_resent_goes_once(clock, agent, editor, meanwhile):
    agent.turn_seconds, id = 0.1, written_by_lua("once")
    queue.resend(FakeEditor(agent).caller, id)
    clock.sleep(meanwhile)
    with pytest.raises(send.NotSent) as refusal:
        send.send(editor.caller, id, ["once"], kept=True)
    clock.sleep(10)
    assert (type(refusal.value.cause), agent.received, unsent()) == (outbox.Taken, ["once"], [])


def test_a_prompt_that_the_host_has_taken_cannot_be_resent(agent, editor):
    send.send(editor.caller, id := written_by_lua("once"), ["once"], kept=True)
    with pytest.raises(outbox.Taken):
        outbox.claim(id)


def test_a_failing_listener_harms_nothing(agent, caplog):
    def broken(session, event):
        raise RuntimeError

    agent.turn_seconds, editor = 0.1, FakeEditor(agent, listeners=[broken])
    for text in ("one", "two"):
        editor.send(text)
    editor.until(lambda: len(editor.heard(events.Responded)) == 2)
    assert (agent.received, unsent()) == (["one", "two"], [])
    assert "in broken" in caplog.text


def test_closing_an_agent_in_mid_send_holds_nobody_up(clock, agent, tmp_path):
    other = Program(clock, tmp_path)
    editor, agent.deaf = FakeEditor(agent, other), True
    editor.send("unheard")
    editor.until(lambda: agent.lost)
    began = clock.now()
    target.close(editor.caller)
    editor.use("%2")
    editor.send("for the other")
    editor.until(lambda: other.received and editor.shelved())
    assert clock.now() - began < 0.5
    assert editor.shelved() == [("unheard", Why.UNCONFIRMED)]


def test_a_prompt_that_a_closed_agent_records_as_it_exits_leaves_the_list(agent, editor):
    agent.hook_seconds = 1
    editor.terminal.close = lambda: agent.after(2, lambda: agent.set(running=False))
    editor.send("late")
    editor.until(lambda: agent.hook_runs)
    target.close(editor.caller)
    editor.until(lambda: unsent() == ["late"])
    editor.until(lambda: unsent() == [])
    assert agent.received == ["late"]


@pytest.mark.parametrize(("text", "draft"), [("?", "half a thought"), ("fix the test", "t")])
def test_a_stranger_s_draft_gets_no_enter(agent, editor, text, draft):
    agent.attended = True
    editor.terminal.before["paste"] = lambda: agent.set(box=draft, deaf=True)
    editor.send(text)
    editor.until(editor.shelved)
    assert (agent.received, agent.box) == ([], draft)


@pytest.mark.parametrize("kind", ["text", "command"])
@pytest.mark.parametrize("key", ["!", "x"])
@pytest.mark.parametrize("after_paste", [False, True])
def test_a_key_of_the_user_s_never_goes_along(agent, editor, kind, key, after_paste):
    agent.attended = True
    editor.terminal.before["paste"] = lambda: agent.after(
        0.03 * after_paste, lambda: agent.type(key)
    )
    editor.send("rm -rf build", kind=kind)
    editor.until(editor.shelved)
    assert (agent.received, agent.ran_in_shell) == ([], [])
    assert editor.shelved() == [("rm -rf build", Why.UNSUBMITTED)]


def test_where_nobody_can_type_the_enter_goes_with_the_paste(agent, editor):
    editor.send("hello")
    editor.until(editor.sent)
    (_, seen_at_paste), (key, seen_at_enter) = editor.terminal.typed
    assert (key, seen_at_enter) == (ENTER, seen_at_paste)


def test_an_enter_that_was_dropped_is_repeated(agent, editor):
    agent.attended, enter = True, agent.enter
    agent.enter = lambda: setattr(agent, "enter", enter)
    editor.send("hello")
    editor.until(editor.sent)
    assert agent.received == ["hello"]


@pytest.mark.parametrize("seconds", [0, 1, 40])
def test_a_hook_that_blocks_runs_once_and_is_quoted(agent, editor, seconds):
    agent.hook_blocks, agent.hook_seconds = True, seconds
    editor.send("a secret")
    editor.until(editor.shelved)
    assert (agent.hook_runs, editor.shelved()) == (["a secret"], [("a secret", Why.BLOCKED)])
    assert "no secrets" in outbox.unsent()[0].reason


def test_a_slow_hook_only_delays_the_queue(agent, editor):
    agent.hook_seconds, agent.turn_seconds = 40, 0.1
    for text in ("one", "two"):
        editor.send(text)
    editor.until(lambda: len(editor.heard(events.Responded)) == 2)
    assert (editor.sent(), editor.heard(events.Warned)) == (["one", "two"], [])


def test_a_prompt_forced_into_a_long_turn_is_never_called_unsent(clock, agent, editor):
    editor.send("long")
    editor.until(editor.sent)
    queue.resend(editor.caller, editor.send("forced"), force=True)
    clock.sleep(300)
    assert (agent.queued, unsent(), editor.session.state) == (["forced"], [], State.BUSY)
    agent.finish()
    editor.until(lambda: editor.sent() == ["long", "forced"])
    assert (agent.received, editor.shelved()) == (["long", "forced"], [])


@pytest.mark.parametrize("witness", ["the same editor", "a later one"])
def test_an_unconfirmed_prompt_that_turns_up_leaves_the_list(clock, agent, editor, witness):
    def by_hand(text):
        agent.set(deaf=False, box=text, turn_seconds=0.1)
        agent.enter()
        clock.sleep(5)

    agent.deaf = True
    editor.send("yes")
    editor.until(editor.shelved)
    by_hand("yes, but not that")
    assert unsent() == ["yes"]
    if witness == "a later one":
        editor.session.close(Why.CLOSED())
    by_hand("yes")
    editor = FakeEditor(agent) if witness == "a later one" else editor
    editor.until(lambda: editor.heard(events.TurnedUp))
    assert unsent() == []
