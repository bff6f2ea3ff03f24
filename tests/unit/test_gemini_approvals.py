"""From Gemini CLI's permission dialog and its pending calls to a request."""

from pathlib import Path

import pytest

from lazy_llm.agents.gemini import display, offers, requests
from lazy_llm.agents.gemini.edits import Folders
from lazy_llm.api import FileEdit, Replacement, ShellCommand, Why
from tests.harness.fixtures import screens

OPTIONS = ["", "● 1. Allow once", "  2. Allow for this session", "  3. No, suggest changes (esc)"]


def call(tool, **args):
    return {"id": str(args), "name": tool, "args": args}


def shell(command, **more):
    return call("run_shell_command", command=command, **more)


def replace(name, old, new):
    return call("replace", file_path=name, old_string=old, new_string=new)


def dialog(heading, *inner, under=("Apply this change?",)):
    return [heading, "╭──╮", *(f"│ {row} │" for row in inner), "╰──╯", *under, *OPTIONS]


def find(rows, *calls, project=Path("/project"), plans=()):
    return requests.find(Why.PERMISSION, rows, calls, Folders(project, plans))


def test_a_permission_is_for_the_call_on_the_screen_or_for_none():
    line = "touch made-by-agent.txt"
    longer = shell(f"{line} && rm x")
    for rows in map(display.dialog, screens("gemini", "permission")):
        found = find(rows, longer, shell(line))
        assert (found.detail, found.command) == (line, ShellCommand(line, "/project"))
        assert [offer.id for offer in found.offers] == [offers.SESSION]
        for other in (longer, call("invoke_agent"), shell(None), shell(line, dir_path=[1])):
            assert find(rows, other) is None


@pytest.mark.parametrize(
    ("line", "covered"),
    [
        ("git log | grep 'a;b' && git gc", "`git`, `grep`, with any arguments"),
        ("make 2>&1 > out", "`make`, with any arguments and redirections"),
        ("echo $(id)", "each program that this command runs, with any arguments and substitutions"),
        ("sh -c 'rm x'", "each program that this command runs, with any arguments"),
    ],
)
def test_an_offer_names_only_programs_that_are_certain(line, covered):
    (offer,) = find(dialog("? Shell", line, under=()), shell(line)).offers
    assert offer.description == f"Any run of {covered}"


def test_access_beyond_the_sandbox_is_told():
    under = ["To run [Shell], allow access to the following?", "• Network: All Urls"]
    found = find(dialog("? Shell", "npm i", under=under), shell("npm i", is_background=True))
    assert found.notes == (" ".join(under), "is_background: true")
    assert "beyond the sandbox" in found.offers[0].description


def test_edits_of_one_file_are_told_apart_by_the_diff_or_left_alone(tmp_path):
    (tmp_path / "a").write_text("one\ntwo\n")
    rows = dialog("? Edit  a: …", "1   one", "2 - two", "2 + three")
    ours, other = replace("a", "two", "three"), replace("a", "one", "three")
    assert find(rows, other, ours, project=tmp_path).edits == (
        FileEdit(str(tmp_path / "a"), replacements=(Replacement("two", "three"),)),
    )
    assert find(rows, replace("a", " two ", "near"), ours, project=tmp_path) is None


def test_a_file_that_is_not_certain_gets_no_diff(tmp_path):
    found = find(dialog("? Edit  deep/…", "1 + b"), replace("a", "a", "b"), project=tmp_path)
    assert found.edits == ()
    assert "+b" in found.detail


def test_a_plan_is_read_only_from_the_folder_for_plans(tmp_path):
    rows = [
        *("Ready to start implementation?", "  1. Allow once", f"  2. {offers.AUTO}", ""),
        *(f"● 1.  {offers.AUTO}", "  2.  Yes, manually accept", "      edits"),
    ]
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans/p.md").write_text("the plan")
    (tmp_path / "p.md").write_text("another")

    def plan(name):
        leave = call("exit_plan_mode", plan_filename=name)
        found = find(rows, leave, project=tmp_path, plans=[tmp_path / "plans"])
        return found and found.plan

    assert [plan(name) for name in ("p.md", "plans/p.md")] == ["the plan"] * 2
    assert [plan(name) for name in ("../p.md", "\0", "\ud800", 1)] == [None] * 4
    assert [offers.number(rows, one) for one in (offers.AUTO, offers.ONCE)] == [1, None]


def test_a_label_that_is_cut_is_never_taken_for_one_that_is_saved():
    rows = ["  1. Allow once", "  2. Allow for this…", "● 3. Allow for this…", "  4. No, suggest…"]
    assert [offers.number(rows, one) for one in (offers.SESSION, offers.TOOL)] == [2, None]
