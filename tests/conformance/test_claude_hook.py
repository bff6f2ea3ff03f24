"""Claude Code's PermissionRequest hook."""

import shlex
import time

import pytest

from lazy_llm.agents.claude.inbox import DEAF_SECONDS
from tests.conformance import steps
from tests.conformance.profiles.claude import PROFILE
from tests.harness import dialog


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def backend():
    return "tmux"


def hooks(world):
    return list((world.root / "run" / "claude").glob("*.sock"))


def test_each_of_several_calls_is_shown_whole_and_settled_by_itself(world, editor):
    steps.set_up(editor, "claude")  # the hook in the settings must not double that of the launch
    editor.send("[[call write]]")
    shown = dialog.enter(editor, "Write a file")
    assert all(words in shown for words in ("notes.txt", "+first line", "+  second line"))
    assert len(hooks(world)) == 1
    editor.keys("1<CR>")
    editor.wait_responses(1)
    assert (world.project / "notes.txt").read_text() == "first line\n  second line\n"

    editor.send("[[call two-commands]]")
    dialog.wait(editor, "touch first.txt")
    editor.until(lambda: "Create one file" in editor.agent_screen())
    time.sleep(DEAF_SECONDS)  # nothing on its screen shows when the dialog begins to take keys
    editor.agent_type("1")
    dialog.enter(editor, "touch second.txt")
    editor.keys("<Esc>")
    editor.wait_responses(2)
    assert [(world.project / name).exists() for name in ("first.txt", "second.txt")] == [
        True,
        False,
    ]

    editor.send("[[call two-reads]]")
    editor.until(lambda: "Do you want to proceed" in editor.agent_screen())
    dialog.enter(editor, "tmux.conf")
    editor.keys("<CR>")
    editor.until(lambda: "/home/.bashrc)" in editor.agent_screen())
    dialog.enter(editor, ".bashrc")
    editor.keys("1<CR>")
    editor.wait_responses(3)
    assert "PS1" in world.received("tool_result")[-1]
    assert "escape-time" not in world.received("tool_result")[-1]
    world.until(lambda: not hooks(world))


def test_a_subagents_command_shows_in_both_places(world, editor):
    editor.send("[[call subagent]]")
    dialog.enter(editor, "touch made-by-agent.txt")
    assert PROFILE.permission in editor.agent_screen()
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)


def test_an_agent_that_outlives_its_editor_is_answered_in_its_pane_or_from_the_next(world, start):
    first = start()
    first.send("[[run]]")
    dialog.enter(first, "touch made-by-agent.txt")
    first.keys("1")
    pane = first.terminal()
    first.kill()
    world.type(pane, PROFILE.deny)
    world.until(lambda: "Interrupted" in world.screen(pane))
    world.type(pane, "[[ask]]")
    world.until(lambda: "[[ask]]" in world.screen(pane))
    world.type(pane, "\r")
    world.until(lambda: "Which database" in world.screen(pane) and hooks(world))
    assert not (world.project / "made-by-agent.txt").exists()

    second = start(pane=pane)
    second.command("Llm answer")
    second.until(lambda: dialog.focused(second))
    second.keys("2<CR> <CR>")
    assert "Postgres" in world.until(lambda: world.received("tool_result"))[-1]

    second.send("again [[run]]")
    dialog.wait(second, "touch made-by-agent.txt")
    steps.kill(second.agent_processes()[0])
    dialog.wait_closed(second)
    world.until(lambda: not hooks(world))


def test_a_copy_with_no_hook_is_answered_in_its_pane_and_the_fix_is_said_once(world):
    editor = world.editor(options={"backend": "tmux", "stale_after": 120})
    steps.start_by_hand(editor, "tmux", "claude")
    editor.send("[[run]]")
    editor.until(
        lambda: any("our hook" in agent.get("hold", "") for agent in editor.request("list"))
    )
    editor.command("Llm answer")
    assert editor.wait_kind("question.in_pane").count(":Llm setup") == 1


def test_a_timeout_leaves_the_request_open(world, start):
    editor = start(options={"question_timeout": 1})
    editor.send("[[run]]")
    editor.wait_kind("question.timed_out")
    assert PROFILE.permission in editor.agent_screen()
    editor.lua("require('lazy_llm.config').options.question_timeout = nil")
    editor.command("Llm answer")
    editor.until(lambda: dialog.focused(editor))
    assert world.received("tool_result") == []
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)


def test_a_headless_run_is_not_held_up(world, editor):
    steps.set_up(editor, "claude")
    pane = world.shell()
    world.type(
        pane, f"CLAUDE_CODE_ENTRYPOINT=cli {shlex.join(world.command('claude', '-p', '[[run]]'))}\r"
    )
    world.until(lambda: "The tool has finished" in world.screen(pane))
    assert not (world.project / "made-by-agent.txt").exists()
