"""The prompt buffer."""

import json

import pytest

from tests.editor.composing import edit, open_editor, received, sent_by, wait_lines


def drafts(world):
    return sorted((world.state / "drafts").glob("*/*.json"))


def stored(world):
    return sorted(json.loads(path.read_text())["lines"] for path in drafts(world))


def test_write_sends_and_empties_it_and_earlier_prompts_come_back(world):
    editor = open_editor(world)
    assert sent_by(editor, " llmoione<CR>two<Esc>:w<CR>:w<CR>") == "one\ntwo"
    wait_lines(editor, [""])
    assert editor.option("filetype") == "markdown"
    assert sent_by(editor, "ithree<Esc> llms") == "three"
    wait_lines(editor, [""])
    for keys, lines in [
        ("idraft<Esc><C-p>", ["three"]),
        ("<C-p>", ["one", "two"]),
        ("<C-n><C-n>", ["draft"]),
    ]:
        editor.keys(keys)
        wait_lines(editor, lines)
    assert sent_by(editor, "<C-p>A more<Esc>:w<CR>") == "three more"
    wait_lines(editor, ["draft"])
    assert received(world) == ["one\ntwo", "three", "three more"]


def test_text_typed_while_the_host_starts_stays(world):
    editor = open_editor(world)
    assert sent_by(editor, " llmoifirst<Esc>:w<CR>osecond<Esc>") == "first"
    wait_lines(editor, ["second"])


def test_the_text_stays_when_it_cannot_be_sent(world):
    editor = world.editor()
    editor.keys(" llmoiprecious<Esc>:w<CR>")
    assert "no agent is installed" in editor.wait_kind("error.LlmError")
    assert editor.lines() == ["precious"]
    assert editor.queue() == []


def test_only_a_plain_write_sends(world):
    editor = open_editor(world)
    editor.keys(" llmoihalf<Esc>:wall<CR>:w copy.md<CR>:edit<CR>A done<Esc>u<C-r>:wall<CR>")
    wait_lines(editor, ["half done"])
    assert (world.project / "copy.md").read_text() == "half\n"
    editor.keys(":bdelete<CR> llmoA now<Esc>")
    assert sent_by(editor, ":wq<CR>") == "half done now"
    assert len(editor.nvim.windows) == 1


def test_a_draft_survives_a_kill_and_two_editors_keep_their_own(world):
    first, second = open_editor(world), open_editor(world)
    first.keys(" llmoifrom the first")
    world.until(lambda: stored(world) == [["from the first"]])
    second.keys(" llmoifrom the second<Esc>")
    world.until(lambda: stored(world) == [["from the first"], ["from the second"]])
    assert {path.stat().st_mode & 0o777 for path in drafts(world)} == {0o600}
    first.kill()
    second.keys("A!<Esc>:qall<CR>")
    second.wait_gone()
    third = open_editor(world)
    third.keys(" llmou")
    wait_lines(third, ["from the first", "", "from the second!"])
    assert len(drafts(world)) == 1


def test_it_leaves_the_agents_terminal_its_size(world):
    editor = open_editor(world, backend="terminal")
    editor.ask("hello")
    terminal = editor.nvim.windows[1]
    height = terminal.height
    editor.command("Llm prompt")
    assert (len(editor.nvim.windows), terminal.height) == (3, height)


def test_each_project_has_its_own(world):
    editor = open_editor(world)
    editor.keys(f" llmoihere<Esc>:quit<CR>:cd {world.home}<CR> llmoithere<Esc>")
    wait_lines(editor, ["there"])
    editor.keys(f":quit<CR>:cd {world.project}<CR>:Llm prompt<CR>")
    wait_lines(editor, ["here"])


def test_damaged_and_newer_drafts_are_not_overwritten(world):
    editor = open_editor(world)
    editor.keys(" llmoimine<Esc>:bwipeout<CR>")
    folder = world.until(lambda: drafts(world))[0].parent
    (folder / "1.json").write_text('{"version": 1, "lines": "cut')
    (folder / "2.json").write_text('{"version": 2}')
    editor.keys(" llmo")
    wait_lines(editor, ["mine"])
    assert "2.json" in editor.wait_kind("storage.newer")
    assert (folder / "2.json").read_text() == '{"version": 2}'
    assert [path.read_text() for path in folder.glob("1.json.corrupt-*")] == [
        '{"version": 1, "lines": "cut'
    ]


