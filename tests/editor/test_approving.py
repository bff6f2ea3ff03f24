"""Permissions with a diff, a command or a plan, from the request to the agent's verdict."""

import math

import pytest

from lazy_llm.questions.request import (
    Choice,
    FileEdit,
    Offer,
    Replacement,
    ShellCommand,
    Verdict,
)
from tests.harness import dialog
from tests.harness.asker import Asker

OFFERS = (Offer("all", "Allow them all", "Every edit"), Offer("other", "Allow another way"))
CODE = "".join(f"value_{number} = {number}\r\n" for number in range(1, 31))
PLAN = "# Plan\n\n1. " + "Several words " * 9 + "\n2. Then\n\n3. Last\n4. Extra\n\nvim: set sw=7:"


@pytest.fixture
def asker(world):
    made = Asker(world)
    yield made
    assert not made.editor.connected or "rror" not in made.editor.nvim.call("execute", "messages")


def open_view(editor):
    editor.keys(" llmao")
    editor.until(lambda: len(editor.nvim.tabpages) == 2 and not dialog.text(editor))


def test_an_edit_is_shown_against_the_disk_and_may_be_changed(world, asker):
    editor, path = asker.editor, world.project / "a %{1}.py"
    path.write_bytes(CODE.encode())
    swaps = (Replacement("= 2\n", "= 200\n"), Replacement("= 30\n", "= 0\n# vim: set sw=7:\n"))
    fields = {"edits": (FileEdit(str(path), replacements=swaps),), "offers": OFFERS}
    editor.command("set lines=40 | edit *.py")
    real = editor.nvim.current.buffer
    shown = asker.ask("Edit", amendable=True, notes=("mode: 644",), **fields)
    assert all(words in shown for words in (f" {path.name}  changed  +3 -2", " 2 -value_2 = 2\n"))
    assert [words in shown for words in ("mode: 644", "its detail", "value_9")] == [1, 0, 0]
    editor.keys("Iunsaved<Esc> llma")
    dialog.wait(editor, "unsaved changes")
    editor.until(lambda: dialog.focused(editor))
    editor.until(lambda: ["LazyLlmChangedWord", "200"] in dialog.colours(editor))
    editor.until(lambda: ["pythonNumber", "29"] in dialog.colours(editor))

    open_view(editor)
    windows = editor.nvim.current.tabpage.windows
    assert [window.options["diff"] for window in windows] == [True, True]
    assert editor.option("shiftwidth") != 7
    editor.keys("doGccmine<Esc>:wq<CR>")
    shown = dialog.wait(editor, "changed  +2 -1")
    assert all(words in shown for words in ("+mine", "with your changes"))
    assert (len(editor.nvim.tabpages), real[1], real[-1]) == (1, "value_2 = 2", "value_30 = 30")

    path.write_bytes(CODE.replace("= 15", "= later").encode())
    editor.keys(" llma4<CR>")
    content = CODE.replace("= 15", "= later").replace("= 30\r\n", "= 0\r\nmine\r\n")
    assert asker.verdict() == Verdict(True, offer="all", content=content)

    asker.ask("Again", **fields)
    editor.command("silent write!")
    assert "unsaved changes" not in dialog.wait(editor, " 1  unsavedvalue_1")
    open_view(editor)
    assert not editor.option("modifiable")
    editor.keys("q1j3<CR>")  # with no reason to give, 3 is no choice
    assert asker.verdict() == Verdict(False)

    big = world.project / "big.py"
    big.write_text("".join(f"old = {number}\n" for number in range(20_000)))
    asker.ask("Two", edits=(FileEdit(str(big), deleted=True), FileEdit(f"{big}i", content="new")))
    editor.keys(" llmaG")
    assert "20000 -old = 19999" in dialog.wait(editor, "big.pyi  created")
    open_view(editor)
    editor.keys("<Tab>")
    editor.until(lambda: editor.lines() == ["new"])
    asker.withdraw()
    editor.wait_kind("question.withdrawn")
    assert (len(editor.nvim.tabpages), len(editor.nvim.buffers)) == (1, 1)


