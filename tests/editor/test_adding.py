"""`:Llm add`, the instruction, a count, and references into unsaved buffers."""

import pytest

from tests.editor.composing import edit, open_editor, received, sent_by

CODE = "one\ntwo\nthree\nfour\n"
ASK = "vim.ui.input = function(options, done) Asked, Answer = options, done end"


def quote(place, text, name="a.c"):
    return f"`{name}`, {place}:\n\n```c\n{text}\n```"


@pytest.fixture
def editor(world):
    editor = open_editor(world)
    for name in ("src/b c.py", "src/[id].py", "src/deep/d.py", "$HOME"):
        (world.project / name).parent.mkdir(parents=True, exist_ok=True)
        (world.project / name).write_text(CODE)
    edit(editor, "a.c", CODE)
    return editor


def added(editor, keys):
    """What these keys put in an empty prompt buffer."""
    __tracebackhide__ = True
    editor.command("silent! call deletebufline('lazy-llm://prompt', 1, '$')")
    editor.keys(keys)
    return editor.until(editor.prompt_text)


def test_a_count_sends_that_many_lines(editor):
    assert sent_by(editor, "2G2 llms") == quote("lines 2-3", "two\nthree")
    assert sent_by(editor, "1 llms") == quote("line 2", "two")
    assert sent_by(editor, "99 llms") == quote("lines 2-4", "two\nthree\nfour")
    assert sent_by(editor, "vl3 llms") == quote("line 2", "tw")


def test_an_instruction_goes_with_what_was_selected_at_the_key(world, editor):
    editor.lua(ASK)
    editor.keys("2Gvjl llmS")
    assert "2 lines" in editor.until(lambda: editor.lua("return Asked"))["prompt"]
    editor.lua("Answer(nil)")
    expected = "see a.c:2-3\n\n" + quote("lines 2-3", "two\nth")
    assert sent_by(editor, "gv llmSgg:lua Answer('see {position}')<CR>") == expected
    assert sent_by(editor, "gg2 llmS:lua Answer('')<CR>") == quote("lines 1-2", "one\ntwo")
    assert sent_by(editor, ":4Llm instruct why<CR>") == "why\n\n" + quote("line 4", "four")
    expected = "gone\n\n" + quote("lines 1-4", CODE.strip())
    assert sent_by(editor, " llmS:bwipeout | lua Answer('gone')<CR>") == expected
    assert len(received(world)) == 4


def test_add_takes_files_as_args_does(world, editor):
    for arguments, expected in {
        "": "a.c",
        r"% src/b\ c.py src a.c .": "a.c\nsrc/b c.py\nsrc/\n./",
        "src/b c.py": "src/b c.py",
        "src/[id].py $HOME": "src/[id].py\n$HOME",
        "**/d.py %:p:h/src/deep": "src/deep/d.py\nsrc/deep/",
        r"src/b\ <Tab> src/\[i<Tab>": "src/b c.py\nsrc/[id].py",
        "~/.bashrc nothing.py": f"{world.home}/.bashrc",
    }.items():
        assert added(editor, f":Llm add {arguments}<CR>") == expected
    editor.wait_kind("add.no_file", naming="nothing.py")
    assert editor.buffer_name().endswith("a.c")
    assert added(editor, ":2,3Llm add<CR>") == "a.c:2-3"
    assert added(editor, " llmo:Llm add<CR>") == "a.c"
    for word in ("*.rs", "#9"):
        editor.command(f"Llm add {word}")
        editor.wait_kind("argument.no_file", naming=word)
    editor.command("Llm add `touch\\ x`")
    editor.wait_kind("add.no_file", naming="touch")
    assert not (world.project / "x").exists()