def test_a_pull_from_a_read_only_buffer_lands_there_and_is_not_sent_back(world):
    editor = open_editor(world)
    editor.ask("hello")
    for opening in (
        ":enew | setlocal readonly<CR>",
        ":enew | setlocal nomodifiable<CR>",
        ":terminal<CR>",
    ):
        editor.keys(opening + " llm1")
        wait_lines(editor, ["", "Reply 1"])
        assert "lazy-llm://prompt" in editor.buffer_name()
        editor.keys(":bwipeout<CR> llmoggithanks<Esc>")
        wait_lines(editor, ["thanks", "Reply 1"])
        editor.keys(":%delete | quit<CR>" if "terminal" not in opening else "")
    assert sent_by(editor, ":w<CR>") == "thanks"


def test_references_use_the_agents_notation_and_send_nothing(world):
    editor = world.editor(options={"agent": "claude"})
    edit(editor, "src/a.py", "1\n2\n3\n")
    editor.keys("j llmrVj llmr")
    editor.until(lambda: len(editor.nvim.windows) == 2 and len(editor.nvim.windows[1].buffer) == 2)
    assert editor.nvim.windows[1].buffer[:] == ["@src/a.py#L2", "@src/a.py#L2-3"]
    assert editor.lines() == ["1", "2", "3"]
    assert editor.queue() == []
    editor.keys(":enew<CR> llmr")
    editor.wait_kind("reference.no_file")


def test_commands_paths_and_placeholders_complete(world):
    editor = world.editor(options={"agent": "claude"}, screen=True)
    edit(editor, "src/main.py", "")
    edit(editor, "src/a b.py", "")
    completeopt = editor.nvim.options["completeopt"]
    editor.keys(" llmo")
    editor.until(lambda: editor.lua("return #require('lazy_llm.picker.catalog').known > 0"))
    editor.keys("i/")
    editor.until(lambda: "/add-dir" in world.screen(editor.pane))
    assert editor.lines() == ["/"]
    editor.keys("compa<C-n> @")
    editor.until(lambda: "@src/" in world.screen(editor.pane))
    editor.keys("<C-e>src/m<C-x><C-o> @src/a<C-x><C-o> {diag<C-x><C-o> /compa<C-x><C-o><Esc>")
    wait_lines(editor, ['/compact @src/main.py @"src/a b.py" {diagnostics} /compa'])
    assert editor.nvim.options["completeopt"] == completeopt


def test_a_name_with_a_space_stays_in_the_menu_and_is_quoted_once_chosen(world):
    editor = world.editor(options={"agent": "claude"}, screen=True)
    edit(editor, "my notes.txt", "")
    editor.keys(" llmo")
    editor.until(lambda: editor.lua("return #require('lazy_llm.picker.catalog').known > 0"))
    for after in (" and ", "<Esc>"):
        editor.keys("@" if editor.lines() != [""] else "i@")
        editor.until(lambda: editor.nvim.call("pumvisible"))
        editor.keys(f"m<C-n>{after}")
        editor.until(lambda: not editor.nvim.call("pumvisible"))
    wait_lines(editor, ['@"my notes.txt" and @"my notes.txt"'])


@pytest.mark.parametrize("saved", ["blank,buffers,winsize", "blank,buffers,localoptions,options"])
def test_a_restored_session_has_a_working_prompt_buffer(world, saved):
    editor = open_editor(world)
    editor.keys(" llmoihalf<Esc>")
    editor.until(lambda: stored(world) == [["half"]])
    editor.command(f"set sessionoptions={saved} | mksession")
    editor.kill()
    editor = open_editor(world)
    editor.command("source Session.vim")
    assert editor.lines() == ["half"]
    assert sent_by(editor, "A a thought<Esc>:w<CR>") == "half a thought"


def test_the_users_markdown_settings_apply_but_leave_completion_and_recall(world):
    editor = world.editor()
    editor.command("autocmd FileType markdown setlocal spell omnifunc=X | nmap <buffer> <C-p> x")
    editor.command("Llm prompt")
    assert editor.option("filetype") == "markdown"
    editor.until(lambda: editor.nvim.eval("&spell"))
    assert "lazy_llm" in editor.option("omnifunc")
    editor.keys("<C-p>")
    editor.wait_kind("recall.none")
