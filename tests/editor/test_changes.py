"""Reviewing and undoing what a turn changed. The test edits files while the agent holds a turn."""

import subprocess

from tests.editor.composing import edit, open_editor, received, sent_by, wait_lines

ODD = "odd %#{x}|$(touch x) *\n.txt"
TEN = "".join(f"line {number}\n" for number in range(1, 11))
SETTINGS = """
local wo = vim.wo
return { wo.diff, wo.wrap, wo.winbar, wo.foldmethod, wo.foldcolumn, wo.scrollbind, vim.o.scrollopt,
  vim.fn.maparg('q', 'n'), vim.fn.maparg('do', 'n'), vim.fn.winlayout(), vim.fn.tabpagenr('$') }
"""


def put(world, files):
    for name, content in files.items():
        if content is None:
            (world.project / name).unlink()
        else:
            raw = content if isinstance(content, bytes) else content.encode()
            (world.project / name).write_bytes(raw)


def start_turn(world, editor):
    count = len(received(world))
    (world.home / "go").unlink(missing_ok=True)
    editor.send("hold on")
    world.until(lambda: received(world)[count:])
    world.until(lambda: list(world.state.glob("changes/**/baselines/*.json")))
    editor.wait_state("BUSY")


def end_turn(world, editor):
    (world.home / "go").touch()
    editor.wait_kind("changes.made")
    editor.wait_state("READY")


def wait_at(editor, name, row):
    __tracebackhide__ = True
    here = "return { vim.fs.basename(vim.api.nvim_buf_get_name(0)), vim.fn.line('.'), vim.wo.diff }"
    editor.until(lambda: editor.lua(here) == [name, row, True])


def window_lines(editor, number):
    code = "return vim.api.nvim_buf_get_lines(vim.fn.winbufnr(...), 0, -1, true)"
    return editor.lua(code, number + 1)


def test_a_review_from_opening_to_its_comments(world):
    subprocess.run(["git", "init", "-q"], cwd=world.project, env=world.env, check=True)
    dos = b"caf\xe9\r\nsame\r\nlast"
    put(world, {"a.txt": TEN, "b.dos": dos, "c.bin": b"\0a", "d.gone": "gone\n"})
    (world.project / "e.link").symlink_to("a.txt")
    editor = open_editor(world)
    editor.command("edit a.txt | nnoremap <buffer> q :echo 'mine'<CR>")
    settings, a = editor.lua(SETTINGS), world.project / "a.txt"
    start_turn(world, editor)
    agents = TEN.replace("line 2\n", "agent\n").replace("line 6\n", "")
    put(world, {"a.txt": agents, "b.dos": b"th\xe9\r\nsame\r\nlast", "c.bin": b"\0b"})
    put(world, {"d.gone": None, "e.link": None, ODD: "new\n"})
    (world.project / "e.link").symlink_to("b.dos")
    end_turn(world, editor)
    [event] = editor.until(lambda: editor.events("Changes"))
    assert event["agent"] == "recorder"
    assert [(file["path"], file["status"]) for file in event["files"]] == [
        *((name, "modified") for name in ("a.txt", "b.dos", "c.bin")),
        ("d.gone", "deleted"),
        ("e.link", "modified"),
        (ODD, "added"),
    ]
    put(world, {"a.txt": agents + "later\n"})

    editor.keys(" llmd")
    wait_at(editor, "a.txt", 2)
    assert window_lines(editor, 1) == [*TEN.splitlines(), "later"]
    editor.keys("dcwhy {file}?<CR>]c")
    wait_at(editor, "a.txt", 6)
    editor.keys("dq")
    editor.wait_kind("changes.quickfix")
    assert [item["lnum"] for item in editor.nvim.call("getqflist")] == [2, 6, 1, 0, 0, 0, 1]
    editor.keys("do")
    editor.until(lambda: a.read_text() == TEN.replace("line 2\n", "agent\n") + "later\n")

    editor.keys("]cdo")  # the second key waits for the next file
    editor.until(lambda: (world.project / "b.dos").read_bytes() == dos)
    editor.keys("]fdo")
    editor.until(lambda: (world.project / "c.bin").read_bytes() == b"\0a")
    editor.keys("]f")
    wait_at(editor, "d.gone", 1)
    assert [window_lines(editor, side) for side in (1, 2)] == [["gone"], [""]]
    editor.keys("]f")
    wait_at(editor, "e.link", 1)
    assert [window_lines(editor, side) for side in (1, 2)] == [["a.txt"], ["b.dos"]]
    editor.keys("]c")
    wait_at(editor, ODD, 1)
    editor.keys("]cdO")
    editor.wait_kind("changes.end")
    editor.until(lambda: not (world.project / ODD).exists() and editor.lines() == [""])

    editor.keys(":cfirst<CR>")
    editor.until(lambda: window_lines(editor, 1)[:2] == ["line 1", "line 2"])
    editor.keys("GAx<Esc>2Gdo")
    editor.wait_kind("changes.unsaved")
    assert editor.lines() == [*TEN.splitlines(), "laterx"]
    assert "agent" in a.read_text()
    editor.keys("3Gdcand this?<CR>")
    editor.until(lambda: "and this?" in editor.prompt_text())
    assert editor.prompt_text().endswith("`a.txt`, line 3 (unsaved):\n\n```text\nline 3\n```")
    editor.keys("g?")
    editor.until(lambda: any(line.startswith("dO") for line in editor.lines()))
    editor.keys("qq")
    editor.until(lambda: editor.buffer_name().startswith("lazy-llm://prompt"))
    comment = editor.lines()[0]
    assert "a.txt" in comment
    assert comment.endswith("2 why {file}?")
    editor.command("close")
    assert editor.lua(SETTINGS) == settings

    for leave in ("tabclose", "edit other | tabclose", "tabfirst | tabonly"):
        editor.command("Llm changes 1:1")
        editor.until(lambda: editor.option("diff"))
        editor.command(leave)
        editor.until(lambda: editor.lua(SETTINGS) == settings)
    editor.command("edit b.dos")
    assert editor.lua(SETTINGS)[:7] == settings[:7]
    assert editor.nvim.vvars["errmsg"] == ""
    assert editor.notices("error", "review.failed") == []