def test_add_takes_the_items_of_pickers(world, editor):
    (world.root / "link").symlink_to(world.project)
    items = [
        "src/[id].py",
        {"path": f"{world.root}/link/a.c", "lines": [3, 2]},
        {"file": "d.py", "cwd": f"{world.project}/src/deep", "pos": [2, 0], "end_pos": [4, 1]},
        {"bufnr": editor.nvim.current.buffer.number, "lnum": 4, "end_lnum": 0},
        {"filename": "a.c", "lnum": 0},
        {"file": "a.c", "pos": [1, 0], "info": {"listed": 1}},
        {"text": "no file"},
    ]
    editor.nvim.vars["items"] = items
    add = ":lua require('lazy_llm').add({})<CR>".format
    expected = "src/[id].py\na.c:2-3\nsrc/deep/d.py:2-4\na.c:4\na.c"
    assert added(editor, add("vim.g.items")) == expected
    editor.wait_kind("add.no_file", naming="item 7")
    assert added(editor, add("vim.g.items[2]")) == "a.c:2-3"
    assert added(editor, add("'src/b c.py'")) == "src/b c.py"
    editor.keys(add("{}"))
    editor.wait_kind("add.empty")


def test_add_in_an_explorer(world, editor):
    editor.command("runtime plugin/netrwPlugin.vim")
    for style in range(4):
        editor.command(f"let g:netrw_liststyle = {style} | tabnew | Explore src")
        assert added(editor, "/b c.py<CR>:Llm add<CR>") == "src/b c.py"
    assert added(editor, "/deep<CR><CR>/d\\.py<CR>:Llm add<CR>") == "src/deep/d.py"
    assert added(editor, "gg:Llm add<CR>") == "src/"
    editor.command("let g:netrw_liststyle = 0 | tabnew | Explore src")
    assert added(editor, "/id]<CR>kmf/b c<CR>mfgg:Llm add<CR>") == "src/deep/\nsrc/b c.py"

    editor.command(f"tabnew | set buftype=acwrite | file oil://{world.project}/src/")
    editor.nvim.current.buffer[:] = ["/001 + deep/", "/002 * b c.py", "not yet made"]
    assert added(editor, "j:Llm add<CR>") == "src/b c.py"
    assert added(editor, ":%Llm add<CR>") == "src/deep/\nsrc/b c.py"


def test_an_unsaved_buffer_goes_as_its_text(editor):
    whole, two = (
        quote("lines 1-6 (unsaved)", f"new\n\n{CODE.strip()}"),
        quote("line 4 (unsaved)", "two"),
    )
    editor.keys("ggOnew<CR><Esc>4G")
    assert added(editor, " llmr") == two
    assert added(editor, "2G llmr") == quote("lines 1-3 (unsaved)", "new\n\none")
    assert added(editor, ":Llm add a.c src<CR>") == whole + "\nsrc/"
    assert (
        added(editor, ":lua require('lazy_llm').add({ file = 'a.c', pos = { 4, 0 } })<CR>") == two
    )
    editor.lua(
        "vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0,"
        " { { lnum = 3, col = 0, message = 'odd' } })"
    )
    editor.lua("vim.fn.setqflist({ { bufnr = vim.fn.bufnr(), lnum = 4, text = 'boom' } })")
    for text, expected in {
        "at {position} please": f"at\n\n{two}\n\nplease",
        "{file}": whole,
        "{buffers}": f"- {whole}",
        "{diagnostics}": "- a.c:4:1 (unsaved): error: odd\n  ```c\n  two\n  ```",
        "{quickfix}": "- a.c:4 (unsaved): boom\n  ```c\n  two\n  ```",
    }.items():
        assert sent_by(editor, f"4G:LlmSend {text}<CR>") == expected
    assert sent_by(editor, ":write<CR>:LlmSend {position}<CR>") == "a.c:4"


def test_a_file_that_was_never_written_is_not_referred_to(editor):
    editor.command("edit new.c")
    assert sent_by(editor, ":LlmSend fill {file}<CR>") == "fill `new.c` (unsaved, and empty)"
    editor.keys("iint x;<Esc>:set nomodified<CR>")
    text = quote("line 1 (unsaved)", "int x;", "new.c")
    assert added(editor, ":Llm add %<CR>") == text
    assert sent_by(editor, ":Llm command explain<CR>").endswith(f"\n\n{text}")
