"""Codex's edits, commands and plans, as the dialog shows and answers them."""

import json

import pytest

from tests.conformance import steps
from tests.conformance.approver import PLAN, Approver
from tests.conformance.profiles.codex import PROFILE


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def backend():
    return "tmux"


def patch(*lines):
    return ["apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"])]


def test_edits_commands_and_plans(world, start):
    project, user = world.project, Approver(editor := start("--sandbox", "read-only"))
    (project / "sub").mkdir()
    for name, text in {"a": "x\ndef f\nx\n", "gone": "g\n", "m": "m\n", "over": "1\n2\n"}.items():
        (project / name).write_text(text)
    user.call(
        patch(
            *("*** Update File: a", "@@ def f", "-x", "+y"),
            "*** Delete File: gone",
            *("*** Update File: m", "*** Move to: sub/m", "@@", "-m", "+n"),
            *("*** Add File: over", "+1"),
            *("*** Add File: new", "+fresh"),
        )
    )
    settings = user.files(".codex/*.toml", ".codex/rules/*")
    user.answer(
        "4",
        *("a  changed", "gone deleted +0 -1", "m moved to sub/m +1 -1"),
        *("over overwritten +0 -1", "new created +1 -0", "these same files"),
    )
    user.finish()
    assert (project / "a").read_text() == "x\ndef f\ny\n"
    again = patch("*** Update File: a", "@@", "-y", "+z")
    user.unasked(again, lambda: "z" in (project / "a").read_text())

    # Each of a script's patches to one file is shown in its turn.
    first, second = (patch("*** Add File: twice", f"+{word}")[1] for word in ("early", "tardy"))
    script = (
        f"const p = `{first}`;\nawait tools.apply_patch(p);\nawait tools.apply_patch({second!r})"
    )
    user.call(["exec", script])
    assert "tardy" not in user.answer("1", "twice  created", "early")
    user.answer("2", "twice  overwritten", "tardy")
    user.finish()
    assert (project / "twice").read_text() == "early\n"

    escalated = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
    user.call(["exec_command", {"cmd": "touch made", "workdir": "sub"} | escalated])
    assert "4." not in user.answer(
        "1", "touch made", "Folder: sub", "May I?", "outside the sandbox"
    )
    world.until((project / "sub/made").exists)
    user.finish()
    assert user.files(".codex/*.toml", ".codex/rules/*") == settings

    (world.root / "planned.md").write_text(f"<proposed_plan>\n{PLAN}</proposed_plan>")
    steps.command(editor, "/plan")
    editor.send("[[say planned]]")
    user.send_plan_back("prompt")
    assert "Plan mode" in editor.agent_screen().rstrip().split("\n")[-1]
    editor.send("[[say planned]]")
    user.answer("1", "Do **all** of it", "1. Approve, and go on in Default mode")
    world.until(lambda: world.received()[-1] == "Implement the plan.")
    user.finish()
    assert "Plan mode" not in editor.agent_screen().rstrip().split("\n")[-1]
    steps.command(editor, "/plan")
    editor.send("[[say planned]]")
    user.answer("4", "Do **all** of it", "new conversation")
    world.until(lambda: "approved plan" in world.received()[-1])
    user.finish()
    assert len(user.files(".codex/sessions/**/*.jsonl")) == 2


def test_a_subagents_edit_is_answered(world, start):
    editor = start("--sandbox", "read-only")
    (world.root / "delegated.json").write_text(json.dumps([patch("*** Add File: theirs", "+made")]))
    editor.send("[[spawn]]")
    Approver(editor).answer("1", "theirs  created", "made")
    world.until((world.project / "theirs").exists)
