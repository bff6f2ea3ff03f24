"""Gemini CLI's edits, commands and plans, as the dialog shows and answers them."""

import pytest

from tests.conformance import steps
from tests.conformance.approver import PLAN, Approver
from tests.conformance.profiles.gemini import PROFILE, settings_file


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def backend():
    return "tmux"


SETTINGS = (".gemini/settings.json", ".gemini/policies/*")


def write(name, content):
    return ["write_file", {"file_path": name, "content": content}]


def edit(name, old, new):
    return [
        "replace",
        {"file_path": name, "old_string": old, "new_string": new, "instruction": "Renew"},
    ]


def shell(command):
    return ["run_shell_command", {"command": command, "dir_path": "sub"}]


def test_edits_commands_subagents_and_plans(world, start):
    project = world.project
    # Its dialog then has a choice that is saved, and for an edit starts on it.
    security = {"auth": {"selectedType": "gemini-api-key"}}
    security |= {"enablePermanentToolApproval": True, "autoAddToPolicyByDefault": True}
    files = {world.home / name: text for name, text in settings_file(security=security).items()}
    skill = "---\nname: tidy\ndescription: Tidy up\n---\nTidy.\n"
    files |= {project / "sub/a": "one\ntwo\n", project / ".gemini/skills/tidy/SKILL.md": skill}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    user = Approver(editor := start())

    user.call(edit("a", "two", "three"), edit("sub/a", "one", "zero"))
    settings = user.files(*SETTINGS)
    assert "zero" not in user.answer("1", "three", "sub/a changed +1 -1", "Renew")
    user.answer("1", "zero", "sub/a changed +1 -1")
    user.finish()
    assert (project / "sub/a").read_text() == "zero\nthree\n"

    user.call(shell("touch b && mkdir c"))
    user.answer("4", "touch b && mkdir c", "Folder: sub", "`touch`, `mkdir`")
    user.finish()
    user.unasked(shell("mkdir d"), (project / "sub/d").exists)
    user.call(["activate_skill", {"name": "tidy"}])
    user.answer("1", "Use Activate Skill", "tidy", "Any use of")
    user.finish()

    task = {"agent_name": "generalist", "prompt": user.prompt(write("sub/a", "zero\n"))}
    user.call(["invoke_agent", task])
    assert "say why" not in user.answer("1", "sub/a  overwritten  +0 -1", "subagent")
    user.finish()
    assert (project / "sub/a").read_text() == "zero\n"

    user.call(write("package.json", "{}\n" * 70))
    assert "4." not in user.answer("2", "package.json  created", "Build File Modification")
    user.finish()

    steps.command(editor, "/clear")  # a plan is kept in a folder of its session
    steps.command(editor, "/plan")
    user.unasked(write("p.md", PLAN), lambda: user.files(".gemini/**/p.md"))
    leave = ["exit_plan_mode", {"plan_filename": "p.md"}]
    user.call(leave)
    user.send_plan_back("tool_result")
    user.call(leave)
    user.answer("1", "Do **all** of it", "1. Approve, and go on in manual mode")
    user.finish()
    user.call(write("e", "e\n"))
    user.answer("4", "e  created", "switch to accept-edits mode")
    user.finish()
    user.unasked(write("f", "f\n"), (project / "f").exists)

    steps.command(editor, "/plan")
    user.call(leave)
    user.answer("4", "Do **all** of it", "4. Approve, and go on in accept-edits mode")
    user.finish()
    user.unasked(write("g", "g\n"), (project / "g").exists)
    assert user.files(*SETTINGS) == settings
