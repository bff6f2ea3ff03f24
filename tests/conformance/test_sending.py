"""A prompt arrives once, whole, and only at the agent's prompt."""

import re

import psutil
import pytest

from tests.conformance import steps

ESCAPE = re.compile(r"\A[\\\u200b]")  # one backslash or zero-width space


@pytest.mark.core
def test_cold_start_then_three_sends_during_a_turn(world, editor):
    first = "first line [[hold go]]\n\n  indented\nfourth\nlast line"
    editor.send(first)
    world.until(lambda: world.received() == [first])
    for word in ("one", "two", "three"):
        editor.command(f"LlmSend {word}")
    editor.wait_state("BUSY", queued=3)
    editor.wait_kind("held.working")
    steps.pull_error(editor, "5", "still writing")
    assert world.received() == [first]
    steps.open_gate(world, "go")
    replies = editor.wait_responses(4)
    assert world.received() == [first, "one", "two", "three"]
    assert replies == [
        f"Reply to: {text}" for text in ("first line [[hold go]]", "one", "two", "three")
    ]
    editor.wait_state("READY")
    assert editor.queue() == []


def test_text_stays_text(world, editor, profile):
    texts = [
        "!touch x",
        "/clear up this doubt",
        "ends in a backslash \\",
        "look at @READ",
        "costs $skill",
        "?",
    ]
    texts += ["exit", "/usr/bin is a path", "  !touch x"]
    texts += [
        "see shot.png",
        "naïve 日本語 🎉 #{pane_id} $(touch x);",
        "\n".join(f"line {n}" for n in range(3000)),
    ]
    for text in texts:
        editor.ask(text)
    assert [ESCAPE.sub("", text.strip(" ")) for text in world.received()] == [
        text.strip(" ") for text in texts
    ]
    editor.lua(r"require('lazy_llm').send('a\27[201~\3b\r\nc\255d\tx')")
    editor.wait_responses(len(texts) + 1)
    assert world.received()[-1] == f"a␛[201~␃b\nc\\xffd{profile.tab}x"
    editor.wait_kind("prompt.altered", naming="␛")
    if profile.tab != "\t":
        editor.wait_kind("prompt.altered", naming="tab")
    assert not (world.project / "x").exists()


def test_one_megabyte_arrives_whole(world, editor):
    text = "\n".join(f"{n:07} " + "word " * 18 + "e" for n in range(10_000))
    editor.send(text)
    world.until(world.received, seconds=180)
    assert world.received() == [text]
    editor.until(lambda: editor.queue() == [])


def test_a_send_waits_at_a_permission_dialog(world, editor, profile):
    editor.send("do it [[run]]")
    editor.wait_state("WAITING")
    editor.until(lambda: profile.permission in editor.agent_screen())
    editor.send("1")
    editor.wait_kind("held.permission")
    editor.wait_state("WAITING", queued=1)
    editor.request("queue.resend", id=editor.request("queue.list")[0]["id"], force=True)
    editor.wait_kind("warned.not_forced")
    assert profile.permission in editor.agent_screen()
    editor.agent_type(profile.deny)
    world.until(lambda: world.received() == ["do it [[run]]", "1"])
    assert not (world.project / "made-by-agent.txt").exists()


def test_a_send_waits_at_the_trust_dialog(world, start, profile):
    editor = start(env={"RIG_FIRST_RUN": "1"})
    editor.send("hello")
    editor.wait_state("WAITING", queued=1)
    editor.wait_kind("held.trust")
    assert profile.trust in editor.agent_screen()
    assert world.received() == []
    pressed = [None]

    def accept():
        """Claude Code ignores an early Enter and undoes an early move, maybe unseen.

        So only a move is repeated.
        """
        screen = editor.agent_screen()
        keys = next((keys for keys, before in profile.accept_trust if before in screen), None)
        if keys and (keys != pressed[-1] or "\r" not in keys):
            pressed.append(keys)
            editor.agent_type(keys)

    editor.until(lambda: world.received() or accept())
    editor.wait_responses(1)
    assert world.received() == ["hello"]


def test_a_draft_holds_the_queue_and_copy_mode_does_not(world, editor, profile, backend):
    editor.ask("first")
    steps.type_draft(editor, "half a thought")
    editor.send("second\n!touch x")
    editor.wait_kind("held.draft")
    assert "half a thought" in editor.agent_screen()
    assert world.received() == ["first"]
    editor.agent_type(profile.erase)
    editor.wait_responses(2)
    editor.wait_state("READY")
    if backend == "tmux":
        world.tmux("copy-mode", "-t", editor.terminal())
    else:
        editor.command("Llm toggle")  # a hidden terminal raises no TextChanged
    editor.ask("third\n!touch x")
    assert world.received() == ["first", "second\n!touch x", "third\n!touch x"]


@pytest.mark.core
def test_the_queue_goes_on_after_an_interrupt_before_any_output(world, editor):
    for stalled in ("[[stall]] one line", "[[stall]]" + "\nenough lines to be folded" * 30):
        count = len(world.received())
        editor.send(stalled)
        editor.send("next")
        world.until(lambda count=count: world.received()[count:])
        editor.wait_state("BUSY", queued=1)
        editor.command("Llm interrupt")
        world.until(lambda count=count: world.received()[count + 1 :])
        assert world.received()[count:] == [stalled, "next"]
        editor.wait_state("READY")
    assert not editor.notices("warned.no_response")


def test_ctrl_z_without_a_shell_does_not_strand_it(world, editor):
    editor.ask("first")
    host = psutil.Process(editor.host_pid())
    host.suspend()  # or the agent would be back before we saw it go
    editor.agent_type("\x1a")
    editor.until(lambda: "Reply to: first" not in editor.agent_screen())
    host.resume()
    editor.ask("second")
    assert world.received() == ["first", "second"]


def test_the_queue_of_a_killed_agent_is_kept(world, editor):
    editor.send("long [[hold never]]")
    editor.wait_state("BUSY")
    world.until(world.received)
    editor.send("one")
    editor.send("two")
    editor.wait_state("BUSY", queued=2)
    for process in editor.agent_processes():
        steps.kill(process)
    assert "2 prompts" in editor.wait_kind("unsent.exited")
    editor.wait_state("CLOSED")
    assert editor.queue() == [("unsent", "one"), ("unsent", "two")]
    editor.request("queue.resend", id=editor.request("queue.list")[1]["id"])
    editor.wait_responses(1)
    assert world.received() == ["long [[hold never]]", "two"]
    assert editor.queue() == [("unsent", "one")]
