"""The main job, with each agent set up as people have it: Vim mode, rebound keys and decoration."""

import pytest

from tests.conformance import steps
from tests.conformance.profile import PROFILES
from tests.conformance.test_questions import (
    COMMAND,
    Model,
    allow,
    carry_on,
    pick_options,
    raise_dialog,
)
from tests.harness.sandbox import reply

CASES = [
    pytest.param(one, own, id=f"{one.name}-{own.name}") for one in PROFILES for own in one.settings
]


def send_and_pull(world, editor):
    prompt = "first [[say rich]]\n\n  indented\nlast"
    editor.ask(prompt)
    assert world.received() == [prompt]
    assert editor.pull() == reply("rich")


def send_from_normal_mode(world, editor, in_normal_mode):
    editor.agent_type("\x1b")
    editor.until(lambda: in_normal_mode(editor.agent_screen()))
    assert editor.ask("dd is text\nand so is u") == "Reply to: dd is text"
    assert world.received()[-1] == "dd is text\nand so is u"


def interrupt(world, editor):
    for endless in ("before any output [[stall]]", "half way [[hold never]]"):
        count = len(world.received())
        editor.send(endless)
        editor.send("next")
        world.until(lambda count=count: world.received()[count:])
        editor.wait_state("BUSY", queued=1)
        editor.command("Llm interrupt")
        world.until(lambda count=count: world.received()[count + 1 :])
        assert world.received()[count:] == [endless, "next"]
        editor.wait_state("READY")


def dialogs(world, editor, profile):
    model = Model(world)
    raise_dialog(editor, model, "deny [[run]]", COMMAND)
    editor.keys("<CR>")
    carry_on(editor, model, "after denying")
    if profile.question_tools:
        pick_options(editor, model, profile)
    allow(editor, model, world)
    editor.wait_state("READY")


@pytest.mark.parametrize(("profile", "settings"), CASES)
def test_the_main_job(world, start, profile, settings):
    steps.write(settings.files, world.home)
    editor = start(*settings.arguments, env=settings.env)
    send_and_pull(world, editor)
    if settings.in_normal_mode:
        send_from_normal_mode(world, editor, settings.in_normal_mode)
    interrupt(world, editor)
    if profile.permission:
        dialogs(world, editor, profile)
    steps.command(editor, profile.clear)
    assert editor.ask("after a command") == "Reply to: after a command"
    assert editor.queue() == []
    assert not editor.notices("unsent", "error", "held.unrecognised")
