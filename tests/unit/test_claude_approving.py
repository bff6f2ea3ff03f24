"""Claude Code's calls as requests, and verdicts as its decisions."""

import json
from pathlib import Path

import pytest

from lazy_llm.agents.claude import amending, asking, edits, tools
from lazy_llm.agents.claude.inbox import Record, shown
from lazy_llm.api import FileEdit, LlmError, Screen, ShellCommand, Verdict

RULES = {
    "type": "addRules",
    "behavior": "allow",
    "destination": "localSettings",
    "rules": [{"toolName": "Bash", "ruleContent": "npm run *"}, {"toolName": "mcp__db__query"}],
}
FOLDER = {"type": "addDirectories", "directories": ["/elsewhere"], "destination": "userSettings"}
MODE = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}


def call(tool, given, cwd="/project", **more):
    return tools.Call(tool_name=tool, tool_input=given, cwd=str(cwd), **more)


def asked(*arguments, **more):
    return tools.request("1", call(*arguments, **more), True)


def change(old, new, name="a.txt", **more):
    return {"file_path": name, "old_string": old, "new_string": new, **more}


def test_a_permission_shows_every_field():
    edit = asked("Edit", change("x\ny", "z", replace_all=True, new_field=1))
    assert edit.detail == "a.txt\n- x\n- y\n+ z\n\nreplace_all: true\nnew_field: 1"
    assert (edit.edits[0].path, edit.notes) == ("/project/a.txt", ("new_field: 1",))
    command = asked("Bash", {"command": "ls", "dangerouslyDisableSandbox": True})
    assert command.command == ShellCommand("ls", "/project")
    assert command.notes == ("dangerouslyDisableSandbox: true",)
    assert asked("mcp__db__query", {"sql": "DROP"}).detail == "sql: DROP"
    assert asked("AskUserQuestion", {"questions": "new form"}) is None


@pytest.mark.parametrize("value", [None, 7, ["a"], {"a": 1}, [{}]])
@pytest.mark.parametrize("tool", [*tools.KNOWN])
def test_input_of_another_shape_is_shown_as_text(tool, value):
    names = ["file_path", "content", "old_string", "new_string", "edits", "command", "plan"]
    given = dict.fromkeys([*names, "notebook_path", "cell_id"], value)
    request = asked(tool, given, permission_suggestions=value)
    assert (request.edits, request.command, request.plan) == ((), None, None)
    assert "cell_id: " in request.detail


# As the real program leaves each.
@pytest.mark.parametrize(
    ("before", "tool", "given", "after"),
    [
        ("a\nb\nc\n", "Edit", change("b", ""), "a\nc\n"),
        ("a\nb\nb c\n", "Edit", change("b", "", replace_all=True), "a\nb c\n"),
        ("a\r\nb\r\n", "Edit", change("a\nb", "x\ny"), "x\r\ny\r\n"),
        (" \n", "Edit", change("", "c"), "c"),
        ("say “hi”\n", "Edit", change('"hi"', '"yo"'), None),
        ("\ufeffa\r\n", "Write", {"file_path": "a.txt", "content": "x\n"}, "\ufeffx\n"),
    ],
)
def test_an_edit_gives_what_the_tool_would_write(tmp_path, before, tool, given, after):
    (tmp_path / "a.txt").write_bytes(before.encode())
    request = asked(tool, given, tmp_path)
    assert (edits.result(request.edits[0]), request.amendable) == (after, after is not None)


def test_several_edits_and_a_notebooks_cell(tmp_path):
    (tmp_path / "a.txt").write_text("a\n")
    several = {"file_path": "a.txt", "edits": [change("a", "b"), change("b", "c")]}
    assert edits.result(asked("MultiEdit", several, tmp_path).edits[0]) == "c\n"
    book = tmp_path / "n.ipynb"
    book.write_text(json.dumps({"cells": [{"id": "one", "source": ["x = 1\n", "y = 2"]}]}))
    given = {"notebook_path": str(book), "cell_id": "one", "new_source": "z"}
    assert "- x = 1\n- y = 2\n+ z" in asked("NotebookEdit", given).detail
    assert "x = 1" not in asked("NotebookEdit", given | {"edit_mode": "insert"}).detail