def change_a_proposal(world, asker):
    """Line 2 of a.py, which is then the current buffer."""
    editor, path = asker.editor, world.project / "a.py"
    path.write_bytes(CODE.encode())
    editor.command("set lines=40 | edit a.py")
    edit = FileEdit(str(path), replacements=(Replacement("= 2\n", "= 200\n"),))
    asker.ask("Edit", amendable=True, edits=(edit,))
    open_view(editor)
    editor.keys("2GA + 1<Esc>q")
    dialog.wait(editor, "+value_2 = 200 + 1")
    editor.keys("<C-w>p")
    editor.until(lambda: editor.buffer_name().endswith("a.py"))
    return editor


def test_a_save_is_merged_into_a_changed_proposal(world, asker):
    editor = change_a_proposal(world, asker)
    editor.keys("4GA  # saved<Esc>:w<CR>")
    assert "+1 -1" in dialog.wait(editor, " value_4 = 4  # saved")
    open_view(editor)
    assert editor.lines()[1:4] == ["value_2 = 200 + 1", "value_3 = 3", "value_4 = 4  # saved"]
    editor.keys("GA  # more<Esc> llmy")
    content = CODE.replace("= 2\r", "= 200 + 1\r").replace("= 4\r", "= 4  # saved\r")
    assert asker.verdict() == Verdict(True, content=content.replace("= 30", "= 30  # more"))


def test_a_changed_proposal_that_conflicts_with_a_save_is_settled_first(world, asker):
    editor = change_a_proposal(world, asker)
    editor.keys("2GA2<Esc>20GA  # saved<Esc>:w<CR>")
    dialog.wait(editor, "Your version conflicts")
    editor.keys(" llmy")
    editor.wait_kind("error.Outdated")
    dialog.wait(editor, "Your version conflicts")
    open_view(editor)
    marked = ["<<<<<<< your version", "value_2 = 200 + 1", "=======", "value_2 = 22"]
    assert editor.lines()[1:5] == marked
    editor.keys(":6d|4d|2d<CR> llmy")
    content = CODE.replace("= 20\r", "= 20  # saved\r")
    content = content.replace("= 2\r", "= 200 + 1\r\nvalue_2 = 22\r")
    assert asker.verdict() == Verdict(True, content=content)


@pytest.mark.parametrize(
    "whole",
    [
        {"content": "theirs\n"},
        {"deleted": True},
        {"replacements": (Replacement("old", "theirs"),), "read_at": math.inf},
    ],
)
def test_a_change_on_disk_is_not_overwritten_unseen(world, asker, whole):
    editor, path = asker.editor, world.project / "a.py"
    path.write_text("old\n")
    assert "has changed" not in asker.ask("Write", edits=(FileEdit(str(path), **whole),))
    path.write_text("old\nlater\n")
    editor.keys(" llmy")
    editor.wait_kind("error.Outdated")
    assert "allowing loses that change" in dialog.wait(editor, "-later")
    editor.keys(" llmy")
    assert asker.verdict() == Verdict(True)


def test_changes_to_a_proposal_that_is_denied_are_kept(world, asker):
    editor = asker.editor
    edit = FileEdit(str(world.project / "new.py"), content="theirs\n")
    asker.ask("Edit", amendable=True, edits=(edit,))
    open_view(editor)
    editor.keys("omine<Esc> llmn")
    assert not asker.verdict().allow
    editor.wait_kind("question.kept")
    assert "+mine" in editor.nvim.call("getbufline", "lazy-llm://prompt", 1, "$")


def test_allow_and_deny_answer_only_the_request_on_show(world, asker):
    editor = asker.editor
    fields = {"command": ShellCommand("echo 'hi' # there", str(world.project))}

    def refused(line, kind):
        editor.command(line)
        editor.wait_kind(kind)

    refused("Llm allow", "question.none")
    assert str(world.project) in asker.ask("First", offers=OFFERS, **fields)
    refused("Llm allow always", "question.bad_scope")
    editor.keys(" llma")
    editor.until(lambda: dialog.focused(editor))
    editor.until(lambda: ["shStatement", "echo"] in dialog.colours(editor))
    editor.keys("q")
    dialog.wait_closed(editor)
    refused("Llm allow", "question.unseen")
    editor.keys(" llma<C-w>p:Llm allow session<CR>")
    assert asker.verdict() == Verdict(True, offer="all")
    assert "Every edit" in editor.wait_kind("question.allowed")

    asker.ask("Second", **fields)
    editor.keys(":Llm allow")
    editor.until(lambda: editor.nvim.call("getcmdline") == "Llm allow")
    asker.ask("Third", **fields)
    editor.keys("<CR>")
    editor.wait_kind("question.replaced")
    dialog.wait_settled(editor)
    refused("Llm allow session", "question.no_offer")
    editor.keys(" llma llmy")  # from the dialog too
    assert asker.verdict() == Verdict(True)

    asker.ask("Fourth", takes_reason=True)
    dialog.wait_settled(editor)
    editor.command('Llm deny not | that "one"')
    assert asker.verdict() == Verdict(False, 'not | that "one"')


