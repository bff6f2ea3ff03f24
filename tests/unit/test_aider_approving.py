"""Aider's confirms about edits and commands."""

import pytest

from lazy_llm.agents.aider import confirms, display
from lazy_llm.agents.aider.settings import Settings
from lazy_llm.api import Permission, ShellCommand
from lazy_llm.questions import proposal

ASKED = Permission("1", "A question?", "the detail")


def block(old, new, above="a.txt\n```\n"):
    return f"{above}<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n\n"


def edit(folder, reply, form="diff"):
    (folder / "a.txt").write_text("not one\none\ntwo")
    history = f"> Main model: some/model with {form} edit format  \n"
    return confirms.edit(ASKED, "a.txt", reply, Settings([], folder, {}), history)


@pytest.mark.parametrize(
    ("form", "reply", "after"),
    [
        ("diff", block("one\n", "1\n") + block("two\n", "", "```\n"), "not one\n1\n"),
        ("diff", block("one\n", "1\n", "b.txt\n```\n") + block("", "!\n"), "not one\none\ntwo!\n"),
        ("diff-fenced", block("two\n", "2\n", "```\n**a.txt**\n"), "not one\none\n2\n"),
        ("whole", "b.txt\n```\nb\n```\n\na.txt\n```text\nall\n```", "all\n"),
    ],
)
def test_an_edit_gives_what_aider_would_write(tmp_path, form, reply, after):
    shown = proposal.work_out(*edit(tmp_path, reply, form).edits)
    assert (shown.after.raw, shown.status) == (
        after,
        "overwritten" if form == "whole" else "changed",
    )


def test_a_patch_is_that_of_the_file(tmp_path):
    hunk = "@@ ... @@\n-two\n+2\n"
    reply = f"```diff\n--- a.txt\n+++ a.txt\n{hunk}--- b.txt\n+++ b.txt\n@@ ... @@\n+b\n```"
    assert edit(tmp_path, reply, "udiff").edits[0].patch == hunk


@pytest.mark.parametrize("reply", [block("ne\n", "1\n"), block("one\n", "see a.txt\n"), "words"])
def test_what_cannot_be_worked_out_is_shown_as_the_model_wrote_it(tmp_path, reply):
    request = edit(tmp_path, reply)
    assert request.edits == ()
    assert request.detail.endswith(reply)


def test_a_command_has_its_folder_where_that_is_known(tmp_path):
    below, added = tmp_path / "sub", "> Added a.txt to the chat.  \n"
    below.mkdir()
    for history, folder in (("", below), (added, None)):
        command = confirms.command(ASKED, Settings([], below, {}), history).command
        assert command == (folder and ShellCommand(ASKED.detail, str(folder)))
    (tmp_path / ".git").mkdir()
    assert confirms.command(ASKED, Settings([], below, {}), added).command.folder == str(tmp_path)


@pytest.mark.parametrize(("choices", "takes_all"), [("/(A)ll/(S)kip all", True), ("", False)])
def test_all_is_offered_only_where_aider_has_it(choices, takes_all):
    _, confirm = display.split_confirm([f"Add file to the chat? (Y)es/(N)o{choices} [Yes]:"])
    assert confirm.takes_all == takes_all
