"""Approving what Claude Code and Aider propose: offers, changed proposals, plans and subagents."""

import json
import re
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.conformance import steps
from tests.conformance.profiles import aider, claude
from tests.harness import dialog

with_claude = pytest.mark.parametrize("profile", [claude.PROFILE], ids=["claude"])
with_aider = pytest.mark.parametrize("profile", [aider.PROFILE], ids=["aider"])
SHIFT_TAB = "\x1b[Z"


@pytest.fixture
def backend():
    return "tmux"


def call(world, tool, **given):
    name = uuid.uuid4().hex[:8]
    (world.root / f"{name}.json").write_text(json.dumps([[tool, given]]))
    return f"[[call {name}]]"


def edit(world, name, old, new):
    return call(world, "Edit", file_path=name, old_string=old, new_string=new)


def settle(editor, prompt, words, answer):
    """What the dialog showed, and the result that the model got. `answer` is keys, or a step."""
    count = len(editor.events("Response"))
    editor.send(prompt)
    shown = dialog.enter(editor, words)
    answer() if callable(answer) else editor.keys(answer)
    editor.wait_responses(count + 1)
    editor.wait_state("READY")
    return shown, editor.world.received("tool_result")[-1]


def in_view(editor, keys, choice="1<CR>"):
    """Change the proposal, or comment on the plan, in the view that the dialog opens."""

    def step():
        editor.keys("o")
        editor.until(lambda: len(editor.nvim.tabpages) == 2 and not dialog.text(editor))
        editor.keys(f"{keys}<Esc>q")
        dialog.wait(editor, "with your c")
        editor.until(lambda: dialog.focused(editor))
        editor.keys(choice)

    return step


def in_mode(editor, mode):
    __tracebackhide__ = True
    editor.until(lambda: f"{mode} on" in editor.agent_screen().rstrip().rpartition("─")[2])


def permissions(world):
    """The settings files, and what Claude Code keeps of each project in its own."""
    files = [*world.home.glob(".claude/settings*"), *world.project.glob(".claude/*")]
    projects = json.loads((world.home / ".claude.json").read_text())["projects"].values()
    return {path: path.read_text() for path in files}, [
        one.get("allowedTools") or [] for one in projects
    ]


@with_claude
def test_changed_proposals_subagents_edits_and_offers(world, editor):
    editor.ask("hello")
    file = world.project / "notes.txt"
    before = permissions(world)
    write = call(world, "Write", file_path="notes.txt", content="one\ntwo\n")
    _, told = settle(editor, write, "notes.txt", in_view(editor, "Gccmine  <CR>three"))
    assert file.read_bytes() == b"one\nmine  \nthree\n"
    assert all(words in told for words in ("successfully", "-two\n+mine  \n+three"))

    change = edit(world, "notes.txt", "one", "first")
    _, told = settle(editor, change, "first", in_view(editor, "2Gcc$& naïve"))
    assert file.read_text() == "first\n$& naïve\nthree\n"
    assert all(words in told for words in ("successfully", "-mine  \n+$& naïve"))

    for new, keys in (("refused", "2<CR>"), ("by a subagent\nin two lines", "1<CR>")):
        count = len(editor.events("Response"))
        editor.send(
            call(world, "Agent", description="Edit", prompt=edit(world, "notes.txt", "first", new))
        )
        dialog.enter(editor, new.partition("\n")[0])
        editor.keys(keys)
        editor.wait_responses(count + 2)  # the second is to the subagent's report
        editor.wait_state("READY")
    assert file.read_text() == "by a subagent\nin two lines\n$& naïve\nthree\n"

    shown, _ = settle(editor, call(world, "Bash", command="git tag one"), "git tag one", "4<CR>")
    assert "Bash(git tag *)" in shown
    editor.ask(call(world, "Bash", command="git tag two"))
    settle(editor, "[[run]]", "touch made-by-agent.txt", "4<CR>")
    editor.ask("[[run]]")
    in_mode(editor, "manual mode")
    shown, _ = settle(editor, edit(world, "notes.txt", "three", "third"), "third", "4<CR>")
    assert "accept-edits" in shown
    editor.ask(edit(world, "notes.txt", "third", "unasked"))
    assert file.read_text().endswith("unasked\n")
    assert permissions(world) == before


