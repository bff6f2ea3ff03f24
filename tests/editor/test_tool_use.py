"""Questions that an agent writes in its response."""

import json
import os
import signal
import sys

import pytest

from tests.harness import dialog

PARROT = """
import re, sys
for number, reply in enumerate(sys.argv[1:] + ["Noted."] * 9):
    lines = [input("> ")]
    while lines[-1] != "### END PROMPT":
        lines.append(input())
    print("\\n".join(lines[2:-2]), file=open("received", "a"), flush=True)
    print(reply)
"""
ANSWERS = {
    "Which database should the service use?": "Postgres",
    "Which checks should run on commit?": "Lint",
}


@pytest.fixture
def editor(world, backend):
    return world.editor(options={"agent": "demo", "backend": backend}, screen=True)


def parrot(world, *replies):
    editor = world.editor(
        options={
            "agent": "mine",
            "agents": {"mine": {"cmd": [sys.executable, "-c", PARROT, *replies], "ready": ["^>"]}},
        }
    )
    editor.send("go")
    return editor


def test_the_answer_goes_ahead_of_the_queue(editor):
    editor.scratch(["one", "two"])
    editor.send("ask me")
    editor.send("queued")
    dialog.wait(editor, "demo: Database 1/2")
    editor.wait_state("WAITING", queued=1)
    editor.keys("<CR><C-w>w<C-w>w<C-w>t")
    editor.until(lambda: editor.nvim.current.window.cursor[0] == 2)
    dialog.enter(editor, "Database 1/2")
    editor.keys("j<CR> <CR>")
    replies = editor.wait_responses(3)
    assert json.loads(editor.events("Response")[1]["prompt"])["answers"] == ANSWERS
    assert "**Postgres**" in replies[1]
    assert "queued" in replies[2]
    assert [(event["agent"], event["answers"]) for event in editor.events("Answer")] == [
        ("demo", ANSWERS)
    ]
    assert not dialog.text(editor)


def test_it_closes_and_sends_nothing_when_the_agent_moves_on_or_dies(editor):
    editor.send("ask")
    dialog.enter(editor, "Database")
    editor.keys("3<CR>half typed")
    editor.agent_type("Postgres, please\r")
    editor.wait_kind("question.withdrawn")
    assert "next" in editor.ask("next")
    assert editor.nvim.call("mode") == "n"
    editor.send("ask again")
    dialog.wait(editor, "Database")
    editor.agent_processes()[-1].kill()
    dialog.wait_closed(editor)
    assert editor.events("Answer") == editor.queue() == []


def test_the_dialogs_of_two_agents_wait_their_turn(world):
    editor = world.editor(options={"agent": "demo"})
    editor.send("ask")
    dialog.wait(editor, "demo: ")
    editor.command("Llm! open demo")
    editor.until(lambda: editor.status().get("agent") == "demo-2")
    editor.send("ask")
    assert "demo: " in dialog.enter(editor, "+1")
    editor.keys("<Esc>")
    dialog.enter(editor, "demo-2: ")
    assert "You gave no answer" in editor.wait_responses(3)[2]
    os.kill(editor.host_pid(), signal.SIGKILL)
    dialog.wait_closed(editor)
    assert [(event["agent"], event["cancelled"]) for event in editor.events("Answer")] == [
        ("demo", True)
    ]


def test_invalid_json_gets_a_notice_and_the_error_can_go_back(world):
    editor = parrot(
        world, "<tool_use><name>AskUserQuestion</name><parameters>{oops</parameters></tool_use>"
    )
    assert "JSON" in editor.wait_kind("question.invalid")
    dialog.enter(editor, "Send the error back")
    editor.keys("<CR>")
    editor.wait_responses(2)
    assert "not valid JSON" in (world.project / "received").read_text()


def test_teach_sends_the_format(world):
    editor = parrot(world)
    editor.command("Llm teach")
    editor.wait_responses(2)
    assert "<tool_use><name>AskUserQuestion</name>" in (world.project / "received").read_text()
    editor.command("Llm answer")
    editor.wait_kind("question.none")
