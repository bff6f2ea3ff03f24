"""From OpenCode's permission dialog and its running calls to a request."""

import pytest

from lazy_llm.agents.opencode import answers, offers, requests
from lazy_llm.agents.opencode.display import read
from lazy_llm.agents.opencode.keymap import ESCAPE
from lazy_llm.agents.opencode.session import Call
from lazy_llm.agents.opencode.settings import Settings
from lazy_llm.api import FileEdit, LlmError, Screen, Verdict, keys


def panel(*rows):
    return Screen.of("\n".join(f"  ┃  {row}" for row in ("", *rows, "")))


def dialog(heading, *body):
    buttons = " Allow once   Allow always   Reject"
    return panel("△ Permission required", f"  {heading}", "", *body, "", buttons)


def call(tool, folder="/project", **given):
    return Call(str(len(str(given))), tool, given, False, str(folder), "/")


def shell(line):
    return requests.find(read(dialog("# Shell command", f"$ {line}")), [call("bash", command=line)])


@pytest.mark.parametrize(
    ("line", "patterns"),
    [
        ("cd a && git status -s | grep 'x;y' > out", ["git status *", "grep *"]),
        ("npm run test -- -u; npm i; git", ["npm run test *", "npm i *", "git *"]),
        ("git 'status'", []),
        ("A=1 make", []),
        ("echo $(rm x)", []),
        ("for a in b; do rm a; done", []),
    ],
)
def test_an_offer_lists_only_patterns_that_are_certain(line, patterns):
    (offer,) = shell(line).offers
    assert offer.description.split("`")[1::2] == patterns


@pytest.mark.parametrize(("more", "key"), [((), keys.ENTER), (("- rm *",), ESCAPE)])
def test_an_offer_is_confirmed_only_if_opencode_says_the_same(more, key):
    request, asking = shell("ls"), dialog("# Shell command", "$ ls")
    words = f"This will allow {offers.LISTED}"
    page = panel("△ Always allow", "", words, "- ls *", *more, "", " Confirm   Cancel")
    shown, pressed = [asking, page, dialog("→ Read a")], []

    class Pane:
        press = pressed.append

    def look(test):
        assert test(shown[len(pressed)])
        return shown[len(pressed)]

    hand = answers.Hand(Pane, look, Settings(), {read(asking): request}.get, request)
    try:
        hand.answer(Verdict(True, offer=request.offers[0].id), [])
    except LlmError:
        assert more
    assert pressed[1:] == [key]


def test_edits_are_told_apart_by_path_and_diff_or_left_alone(tmp_path):
    (tmp_path / "a").write_text("one\ntwo\n")
    view = read(dialog("→ Edit a", "1   one", "2 - two", "2 + three"))

    def edit(old, new):
        return call("edit", tmp_path, filePath="a", oldString=old, newString=new)

    ours = call("write", tmp_path, filePath="a", content="one\nthree\n")
    elsewhere = call("write", tmp_path, filePath="sub/a", content="one\nthree\n")
    assert requests.find(view, [elsewhere, edit("one", "three"), ours]).edits == (
        FileEdit(str(tmp_path / "a"), "one\nthree\n"),
    )
    assert requests.find(view, [edit(" two ", "near"), ours]) is None
    for odd in (None, 1, ["a"], "", "\0"):
        assert requests.find(view, [call("write", filePath=odd, content="")]) is None
