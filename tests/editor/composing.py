"""What the tests of composing share."""

import json
import sys
from pathlib import Path

RECORDER = Path(__file__).with_name("recorder.py")


def open_editor(world, screen=False, **options):
    """An editor whose agent records what it gets."""
    agent = {
        "cmd": [sys.executable, "-SI", str(RECORDER)],
        "ready": ["^demo>"],
        "waiting": [r"^ALLOW\?"],
    }
    return world.editor(
        options={"agent": "recorder", "agents": {"recorder": agent}} | options, screen=screen
    )


def received(world):
    log = world.home / "received"
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []


def sent_by(editor, keys):
    """The prompt that these keys send."""
    __tracebackhide__ = True
    count = len(received(editor.world))
    editor.keys(keys)
    return editor.until(lambda: received(editor.world)[count:])[0]


def edit(editor, name, text):
    path = editor.world.project / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    editor.lua("vim.cmd.edit(vim.fn.fnameescape(...))", name)
    return path


def wait_lines(editor, lines):
    __tracebackhide__ = True
    editor.until(lambda: editor.lines() == lines)
