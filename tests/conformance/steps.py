"""Things that a user does to an agent."""

import re
import uuid
from contextlib import suppress

import psutil

from tests.conformance.profile import PROFILES


def command(editor, text):
    """Run one of the agent's own commands through the queue."""
    editor.request("send", id=uuid.uuid4().hex, parts=[text], kind="command")
    editor.until(lambda: editor.queue() == [])


def start_by_hand(editor, backend, name, *arguments):
    """In a new shell. Gives its terminal's label once the editor lists the agent."""
    label = editor.shell(backend)
    editor.agent_type(editor.world.typed_command(name, *arguments), label)
    editor.until(lambda: any(agent.get("terminal") == label for agent in editor.request("list")))
    return label


def type_draft(editor, text, label=None):
    editor.agent_type(text, label)
    editor.until(lambda: text in editor.agent_screen(label))


def type_prompt(editor, text, label=None):
    """In the agent's own box, with the pauses of a person made into conditions.

    An agent whose Enter lags gets a second frame: a leading space, which it trims.
    Some take an Enter right after a character for a newline, so Right comes between.
    """
    type_draft(editor, text, label)
    if editor.status()["agent"] in {profile.name for profile in PROFILES if profile.enter_lags}:
        editor.agent_type("\x01 ", label)
        editor.until(lambda: re.search(f"[>*]  .*{re.escape(text)}", editor.agent_screen(label)))
    editor.agent_type("\x1b[C", label)
    editor.agent_type("\r", label)


def confirm_for_aider(editor, responses):
    """It asks about a command's output only if it caught any, and a quick one's can escape it."""

    def asks(words):
        return words in editor.agent_screen().rstrip().split("\n")[-1]

    editor.until(lambda: asks("Run shell command?"))
    editor.agent_type("y\r")
    editor.until(lambda: asks("Add command output") or len(editor.events("Response")) == responses)
    if asks("Add command output"):
        editor.agent_type("y\r")


def write(files, root):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def open_gate(world, name):
    (world.root / name).touch()


def pull_error(editor, selector, words, kind="error.LlmError"):
    editor.scratch(["untouched"])
    editor.command(f"LlmPull {selector}")
    notice = editor.wait_kind(kind)
    assert words in notice, notice
    assert editor.lines() == ["untouched"]
    return notice


def set_up(editor, name):
    editor.command(f"Llm setup {name}")
    editor.until(lambda: editor.option("filetype") == "diff")
    editor.keys("y")
    editor.wait_kind("setup.written")


def kill(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