def test_a_plan_is_approved_or_sent_back_and_comments_are_never_lost(world, asker):
    editor = asker.editor
    fields = {"plan": PLAN, "takes_reason": True, "offers": OFFERS, "once": Choice("Go on, asking")}

    def comment(title, words):
        asker.ask(title, **fields)
        open_view(editor)
        editor.keys(f"ggo{words}<Esc>")
        editor.until(lambda: words in editor.lines())

    editor.command("set lines=40")
    shown = asker.ask("Plan", **fields)
    assert all(words in shown for words in ("1. Go on, asking", "Several words\n Several"))
    editor.command("Llm allow session")
    editor.wait_kind("question.no_offer")
    height = editor.nvim.api.list_wins()[0].height
    open_view(editor)
    assert editor.nvim.api.list_wins()[0].height == height  # an agent's terminal keeps its size
    assert editor.nvim.eval("&showtabline") == 0
    assert editor.nvim.eval("[&filetype, &linebreak, &shiftwidth == 7]") == ["markdown", 1, 0]
    editor.keys("7Gdd4GA and test<Esc>3Gotoo long<CR>by far<Esc>:bdelete!<CR>")
    dialog.wait(editor, "with your comments")
    assert editor.nvim.eval("&showtabline") == 1
    open_view(editor)
    editor.keys("ggOall wrong<Esc> llmn")
    verdict = asker.verdict()
    assert not verdict.allow
    assert verdict.reason.split("\n\n")[1:] == [
        "On the whole plan:\nall wrong",
        f"> 1. {'Several words ' * 9}\ntoo long\nby far",
        "> 2. Then\nand test",
        "> 4. Extra\nLeave this out.",
    ]

    comment("Approved", "one thought")
    editor.keys("q5<CR>")
    assert asker.verdict() == Verdict(True, offer="other")
    editor.wait_kind("question.kept")

    comment("Withdrawn", "another")
    asker.withdraw()
    editor.wait_kind("question.withdrawn")
    editor.keys("A thought<Esc>q")
    editor.wait_kind("question.kept")

    comment("Deaf", "a third")
    editor.keys("q<CR>")
    editor.wait_kind("question.kept")
    assert editor.prompt_text().count("> # Plan") == 3
    assert "another thought" in editor.prompt_text()

    comment("Quitting", "last words")
    editor.keys(":qall!<CR>")
    editor.wait_gone()
    (draft,) = world.state.glob("drafts/*/*.json")
    assert all(words in draft.read_text() for words in ("one thought", "a third", "last words"))


def test_a_notice_is_not_lost_under_a_tall_request(world):
    asker = Asker(world, screen=True)
    editor = asker.editor
    editor.lua("vim.notify = Seen.built_in_notify")
    asker.ask("Write", edits=(FileEdit(str(world.project / "new.py"), content=CODE * 4),))
    editor.keys(":Llm allow session<CR>")
    editor.until(lambda: "nothing was sent" in world.screen(editor.pane))
    assert not editor.nvim.api.get_mode()["blocking"]


def test_a_request_keeps_clear_of_our_windows_and_outlives_a_tab_page(world):
    asker = Asker(world, screen=True)
    editor, sentence = asker.editor, "word " * 10 + "end"
    editor.command("Llm chat")
    asker.ask("Request")
    editor.keys(f" llmoi{sentence}<Esc>")
    world.until(lambda: sentence in (shown := world.screen(editor.pane)) and "Deny" in shown)
    editor.command("tabnew")
    editor.until(lambda: len(editor.nvim.current.tabpage.windows) == 2)
    editor.command("tabclose")
    dialog.wait(editor, "Request")
