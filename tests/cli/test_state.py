import json

import pytest

from tests.harness import records


@pytest.fixture(autouse=True)
def earlier(world):
    records.claude(
        world,
        "abcd-1234",
        [("name a fruit", "A quince.\nOr a pear."), ("another", "A fig.\nOr a pear.")],
    )
    records.claude(world, "elsewhere", [("quince", "quince")], project=world.home)
    records.pane(world.state, "9-999999999-1", [("jam?", "Quince jam")], world.project)


def test_list_has_running_past_and_unsent(shell):
    shell.ok("llm-send", "-t", "demo", "--wait", text="live one")
    shell.fails("llm-send", "-t", "nobody", text="lost one")
    rows = json.loads(shell.ok("llm-state", "list", "--json"))["rows"]
    assert sorted((row["agent"], row["state"], row["prompt"]) for row in rows) == [
        ("", "unsent", "lost one"),
        ("claude", "past", "another"),
        ("demo", "READY", "live one"),
        ("marker", "past", "jam?"),
    ]
    assert sorted(row["title"] for row in rows) == ["", "jam?", "live one", "name a fruit"]
    lines = shell.ok("llm-state", "list").splitlines()
    assert len(lines) == 5
    assert any(line.endswith("another   name a fruit") for line in lines)


def test_show_and_diff_take_the_beginning_of_an_id(shell):
    assert shell.ok("llm-state", "show", "abcd") == (
        "    1  2026-01-02 03:04  another\n    2  2026-01-02 03:04  name a fruit\n"
    )
    expected = "--- claude:2\n+++ claude:1\n@@ -1,2 +1,2 @@\n-A quince.\n+A fig.\n Or a pear.\n"
    assert (
        shell.ok("llm-state", "diff", "-t", "abcd")
        == shell.ok("llm-state", "diff", "abcd:2", "abcd")
        == expected
    )
    assert "name two responses" in shell.fails("llm-state", "diff", "1")


def test_search_covers_one_conversation_or_the_project(shell):
    assert shell.ok("llm-state", "search", "-t", "abcd", "quince|fruit") == (
        "response 2:1:A quince.\nprompt 2:1:name a fruit\n"
    )
    assert shell.ok("llm-state", "search", "--all", "quince") == (
        "claude abcd-1234 response 2:1:A quince.\nmarker 9-999999999-1 response 1:1:Quince jam\n"
    )
    assert json.loads(shell.ok("llm-state", "search", "-a", "--json", "jam$"))["column"] == 8
    assert "no matches" in shell.fails("llm-state", "search", "-a", "medlar")
    assert "not a Python regular expression" in shell.fails("llm-state", "search", "-a", "(")


def test_export_overwrites_only_when_forced(world, shell):
    (world.project / "out.json").write_text("mine")
    assert "--force overwrites" in shell.fails("llm-state", "export", "-t", "abcd", "out.json")
    assert (world.project / "out.json").read_text() == "mine"
    shell.ok("llm-state", "export", "-t", "abcd", "out.json", "--force")
    assert (world.project / "out.json").read_text() == shell.ok(
        "llm-state", "export", "-t", "abcd", "--json"
    )
    assert shell.ok("llm-state", "export", "-t", "abcd").endswith(
        "## Response 1\n\nA fig.\nOr a pear.\n"
    )


def test_clean_removes_only_what_is_old_enough(world, shell):
    assert shell.ok("llm-state", "clean", "--days", "1") == "there is no state to remove\n"
    assert shell.ok("llm-state", "clean") == "removed the state of 1 pane that is gone\n"
    assert list((world.state / "panes").iterdir()) == []
