"""The keys of the chat."""

import pytest

from lazy_llm.conversation.steps import Edit, Text, ToolCall
from tests.editor.test_chat import opened, past, run
from tests.harness import chat
from tests.harness.trees import has_snapshot

RESPONSE = "See src/a.py:5 and `my notes.md`.\n\n```python\nprint(1)\n\tprint(2)\n```\n\nDone."
TEN = "".join(f"line {number}\n" for number in range(1, 11))


@pytest.fixture(autouse=True)
def files(world):
    (world.project / "src").mkdir()
    (world.project / "src/a.py").write_text(TEN)
    (world.project / "my notes.md").write_text(TEN)


def wait_at(editor, name, row):
    __tracebackhide__ = True
    editor.until(
        lambda: editor.buffer_name().endswith(name) and editor.nvim.call("line", ".") == row
    )


def test_moving_by_turn_and_help(world):
    _, editor = opened(world, past(4))
    chat.go(editor, "answer 3")
    for keys, prompt in (("[[", "> ask 3"), ("2[[", "> ask 1"), ("]]", "> ask 2")):
        editor.keys(keys)
        editor.until(lambda p=prompt: editor.nvim.eval("getline(line('.') + 1)") == p)
    editor.keys("g?")
    editor.until(lambda: any(line.startswith("gf gF") for line in editor.lines()))
    editor.keys("qq")
    editor.until(lambda: len(editor.nvim.windows) == 1)
    assert editor.nvim.call("bufnr", "lazy-llm://chat/") == -1


def test_files_open_in_the_code_window(world):
    story, editor = opened(world)
    story.begin("go")
    story.add(Text, RESPONSE)
    run(story, "1", "pytest", 'File "src/a.py", line 7, in f\nsrc/gone.py:3')
    story.add(ToolCall, "2", "Edit", "src/a.py", {"file_path": "src/a.py"})
    story.add(Edit, "2", "src/a.py", patch="@@ -2,2 +2,2 @@\n line 2\n-old\n+line 3\n")
    for words, name, row in (
        ("See", "src/a.py", 5),
        ("notes.md", "my notes.md", 1),
        ('a.py", line', "src/a.py", 7),
        ("Edit", "src/a.py", 3),
    ):
        chat.go(editor, words)
        editor.keys("gf")
        wait_at(editor, name, row)
        assert len(editor.nvim.windows) == 2
    chat.go(editor, "src/gone.py")
    editor.keys("gf")
    editor.wait_kind("file.none")
    chat.go(editor, "Edit")
    editor.keys("d")
    editor.until(
        lambda: editor.lines()[-2:] == ["-old", "+line 3"] and editor.option("syntax") == "diff"
    )


def test_gf_in_the_history_preview(world):
    story, editor = opened(world)
    story.begin("go")
    story.add(Text, RESPONSE)
    story.end()
    editor.command("Llm history")
    editor.until(lambda: editor.option("filetype") == "lazy_llm_history")
    editor.keys("<Tab>")
    editor.until(lambda: editor.lines()[0].startswith("See"))
    editor.keys("wgf")
    wait_at(editor, "src/a.py", 5)
    assert len(editor.nvim.windows) == 2


def test_yank_and_pull_are_exact(world):
    story, editor = opened(world)
    story.begin("go")
    story.add(Text, "\n" + "filler\n" * 150 + RESPONSE)
    story.add(Text, "More.")
    story.end()
    chat.go(editor, "print(2)")
    editor.keys('"aY')
    editor.until(lambda: editor.nvim.call("getreg", "a") == "print(1)\n\tprint(2)\n")
    editor.keys("p")
    editor.until(lambda: editor.nvim.buffers[1][:] == ["", "print(1)", "\tprint(2)"])
    editor.keys("GY")
    editor.until(lambda: editor.nvim.call("getreg", '"').endswith(RESPONSE + "\n\nMore.\n"))


def test_long_output_is_cut_and_a_key_shows_the_rest(world):
    story, editor = opened(world)
    lines = [f"row {number}" for number in range(30_000)] + ["x" * 100_000, "the end"]
    story.begin("go")
    run(story, "1", "make", "\n".join(lines))
    chat.wait(editor, "(30,002 lines) row 0")
    chat.go(editor, "`make`")
    editor.keys("<CR>")
    rows = chat.wait(editor, "cut: o shows all", "… 29,962 more lines", "the end")
    assert len("".join(rows)) < 2000
    editor.keys("o")
    editor.until(lambda: editor.lines() == lines)
    editor.keys("q")
    editor.until(lambda: len(editor.nvim.windows) == 2)
    assert editor.buffer_name() == "lazy-llm://chat/stepper"


def test_review_and_undo_are_of_the_turn_under_the_cursor(world):
    story, editor = opened(world)
    for name in ("src/a.py", "my notes.md"):
        story.begin("the same words")
        world.until(lambda: has_snapshot(world))
        (world.project / name).write_text(TEN + "added\n")
        story.end()
        chat.wait(editor, f"- `{name}` +1 -0")
    chat.go(editor, "- `src/a.py`")
    editor.keys("<CR>")
    wait_at(editor, "src/a.py", 11)
    assert editor.option("diff")
    editor.keys("q")
    editor.until(lambda: len(editor.nvim.tabpages) == 1)
    editor.keys("[[u")
    editor.until(lambda: any("M src/a.py" in line for line in editor.lines()))
    editor.keys("y")
    rows = chat.wait(editor, "Changed 1 file · undone")
    assert rows.index("Changed 1 file · undone") < rows.index("Changed 1 file · r review, u undo")
    assert (world.project / "src/a.py").read_text() == TEN
    assert (world.project / "my notes.md").read_text() == TEN + "added\n"
    story.begin("only talk")
    story.end()
    chat.go(editor, "only talk")
    editor.keys("r")
    editor.wait_kind("error.NoChanges")


def test_the_prompt_buffer_opens_beneath_and_closes_with_it(world, scripted):
    editor = scripted(options={"view": "chat"})
    editor.command("Llm chat")
    chat.go(editor, "not running")
    editor.keys("ihello<Esc>")
    editor.until(lambda: editor.prompt_text() == "hello")
    kind, (code, side) = editor.nvim.call("winlayout")
    assert (kind, code[0], side[0]) == ("row", "leaf", "col")
    editor.keys(":w<CR>")
    chat.wait(editor, "Reply to: hello")
    editor.keys("idraft<Esc><C-w>kq")
    editor.until(lambda: len(editor.nvim.windows) == 1)
    assert editor.prompt_text() == "draft"


def test_a_folds_line_is_cut_at_the_windows_edge_even_in_a_long_word(world):
    story, editor = opened(world)
    story.begin("go")
    run(story, "1", "make", "-" * 5 + "é" * 300 + "\nOK")
    chat.wait(editor, "(2 lines) -----é", "é…")
