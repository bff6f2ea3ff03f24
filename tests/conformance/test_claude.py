"""Claude Code's own features and settings."""

import base64
import json
import shlex

import pytest

from lazy_llm.agents.claude import hooks
from tests.conformance import steps
from tests.conformance.profiles.claude import PROFILE
from tests.harness import chat, dialog

LEFT, DOWN, UP = "\x1b[D", "\x1b[B", "\x1b[A"
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
on_tmux = pytest.mark.parametrize("backend", ["tmux"])


@pytest.fixture
def profile():
    return PROFILE


def press(editor, key, shows):
    editor.agent_type(key)
    editor.until(lambda: shows in editor.agent_screen())


def ask(editor, prompt):
    """Other responses may come meanwhile, to what a background task reports."""
    editor.send(prompt)
    answered(editor, prompt)


def answered(editor, prompt):
    editor.until(lambda: f"Reply to: {prompt}" in editor.wait_responses(1))
    editor.wait_state("READY")


def interrupt(world, editor, prompt):
    editor.send(prompt)
    world.until(lambda: prompt in world.received())
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    editor.wait_state("READY")


def allow(world, editor):
    count = len(editor.events("Response"))
    editor.send("[[run]]")
    dialog.enter(editor, "touch made-by-agent.txt")
    assert len(list((world.root / "run" / "claude").glob("*.sock"))) == 1
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)
    (world.project / "made-by-agent.txt").unlink()
    editor.wait_responses(count + 1)
    editor.wait_state("READY")


def images(world, editor):
    image = world.project / "a shot.png"
    image.write_bytes(base64.b64decode(PIXEL))
    editor.ask(f"look at\n\n{image}\n\nplease")
    editor.ask(str(image))
    assert world.received() == [f'look at\n\n@"{image}"\n\nplease', "[Image #2]"]


def subagent(world, editor):
    assert editor.ask("[[call slow-subagent]]").endswith("The tool has finished.")
    interrupt(world, editor, "early [[stall]]")
    ask(editor, "while it works")
    press(editor, DOWN, "↑/↓ to select")
    press(editor, DOWN, "enter to view")
    press(editor, "\r", "Message @")
    editor.send("for the main one")
    editor.wait_kind("held.subagent")
    editor.command("Llm interrupt")
    assert "not interrupted" in editor.wait_kind("warned.other")
    press(editor, UP, "enter to view")
    editor.agent_type("\r")
    answered(editor, "for the main one")
    count = len(editor.events("Response"))
    steps.open_gate(world, "subagent")
    editor.wait_responses(count + 1)
    editor.wait_state("READY")


def agents_view(world, editor):
    press(editor, LEFT, "describe a task")
    editor.send("after the move")
    assert "agents view" in editor.wait_kind("held.view")
    editor.agent_type("\x1b")
    answered(editor, "after the move")
    assert editor.pull() == "Reply to: after the move"
    allow(world, editor)

    press(editor, LEFT, "describe a task")
    steps.type_prompt(editor, "another job")
    editor.until(lambda: "Reply to: another job" in editor.agent_screen())
    press(editor, "\r", "← for agents")
    ask(editor, "in the other job")
    assert editor.pull("2") == "Reply to: another job"


def test_images_subagents_and_the_agents_view(world, editor):
    images(world, editor)
    subagent(world, editor)
    steps.command(editor, "/branch")
    ask(editor, "on a branch")
    agents_view(world, editor)
    editor.send("[[call slow-shell]]")
    editor.until(lambda: "1 shell" in editor.agent_screen())
    ask(editor, "beside a shell")
    assert editor.queue() == []


@on_tmux
def test_a_wrapper_that_drops_our_arguments_and_vim_mode_with_a_draft(world, start):
    alias = f"alias cl={shlex.quote(shlex.join(world.command('claude')))}\n"
    (world.home / ".bashrc").write_text(alias)
    settings = world.home / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.write_text('{"editorMode": "vim"}')
    editor = start(options={"agents": {"claude": {"cmd": ["bash", "-ic", "cl"]}}})
    allow(world, editor)

    editor.send("half way [[hold never]]")
    world.until(lambda: "half way [[hold never]]" in world.received())
    editor.wait_state("BUSY")
    steps.type_draft(editor, "my draf")
    editor.command("Llm interrupt")
    editor.until(lambda: "Interrupted" in editor.agent_screen())
    press(editor, "t", "my draft")
    assert "-- INSERT --" in editor.agent_screen()
    editor.command("Llm close")
    editor.wait_state("CLOSED")

    (world.home / ".bashrc").write_text(alias + "unset CLAUDE_CODE_PLUGIN_DIRS\n")
    editor.send("[[run]]")
    editor.send("held")
    editor.wait_kind("held.permission", naming="wrapper")
    # As the first release's `:Llm setup claude` wrote it.
    command = (
        f'test -z "$LAZY_LLM_HOOK_PYTHON" && exec {hooks.PYTHON} -SI {hooks.PLUGIN}/hook.py; exit 0'
    )
    entry = {"hooks": [{"type": "command", "command": command}]}
    editor.command("Llm close")
    editor.wait_state("CLOSED")
    settings.write_text(json.dumps({"hooks": {"PermissionRequest": [entry]}}))
    allow(world, editor)


@pytest.mark.parametrize("backend", ["terminal"])
def test_screen_reader_mode_with_no_transcript(world, start):
    editor = start("--ax-screen-reader", env={"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"})
    prompts = ["one\ntwo", "slowly [[slow 1]]", "three"]
    for prompt in prompts:
        editor.send(prompt)
    world.until(lambda: world.received() == prompts)
    editor.wait_state("READY")
    interrupt(world, editor, "early [[stall]]")
    editor.send("[[run]]")
    dialog.enter(editor, "touch made-by-agent.txt")
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)
    editor.wait_state("READY")
    assert editor.queue() == []
    steps.pull_error(editor, "", "CLAUDE_CODE_SKIP_PROMPT_HISTORY is set", "error.Unrecorded")


def test_the_chat_tells_of_the_prompt_that_a_rewind_leaves_in_the_box(world, start):
    editor = start(options={"view": "chat"})
    editor.ask("one")
    editor.ask("two")
    editor.command("LlmSend /rewind")
    for shown, key in (("❯ (current)", "\x1b[A"), ("  ❯ two", "\r"), ("1. Restore conv", "\r")):
        editor.until(lambda shown=shown: shown in editor.agent_screen())
        editor.agent_type(key)
    chat.wait(editor, "In its input box (:Llm peek goes there): two", "If you have rewound")
    editor.send("three")
    assert ":Llm peek" in editor.wait_kind("held.draft")
    editor.agent_type("\x15")
    assert "Reply to: two" not in chat.wait(editor, "Reply to: three")
