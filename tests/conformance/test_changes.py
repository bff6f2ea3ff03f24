"""What a real agent's turn changes is recorded, and can be taken back."""

import json

import pytest

from tests.conformance import steps
from tests.conformance.profile import PROFILES
from tests.harness.trees import commit, picture
from tests.rig.script import EDITED, NEW, OLD


@pytest.mark.parametrize("backend", ["tmux"])
def test_a_turn_sent_or_typed_is_recorded_and_undone(world, start, profile):
    settings = profile.unattended
    steps.write(settings.files, world.home)
    edited = world.project / EDITED
    edited.write_text(OLD + "\n")
    commit(world.project)
    editor = start(*settings.arguments, env=settings.env)
    editor.command("Llm open")
    editor.wait_state("READY")
    before = picture(world.project)[EDITED]

    def type_at_the_agent(text):
        steps.type_draft(editor, "begin")
        world.until(lambda: list(world.state.glob("changes/projects/*/baselines/*.json")))
        steps.type_prompt(editor, text)

    for count, ask in enumerate([editor.send, type_at_the_agent], 1):
        ask("[[steps]]")
        if profile.name == "aider":
            steps.confirm_for_aider(editor, count)
        editor.until(lambda count=count: len(editor.events("Changes")) == count)
        event = editor.events("Changes")[-1]
        [file] = event["files"]
        assert event["agent"] == profile.name
        assert (
            file.items() >= {"path": EDITED, "status": "modified", "added": 1, "removed": 1}.items()
        )
        assert edited.read_text() == NEW + "\n"
        editor.wait_state("READY")
        editor.command("Llm undo!")
        editor.wait_kind("changes.undone")
        assert picture(world.project)[EDITED] == before


TASK = {"description": "Help", "prompt": "[[hold subagent]]", "subagent_type": "general"}
DELEGATE = {
    "claude": "[[call slow-subagent]]",
    "codex": "[[spawn]]",
    "opencode": "[[tools]] " + json.dumps([["task", TASK | {"background": True}]]),
    "qwen": "[[tools]] " + json.dumps([["agent", TASK | {"subagent_type": "general-purpose"}]]),
}


@pytest.mark.parametrize("backend", ["tmux"])
@pytest.mark.parametrize(
    "profile", [one for one in PROFILES if one.name in DELEGATE], ids=lambda one: one.name
)
def test_a_turn_lasts_while_its_subagent_works_on(world, start, profile):
    command = ["env", "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=1", *world.command(profile.name)]
    editor = start(options={"agents": {profile.name: {"cmd": command}}})
    editor.ask(DELEGATE[profile.name])
    editor.command("Llm changes")  # it waits for a turn that has ended to be recorded
    editor.wait_kind("error.NoChanges")
    (world.project / "late.txt").write_text("the subagent's\n")
    steps.open_gate(world, "subagent")
    [event] = editor.until(lambda: editor.events("Changes"))
    assert [one["path"] for one in event["files"]] == ["late.txt"]
    assert editor.request("changes.list")["notes"] == []
