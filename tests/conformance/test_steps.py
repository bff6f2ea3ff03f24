"""A turn's steps, as each real agent records them."""

import pytest

from lazy_llm.agents.registry import MANIFESTS
from lazy_llm.conversation.steps import End, Notice, NoticeKind, Outcome
from tests.conformance.steps import confirm_for_aider, write
from tests.harness.steps import brief, check_scripted_turn
from tests.rig.script import EDITED, OLD


class Reader:
    """Follows the project's newest conversation, which it opens anew each time."""

    def __init__(self, world, name):
        self.adapter, self.world = MANIFESTS[name].load(), world
        self.steps, self.cursor = self.conversation().follow(None)

    def conversation(self):
        return next(self.adapter.archive(self.world.project, self.world.env))

    def read(self):
        new, self.cursor = self.conversation().follow(self.cursor)
        self.steps += new
        return list(map(brief, self.steps))


def without_ends(steps):
    """A turn can seem over for a moment, between a reply and the record of its tool calls."""
    return [step for step in steps if not isinstance(step, End)]


@pytest.mark.parametrize("backend", ["tmux"])
def test_steps_come_from_the_end_and_from_a_cursor(world, start, profile):
    settings = profile.unattended
    write(settings.files, world.home)
    (world.project / EDITED).write_text(OLD + "\n")
    editor = start(*settings.arguments, env=settings.env)
    editor.ask("hello")
    reader = Reader(world, profile.name)
    assert reader.read() == []

    editor.send("[[steps]]")
    if profile.name == "aider":
        confirm_for_aider(editor, responses=2)
    editor.until(lambda: reader.read() and len(editor.events("Response")) == 2)
    editor.wait_state("READY")
    reader.read()
    steps = list(reader.conversation().steps())[::-1]
    assert list(map(brief, steps[:3])) == [
        ("Prompt", "hello"),
        ("Text", "Reply to: hello"),
        ("End", "done"),
    ]
    check_scripted_turn(profile.name, steps[3:])
    assert steps[-1].turn == reader.conversation().newest().id
    assert without_ends(reader.steps) == without_ends(steps[3:])
    # A notice may follow the end, and does not reopen the turn.
    assert [step for step in reader.steps if not isinstance(step, Notice)][-1] == steps[-1]

    reader.steps.clear()
    editor.send("[[fail]]")
    editor.until(lambda: ("Notice", "error") in reader.read())
    errors = [s for s in reader.steps if isinstance(s, Notice) and s.kind is NoticeKind.ERROR]
    assert "scripted failure" in errors[0].text
    assert next(reader.conversation().steps()).outcome is Outcome.FAILED
