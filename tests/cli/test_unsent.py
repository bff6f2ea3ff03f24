"""llm-state resend and drop"""

import json
import re
from pathlib import Path

import pytest

from tests.conformance import steps


def unsent(shell, text):
    errors = shell.fails("llm-send", "-t", "nobody", text=text)
    return re.search(r"llm-state show (\S+)`", errors)[1]


def stored(world):
    return [json.loads(path.read_text()) for path in (world.state / "outbox").glob("*.json")]


def amend(world, id, **fields):
    path = world.state / "outbox" / f"{id}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_drop_prints_the_prompt_and_takes_the_beginning_of_an_id(world, shell):
    first, second = unsent(shell, "one\n  two"), unsent(shell, "other")
    assert f"several unsent prompts: {first}, {second}" in shell.fails("llm-state", "drop", "1")
    assert shell.ok("llm-state", "show", first[:-3]) == "one\n  two\n"
    assert shell.ok("llm-state", "drop", first[:-3]) == "one\n  two\n"
    for id in (first, ""):
        assert "no unsent prompt has the id" in shell.fails("llm-state", "drop", id)
    assert [prompt["text"] for prompt in stored(world)] == ["other"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_prompt_that_cannot_be_printed_is_not_dropped(world, shell):
    id = unsent(shell, "precious")
    with open("/dev/full", "w") as full:
        assert shell.finish(shell.start("llm-state", "drop", id, stdout=full))[0] == 1
    assert [(one["text"], one["status"]) for one in stored(world)] == [("precious", "unsent")]


def test_resend_goes_to_the_agent_and_project_that_it_was_for(world, shell):
    id = unsent(shell, "again")
    amend(world, id, agent="mine")
    assert "meant for mine, which is not running" in shell.fails("llm-state", "resend", id)
    amend(world, id, agent="demo-2")
    assert "again" in shell.ok("llm-state", "resend", id, "--wait", cwd=world.home)
    folder = world.tmux("display", "-p", "-t", world.panes()[-1], "#{pane_current_path}")
    assert (folder, stored(world)) == (str(world.project), [])


def test_a_resend_that_times_out_keeps_the_prompt(world, shell, repl):
    shell.ok("llm-send", "-t", repl, text="first [[hold gate]]")
    id = unsent(shell, "second")
    shell.fails("llm-state", "resend", id, "-t", repl, "--timeout", "0.2", status=124)
    steps.open_gate(world, "gate")
    assert shell.ok("llm-state", "resend", id, "-t", repl, "-w") == "Reply to: second\n"
    assert world.received() == ["first [[hold gate]]", "second"]


def test_one_that_may_have_arrived_needs_force(world, shell, repl):
    id = unsent(shell, "doubtful")
    amend(world, id, status="sending", typed={"terminal": "gone", "time": 1, "after": None})
    shell.fails("llm-state", "resend", id, "-t", "nobody")
    assert "may have arrived" in shell.fails("llm-state", "resend", id, "-t", repl)
    shell.ok("llm-state", "resend", id, "-t", repl, "--force", "--wait")
    assert world.received() == ["doubtful"]


def test_of_shells_and_an_editor_that_resend_at_once_one_sends(world, shell, repl):
    id = unsent(shell, "once")
    world.tmux("set-environment", "-g", "AI_PANE", repl)
    editor = world.editor()
    editor.lua("vim.env.AI_PANE = ...", repl)
    editor.queue()
    senders = [shell.start("llm-state", "resend", id, "-t", repl) for _ in range(2)]
    editor.lua("require('lazy_llm.host').request('queue.resend', { id = ... })", id)
    assert [shell.finish(sender)[0] for sender in senders].count(0) <= 1
    world.until(lambda: not stored(world))
    shell.ok("llm-send", "-t", repl, "--wait", text="last")
    assert world.received() == ["once", "last"]
