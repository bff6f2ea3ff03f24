"""Qwen Code's own traps and approvals."""

import pytest

from tests.conformance import steps
from tests.conformance.approver import PLAN, Approver
from tests.conformance.profiles.qwen import PROFILE, settings_file
from tests.harness import dialog

SUGGESTION = "> run the tests"
LEFT = "\x1b[D"


@pytest.fixture
def profile():
    return PROFILE


def shell(command):
    return ["run_shell_command", {"command": command}]


def agent(prompt):
    task = {"description": "Help", "prompt": prompt, "subagent_type": "general-purpose"}
    return ["agent", task | {"run_in_background": False}]


@pytest.mark.parametrize("backend", ["tmux"])
def test_edits_commands_subagents_and_plans(world, editor):
    user, file = Approver(editor), world.project / "notes.txt"

    def edit(old, new):
        return ["edit", {"file_path": str(file), "old_string": old, "new_string": new}]

    user.call(["write_file", {"file_path": str(file), "content": "one\ntwo\n"}])
    before = user.files(".qwen/settings*.json")
    user.answer("1", "+two", "notes.txt")
    user.finish()

    user.call(shell("touch a"), edit("one", "first"), shell("touch ab $(echo c)"))
    assert "touch ab" not in user.answer("1", "touch a", str(world.project))
    user.answer("1", "+first", "-one")
    user.answer("2", "touch ab", "command substitution")
    user.finish()
    assert sorted(path.name for path in world.project.glob("[a-z]*")) == ["a", "notes.txt"]

    user.call(agent(user.prompt(shell("touch delegated"))))
    assert "say why" not in user.answer("1", "touch delegated")
    user.finish()
    assert (world.project / "delegated").exists()

    user.call(edit("two", "second"))
    user.answer("4", "+second", "auto-edit")
    user.finish()
    user.unasked(edit("second", "last"), lambda: file.read_text() == "first\nlast\n")

    plan = ["exit_plan_mode", {"plan": PLAN}]
    for keys, mode in (("5", "auto-edit"), ("1", "default"), ("4", "auto-edit")):
        steps.command(editor, "/plan")
        editor.until(lambda: editor.status()["mode"] == "plan")
        user.call(plan)
        if keys == "1":
            user.send_plan_back("prompt")
            user.call(plan)
        user.answer(keys, "Do **all** of it")
        user.finish()
        editor.until(lambda mode=mode: editor.status()["mode"] == mode)
    assert user.files(".qwen/settings*.json") == before

    asked = {"question": "Which?", "header": "Only"}
    options = [{"label": label, "description": "A letter"} for label in "AB"]
    user.call(["ask_user_question", {"questions": [asked | {"options": options}]}])
    dialog.enter(editor, "Which?")
    editor.keys("3<CR>neither<CR>")
    world.until(lambda: world.received("tool_result")[-1].endswith("neither"))


def test_a_suggestion_is_no_draft_and_a_draft_outlives_an_interrupt(world, start):
    editor = start(env={"RIG_DEFAULTS": "1"})
    for prompt in ("one", "two", "three"):
        editor.ask(prompt)
        editor.until(lambda prompt=prompt: prompt == "one" or SUGGESTION in editor.agent_screen())
    editor.send("long [[hold never]]")
    world.until(lambda: len(world.received()) == 4)
    editor.wait_state("BUSY")
    steps.type_draft(editor, "half a thought")
    editor.send("held")
    editor.command("Llm interrupt")
    editor.wait_kind("held.draft")
    editor.agent_type(LEFT)
    editor.until(lambda: "> half a thought\n" in editor.agent_screen().replace(" \n", "\n"))
    editor.wait_state("READY", queued=1)
    editor.agent_type("\x05\x15")
    world.until(lambda: world.received()[4:] == ["held"])
    assert not editor.notices("unsent", "error")


@pytest.mark.parametrize("backend", ["tmux"])
def test_shell_mode_images_mentions_and_a_rewind(world, editor):
    (world.project / "shot.png").write_bytes(b"no picture")
    editor.ask("first")
    editor.agent_type("!")
    editor.wait_state("WAITING")
    editor.send("shot.png")
    editor.wait_kind("held.mode")
    editor.agent_type("\x1b")
    editor.wait_kind("prompt.altered", naming="backticks")
    editor.wait_responses(2)
    editor.ask("ask @me at me@example.com")
    editor.wait_kind("prompt.altered", naming="space")
    assert world.received()[1:] == ["`shot.png`", "ask @me at me @example.com"]

    editor.wait_state("READY")
    editor.agent_type("\x1b[27u" * 2)  # Esc twice, in a form that is not read as one key
    for words in ("Enter to select", "conversation only"):
        editor.until(lambda words=words: words in editor.agent_screen())
        editor.agent_type("\r")
    editor.until(lambda: editor.pull() == "Reply to: `shot.png`")
    steps.pull_error(editor, "3", "there are 2 responses")


@pytest.mark.parametrize("backend", ["tmux"])
def test_insert_mode_with_no_transcript(world, start):
    (world.home / ".qwen").mkdir()
    for name, text in settings_file(general={"vimMode": True, "chatRecording": False}).items():
        (world.home / name).write_text(text)
    editor = start()
    editor.command("Llm open")
    editor.wait_state("READY")
    editor.agent_type("i")
    editor.until(lambda: "-- INSERT --" in editor.agent_screen())
    for count in (1, 2):  # a second Ctrl-C that came too soon would quit
        editor.send("[[stall]]")
        world.until(lambda count=count: len(world.received()) == count)
        editor.wait_state("BUSY")
        editor.command("Llm interrupt")
    editor.send("next")
    world.until(lambda: world.received()[2:] == ["next"])
    editor.until(lambda: "-- INSERT --" in editor.agent_screen())
    editor.command("LlmPull")
    assert "general.chatRecording" in editor.wait_kind("error")
    assert not editor.notices("unsent")
