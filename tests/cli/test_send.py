import json
import re
import shlex
import signal

import pytest

from tests.conformance import steps
from tests.harness.sandbox import reply


def kept(shell, errors):
    """The unsent prompt that an error names."""
    return shell.ok("llm-state", "show", re.search(r"llm-state show (\S+)`", errors)[1])


def fed(process, text):
    process.stdin.write(text)
    process.stdin.close()
    process.stdin = None
    return process


def test_standard_input_a_file_and_a_message_arrive_whole(world, shell, repl):
    assert (
        shell.ok("llm-send", "-t", repl, "--wait", text="a $HOME; #{x}\n  b\n")
        == "Reply to: a $HOME; #{x}\n"
    )
    (world.project / "prompt.md").write_text("[[say markers]]\n")
    assert shell.ok("llm-send", "-t", repl, "-w", "prompt.md") == reply("markers") + "\n"
    assert shell.ok("llm-send", "-t", repl, "-m", "review", text="+ line\n") == ""
    world.until(lambda: len(world.received()) == 3)
    assert world.received() == ["a $HOME; #{x}\n  b", "[[say markers]]", "review\n\n+ line"]
    assert list((world.state / "outbox").glob("*.json")) == []


def test_a_command_goes_without_markers(world, shell, repl):
    assert shell.ok("llm-send", "-t", repl, "-c", "/model opus", "--wait") == ""
    shell.ok("llm-send", "-t", repl, "-c", text="clear\n")
    world.until(lambda: [text.strip() for text in world.received()] == ["/model opus", "/clear"])
    assert "PROMPT" not in world.screen(repl)


def test_senders_at_once_each_get_their_own_response(world, shell, repl):
    words = ("red", "green", "blue")
    processes = [fed(shell.start("llm-send", "-t", repl, "--wait"), word) for word in words]
    assert [shell.finish(process)[:2] for process in processes] == [
        (0, f"Reply to: {word}\n") for word in words
    ]
    assert sorted(world.received()) == sorted(words)


def test_a_prompt_that_times_out_or_is_interrupted_is_kept_and_never_sent(world, shell, repl):
    first = fed(shell.start("llm-send", "-t", repl, "--wait"), "first [[hold gate]]")
    world.until(world.received)
    errors = shell.fails("llm-send", "-t", repl, "--timeout", "0.2", text="second", status=124)
    assert "did not take it within 0.2 s" in errors
    assert kept(shell, errors) == "second\n"
    third = fed(shell.start("llm-send", "-t", repl), "third")
    assert "the prompt is held" in third.stderr.readline()
    third.send_signal(signal.SIGINT)
    status, _, errors = shell.finish(third)
    assert (status, kept(shell, errors)) == (130, "third\n")
    steps.open_gate(world, "gate")
    assert shell.finish(first)[:2] == (0, "Reply to: first [[hold gate]]\n")
    assert world.received() == ["first [[hold gate]]"]
    assert [preview for _, preview in world.editor().queue()] == ["second", "third"]


def test_a_response_that_never_ends_is_an_error(world, shell, repl):
    errors = shell.fails(
        "llm-send", "-t", repl, "-w", "--timeout", "3", text="[[hold never]]", status=124
    )
    assert "the prompt arrived, but agent did not finish within 3 s" in errors


def test_an_agent_that_exits_in_its_turn_is_an_error(world, shell, repl):
    sender = fed(shell.start("llm-send", "-t", repl, "--wait"), "[[hold never]]")
    world.until(lambda: world.received() and not list((world.state / "outbox").glob("*.json")))
    world.tmux("kill-pane", "-t", repl)
    status, _, errors = shell.finish(sender)
    assert status == 1
    assert "exited before it had finished" in errors


def test_a_program_with_its_own_prompt_needs_a_ready_pattern(world, shell):
    pane = world.shell()
    world.type(pane, shlex.join(world.repl("mute")["cmd"]) + "\r")
    world.until(lambda: "nothing that matches" in world.screen(pane))
    shell.fails("llm-send", "-t", pane, "--timeout", "1", text="held", status=124)
    assert "--ready: '(' is not a Python" in shell.fails(
        "llm-send", "-t", pane, "--ready", "(", text="bad"
    )
    assert (
        shell.ok("llm-send", "-t", pane, "--ready", "^nothing that matches", "-w", text="hi")
        == "Reply to: hi\n"
    )
    assert world.received() == ["hi"]


def test_nothing_is_typed_into_a_shell(world, shell):
    pane = world.shell()
    errors = shell.fails("llm-send", "-t", pane, text="touch ran")
    assert f"no agent runs in pane {pane}" in errors
    assert kept(shell, errors) == "touch ran\n"
    assert world.screen(pane).strip() == "shell$"


def test_nothing_is_typed_into_an_editor(world, shell):
    editor = world.editor(screen=True)
    editor.scratch([">"])
    assert f"no agent runs in pane {editor.pane}" in shell.fails(
        "llm-send", "-t", editor.pane, text="hello"
    )
    assert editor.lines() == [">"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_no_part_of_the_prompt(world, shell, repl, encoding):
    (world.project / "prompt.txt").write_bytes("café\r\n".encode(encoding))
    shell.ok("llm-send", "-t", repl, "--wait", "prompt.txt")
    assert world.received() == ["café"]


def test_bad_input_is_named(world, shell):
    assert "the prompt is empty" in shell.fails("llm-send", text=" \n")
    assert "over the limit of 1 MB" in shell.fails("llm-send", text="x" * 1_050_000)
    assert "No such file or directory: missing" in shell.fails("llm-send", "missing")
    assert "not a number" in shell.fails("llm-send", "--timeout", "soon", status=2)
    assert json.loads(shell.ok("llm-state", "list", "--json"))["rows"] == []
    assert "no agent is installed" in shell.fails("llm-send", text="hello")
    assert "names no tmux pane or agent" in shell.fails("llm-send", "-t", "nobody", text="hello")


def test_it_opens_an_agent_once_and_shares_it_with_the_editor(world, shell):
    assert "Demo reply 1" in shell.ok("llm-send", "-t", "demo", "--wait", text="one")
    editor = world.editor()
    assert "Demo reply 2" in editor.ask("two")
    assert "Demo reply 3" in shell.ok("llm-send", "--wait", text="three")
    editor.wait_responses(2)
    assert "three" in editor.pull()


def test_now_waits_for_an_agent_that_takes_no_input_in_mid_turn(world, shell, repl):
    shell.ok("llm-send", "-t", repl, text="first [[hold gate]]")
    process = fed(shell.start("llm-send", "-t", repl, "--now", "--wait"), "urgent")
    assert "no input in mid-turn" in process.stderr.readline()
    steps.open_gate(world, "gate")
    assert shell.finish(process)[:2] == (0, "Reply to: urgent\n")