def test_offers_are_for_the_session_and_hold_only_what_they_name():
    unknown = [MODE | {"mode": "bypassPermissions"}, RULES | {"behavior": "deny"}, {"type": "new"}]
    made = call("Write", {}, permission_suggestions=[RULES, FOLDER, MODE, *unknown])
    request = tools.request("1", made, True)
    rules, mode = request.offers
    named = ("Bash(npm run *)", "mcp__db__query", "/elsewhere")
    assert all(words in rules.description for words in named)
    for offer, updates in ((rules, [RULES, FOLDER]), (mode, [MODE, FOLDER])):
        decision = tools.decision(made, request, Verdict(True, offer=offer.id))
        assert decision["updatedPermissions"] == [u | {"destination": "session"} for u in updates]
    assert tools.decision(made, request, Verdict(True)) == {"behavior": "allow"}
    assert tools.request("1", made, False).offers == ()


@pytest.mark.parametrize(
    ("line", "suggested", "covered"),
    [
        ("touch a", [MODE], ["Covers Bash(touch a)"]),
        ("rm *.o", [MODE], []),
        ("echo > a", [], []),
    ],
)
def test_a_command_is_offered_no_mode_and_no_folder_that_it_has(line, suggested, covered):
    own = FOLDER | {"directories": ["/project/src"]}
    request = asked("Bash", {"command": line}, permission_suggestions=[own, *suggested])
    assert [offer.description for offer in request.offers] == covered


def test_auto_mode_is_offered_only_where_its_own_dialog_has_it():
    plan = ["╌" * 20, " 1. Yes, and use auto mode", " 2. Cut", "╌" * 20]
    for rows, auto in [
        ([], None),
        ([" ❯ 1. Yes, auto-accept edits", "   2. Yes, manually approve edits"], False),
        ([" ❯ 1. Yes, and use", "      auto mode", "   2. Yes, manually approve edits"], True),
    ]:
        assert asking.offers_auto(Screen.of("\n".join(plan + rows))) is auto
        offers = tools.request("1", call("ExitPlanMode", {"plan": "x"}), True, bool(auto)).offers
        assert ("auto" in [offer.id for offer in offers]) == bool(auto)


@pytest.mark.parametrize(
    ("before", "content"), [("a\n", "a\n"), ("a\r\n", "b\n"), ("a\n", "b\r\n"), ("\ufeffa", "b")]
)
def test_what_the_tool_cannot_write_is_written_in_its_place(tmp_path, before, content):
    file, link = tmp_path / "a.txt", tmp_path / "link"
    file.write_bytes(before.encode())
    file.chmod(0o751)
    link.symlink_to(file)
    assert amending.rewritten("Edit", change("a", "c"), str(link), content) is None
    amending.write(str(link), content)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (content.encode(), 0o751)
    with pytest.raises(LlmError):
        amending.write(str(file / "below"), content)


def test_the_model_is_told_of_a_last_line_with_no_end():
    told = amending.account(FileEdit("/no/such/file", "a\n"), "a")
    assert told.endswith("-a\n+a\n\\ No newline at end of file\n")


@pytest.mark.parametrize("panel", ["", "│ 1 file changed"])
def test_a_subagents_edit_is_taken_only_if_no_other_fits_the_dialog(tmp_path, panel):
    for folder in ("src", "lib"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text("one\ntwo\n")
    rows = [
        "─" * 50,
        " Edit file · from the general-purpose agent",
        " src/a.txt",
        "╌" * 50,
        " 1  one",
        " 2 -two",
        " 2 +second",
        "╌" * 50,
        " Do you want to make this edit to a.txt?",
        " ❯ 1. Yes",
        "   2. No",
    ]
    screen = Screen.of("\n".join((row.ljust(50) + panel).rstrip() for row in rows))

    def chosen(*newest_first):
        calls = (
            call("Edit", change("two", new, name), tmp_path, agent_id=agent)
            for agent, name, new in newest_first
        )
        records = {
            Path(str(at)): Record(time=0, hook=None, payload=one) for at, one in enumerate(calls)
        }
        return str(shown(records, screen))

    ours = ("a", "src/a.txt", "second")
    assert chosen(("b", "src/a.txt", "other"), ("c", "lib/a.txt", "second"), ours) == "2"
    assert chosen(ours, ("a", "src/a.txt", "second  ")) == "0"
    assert chosen(ours, ("b", "src/a.txt", "second  ")) == "None"
    assert chosen(("a", "src/a.txt", "other"), ours) == "None"
