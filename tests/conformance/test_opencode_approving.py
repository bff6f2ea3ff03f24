"""OpenCode's edits, commands and plans, as the dialog shows and answers them."""

import json
import re

import pytest

from tests.conformance.approver import PLAN, Approver
from tests.conformance.profiles.opencode import PROFILE
from tests.harness import dialog


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def backend():
    return "tmux"


SETTINGS = ("opencode.json", ".config/opencode/*.json*")
LOSS = "allowing loses that change"


def edit(old, new):
    return ["edit", {"filePath": "a", "oldString": old, "newString": new}]


def write(name, content):
    return ["write", {"filePath": name, "content": content}]


def bash(command):
    return ["bash", {"command": command, "workdir": "sub"}]


def launch(world, start, variable, **config):
    (world.project / "sub").mkdir()
    (world.project / "a").write_text("one\ntwo\n")
    config = {"$schema": "https://opencode.ai/config.json", "permission": {"edit": "ask"}} | config
    (world.project / "opencode.json").write_text(json.dumps(config))
    command = ["env", variable, *world.command("opencode")]
    return Approver(start(options={"agents": {"opencode": {"cmd": command}}}))


def test_edits_commands_subagents_and_plans(world, start):
    project, user = world.project, launch(world, start, "OPENCODE_EXPERIMENTAL_PLAN_MODE=1")
    user.call(edit("two", "three"), edit("one", "zero"))
    settings = user.files(*SETTINGS)
    made = "one\ntwo\n"
    for _ in range(2):  # in either order
        shown = user.answer("1", "a  changed  +1 -1")
        assert LOSS not in shown
        made = made.replace(
            *(("two", "three") if "two" in shown and "three" in shown else ("one", "zero"))
        )
        world.until(lambda made=made: (project / "a").read_text() == made)
    user.finish()

    task = {"description": "Help", "prompt": user.prompt(write("a", "zero\n"))}
    user.call(["task", task | {"subagent_type": "general"}])
    user.answer("1", "a  overwritten  +0 -1", "subagent")
    user.finish()
    assert (project / "a").read_text() == "zero\n"

    user.call(bash("git stash list > b && mkdir 'c c'"))
    user.answer("4", "git stash list", "Folder: sub", "`git stash list *`, `mkdir *`")
    user.finish()
    user.unasked(bash("mkdir d"), (project / "sub/d").exists)
    user.call(write(str(world.root / "far"), "far\n"))
    user.answer("4", "external directory", "far created", f"`{world.root}/*`")
    user.answer("2", "Change a file")
    user.finish()

    user.editor.agent_type("\t")
    user.editor.until(lambda: "┃  Plan ·" in user.editor.agent_screen())
    user.call(["plan_exit", {}])
    name = re.search(r"\d+-[\w-]+\.md", user.answer("2", "missing or empty"))[0]
    user.finish()
    (project / ".opencode/plans").mkdir(parents=True, exist_ok=True)
    (project / ".opencode/plans" / name).write_text(PLAN)
    user.call(["plan_exit", {}])
    user.send_plan_back("prompt")
    assert "┃  Plan ·" in user.editor.agent_screen()
    user.call(["plan_exit", {}])
    user.answer("1", "Do **all** of it", "1. Approve, and go on with the Build agent")
    world.until(lambda: "has been approved" in world.received()[-1])
    user.finish()
    assert user.files(*SETTINGS) == settings


def test_an_edit_says_what_it_overwrites_of_a_later_save(world, start):
    file, user = world.project / "a", launch(world, start, "OPENCODE_DISABLE_MOUSE=1")
    user.call(edit("one", "zero"))
    assert LOSS not in dialog.wait(user.editor, "a  changed  +1 -1")
    file.write_text("one\ntwo\nmine\n")
    user.editor.keys(" llmy")
    user.editor.wait_kind("error.Outdated")
    assert LOSS in dialog.wait(user.editor, "-mine")

    late = world.editor(options={"agent": "opencode", "backend": "tmux"})
    late.command("Llm answer")
    dialog.wait(late, LOSS)

    user.answer("1", "a  changed  +1 -2")
    user.editor.wait_state("READY")
    assert file.read_text() == "zero\ntwo\n"


def test_a_patch_is_allowed_for_the_run_without_the_mouse(world, start):
    model = {"model": "rig/gpt-9", "provider": {"rig": {"models": {"gpt-9": {}}}}}
    project, user = world.project, launch(world, start, "OPENCODE_DISABLE_MOUSE=1", **model)
    (project / "gone").write_text("g\n")

    def patch(*lines):
        text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
        return ["apply_patch", {"patchText": text}]

    move = ("*** Update File: a", "*** Move to: sub/a", "@@", "-two", "+three")
    user.call(patch(*move, "*** Delete File: gone", "*** Add File: new", "+fresh"))
    settings = user.files(*SETTINGS)
    user.editor.until(lambda: "Allow always" in user.editor.agent_screen())
    user.editor.agent_type("\x1b[D")  # the highlight is now on Reject
    user.answer("4", "a  moved to sub/a", "gone deleted", "new created", "Any change to any file")
    user.finish()
    assert (project / "sub/a").read_text() == "one\nthree\n"
    user.unasked(patch("*** Add File: next", "+n"), (project / "next").exists)
    assert user.files(*SETTINGS) == settings