def test_undo_keeps_the_users_work_and_redo_reverses_it(world):
    put(world, {"saved": TEN, "autosaved": TEN, "unsaved": "old\n", "late": "old\n"})
    editor = open_editor(world, screen=True, reload=False)
    editor.keys(" llmoimy draft<Esc><C-w>p")
    editor.command("Llm undo")
    editor.wait_kind("error")
    start_turn(world, editor)
    agents = TEN.replace("line 1\n", "agent\n")
    put(world, {"saved": agents, "autosaved": agents, "unsaved": "new\n", "late": "new\n"})
    editor.command("edit saved | call append('$', 'mine') | write")
    editor.command("edit autosaved | autocmd InsertLeave <buffer> update")
    editor.keys("Gomine<Esc>")
    editor.until(lambda: len(list(world.state.glob("changes/saves/*.new"))) == 2)
    edit(editor, "hidden", "new\n")
    edit(editor, "shown", "new\n")
    end_turn(world, editor)

    def on_disk():
        return {path.name: path.read_text() for path in world.project.iterdir()}

    after = on_disk()
    editor.command("edit unsaved | call append(1, 'typed') | edit shown")
    editor.keys(":Llm undo<CR>")
    editor.until(lambda: any("unsaved" in line for line in editor.lines()))
    editor.keys("n")
    wait_lines(editor, ["new"])
    assert on_disk() == after

    editor.keys(":Llm undo<CR>")
    editor.until(lambda: any("late" in line for line in editor.lines()))
    editor.lua("local late = vim.fn.bufadd('late'); vim.fn.bufload(late)")
    editor.lua("vim.fn.appendbufline('late', 1, 'typed')")
    editor.keys("y")
    editor.wait_kind("changes.undone")
    kept = TEN + "mine\n"
    undone = {"saved": kept, "autosaved": kept, "unsaved": "new\n", "late": "new\n"}
    assert on_disk() == undone
    wait_lines(editor, [""])
    assert editor.nvim.call("getbufline", "^saved$", 1, "$") == kept.splitlines()
    assert not editor.nvim.call("buflisted", "hidden")
    draft, note = editor.prompt_text().split("\n", 1)
    assert draft == "my draft"
    assert "autosaved" in note

    editor.keys(":checktime<CR>:Llm redo<CR>")
    wait_lines(editor, ["new"])
    assert on_disk() == after
    editor.until(lambda: editor.prompt_text() == "my draft")
    editor.keys(":checktime<CR>:Llm undo! 1<CR>")
    wait_lines(editor, [""])
    assert on_disk() == undone

    start_turn(world, editor)
    put(world, {"next": "turn\n"})
    end_turn(world, editor)
    editor.command("Llm redo")
    editor.wait_kind("error.Overtaken")
    editor.keys(":checktime<CR>:Llm redo!<CR>")
    wait_lines(editor, ["new"])
    assert editor.nvim.vvars["errmsg"] == ""


def test_an_added_file_that_the_user_has_saved_is_not_shown_as_the_turns_alone(world):
    editor = open_editor(world, screen=True)
    start_turn(world, editor)
    put(world, {"new": "theirs\n"})
    end_turn(world, editor)
    editor.command("edit new | call append('$', 'mine') | write | Llm changes")
    wait_at(editor, "new", 1)
    bars = [window.options["winbar"] for window in editor.nvim.current.tabpage.windows]
    assert any("no file; hunks may hold your own work" in bar for bar in bars)


def test_the_placeholder_keeps_the_order_and_the_text(world):
    editor = open_editor(world)
    editor.command("LlmSend too soon: {changes}")
    editor.command("LlmSend first")
    assert "{changes}" in editor.wait_kind("error.NoChanges")
    editor.wait_responses(1)
    assert editor.queue() == []
    assert "unsent.earlier" not in editor.kinds()
    editor.keys(" llmoi{ch<C-x><C-o><Esc>:w<CR>")
    editor.wait_kind("error.NoChanges")
    assert editor.lines() == ["{changes}"]

    start_turn(world, editor)
    put(world, {"notes.md": "```\n{file}\n"})
    end_turn(world, editor)
    patch = sent_by(editor, ":w<CR>")
    assert patch.startswith("````diff\n")
    assert patch.endswith("\n+```\n+{file}\n````")
    editor.lua("vim.cmd('LlmSend see {changes} now'); vim.cmd('LlmSend behind')")
    editor.until(lambda: received(world)[-2:] == [f"see\n\n{patch}\n\nnow", "behind"])


def test_the_demo_edits_a_file_of_its_own(world):
    editor, path = world.editor(options={"agent": "demo"}), world.project / "demo.txt"
    editor.ask("edit")
    first = set(path.read_text().splitlines())
    editor.ask("edit")
    second = set(path.read_text().splitlines())
    editor.until(lambda: len(editor.events("Changes")) == 2)
    assert [event["files"][0]["status"] for event in editor.events("Changes")] == [
        "added",
        "modified",
    ]
    assert editor.request("changes.list", selector="1:2")["notes"] == []
    assert (len(second - first), len(first - second)) == (2, 1)
    path.write_text("the user's\n")
    editor.ask("edit")
    assert path.read_text() == "the user's\n"