@with_claude
@pytest.mark.parametrize("tool", ["Write", "Edit"])
def test_a_save_outlives_a_changed_proposal_and_its_undo(world, editor, tool):
    file, text = world.project / "notes.txt", "".join(f"line {at}.\n" for at in range(1, 11))
    file.write_text(text)
    editor.command("edit notes.txt")
    editor.ask(call(world, "Read", file_path=str(file)))

    def change_and_save():
        in_view(editor, "2GA mine", "<C-w>p")()
        editor.until(lambda: editor.buffer_name() == str(file))
        editor.keys("4GA saved<Esc>:w<CR>")
        dialog.wait(editor, "line 4. saved")
        dialog.wait_settled(editor)
        editor.keys(" llmy")

    prompts = {
        "Write": call(world, "Write", file_path=str(file), content=text.replace("line 2.", "two")),
        "Edit": edit(world, "notes.txt", "line 2.", "two"),
    }
    _, told = settle(editor, prompts[tool], "+two", change_and_save)
    saved = text.replace("line 4.", "line 4. saved")
    assert file.read_text() == saved.replace("line 2.", "two mine")
    assert "+two mine" in told
    editor.wait_kind("changes.made")
    editor.command("Llm undo!")
    editor.wait_kind("changes.undone")
    assert file.read_text() == saved


@with_claude
def test_a_plan_goes_on_in_the_mode_that_was_chosen(world, editor):
    editor.ask("hello")
    for mode in ("accept edits", "plan mode"):
        editor.agent_type(SHIFT_TAB)
        in_mode(editor, mode)
    editor.ask("[[call plan]]")  # it is refused, with the name of the file that must hold the plan
    plan = Path(re.search(r"\S+/plans/[\w-]+\.md", world.received("tool_result")[0])[0])
    plan.parent.mkdir(exist_ok=True)
    plan.write_text("1. Measure\n2. Cut\n")

    comment = in_view(editor, "ggomeasure twice<CR>and note it", "2<CR>")
    _, told = settle(editor, "[[call plan]]", "2. Cut", comment)
    assert "1. Measure\nmeasure twice\nand note it" in told
    in_mode(editor, "plan mode")
    for keys, mode in (
        ("1", "manual mode"),
        ("4", "accept edits"),
        ("1", "manual mode"),
        ("5", "auto mode"),
    ):
        _, told = settle(editor, "[[call plan]]", "2. Cut", f"{keys}<CR>")
        assert "approved" in told
        in_mode(editor, mode)
        steps.command(editor, "/plan")
        in_mode(editor, "plan mode")


@with_claude
def test_a_proposal_is_changed_with_only_the_hook_in_the_settings(world, profile):
    editor = world.editor(options={"backend": "tmux", "stale_after": 120})
    steps.set_up(editor, "claude")
    steps.start_by_hand(editor, "tmux", "claude")
    file = world.project / "notes.txt"
    file.write_bytes(b"one\r\ntwo\r\n")
    change = edit(world, "notes.txt", "one\ntwo", "first\nsecond")
    _, told = settle(editor, change, "second", in_view(editor, "Gccmine", "4<CR>"))
    assert file.read_bytes() == b"first\r\nmine\r\n"
    assert "-second\r\n+mine" in told
    editor.wait_kind("warned")  # the offer could not go with it
    settle(editor, edit(world, "notes.txt", "mine", "next"), "next", "1<CR>")
    assert file.read_bytes() == b"first\r\nnext\r\n"


@with_aider
def test_aiders_edits_commands_and_all(world, editor):
    for name in ("a.txt", "b.txt"):
        (world.project / name).write_text("tracked\n")
    subprocess.run(["git", "add", "."], cwd=world.project, env=world.env, check=True)
    (world.project / "other.md").write_text("in no block\nkeep the old\nthe old\n")
    (world.root / "own.md").write_text(
        "other.md\n```\n<<<<<<< SEARCH\nthe old\n=======\nthe new\n>>>>>>> REPLACE\n```\n\n"
        "```bash\ntouch one\ntouch two\n```"
    )
    editor.send("see a.txt and b.txt [[say own]]")
    dialog.enter(editor, "a.txt")
    editor.keys("4<CR>")
    shown = dialog.enter(editor, "the new")
    assert all(words in shown for words in ("other.md  changed  +1 -1", "3 -the old"))
    editor.keys("<C-w>p:edit other.md<CR>ggA, saved<Esc>:write<CR>")
    assert "other.md  changed  +1 -1" in dialog.wait(editor, "in no block, saved")
    editor.keys(" llma1<CR>")
    assert str(world.project) in dialog.enter(editor, "Run shell commands?")
    editor.keys("1<CR>")
    world.until((world.project / "two").exists)
    assert (world.project / "other.md").read_text() == "in no block, saved\nkeep the old\nthe new\n"
    assert re.search(
        r"b\.txt  \n.*: a  \n", (world.project / ".aider.chat.history.md").read_text(), re.S
    )
