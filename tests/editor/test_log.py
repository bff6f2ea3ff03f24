"""`:Llm log`. The tests write the file themselves, and no host starts."""

import pytest

from tests.editor.test_install import health


@pytest.fixture
def log(world):
    world.state.mkdir(parents=True)
    return world.state / "log"


def test_it_opens_read_only_at_its_end_and_shows_what_is_new(world, log):
    lines = [f"line {number}" for number in range(200)]
    log.write_text("\n".join(lines) + "\n")
    editor = world.editor(screen=True)
    editor.keys(":Llm log<CR>")
    editor.until(lambda: "line 199" in world.screen(editor.pane))
    buffer = editor.nvim.current.buffer
    assert (buffer.name, buffer.options["readonly"], buffer.options["modifiable"]) == (
        str(log),
        True,
        False,
    )
    with log.open("a") as file:
        file.write("the newest\n")
    editor.keys("gg<C-w>p:checktime<CR><Plug>(lazy-llm-log)")
    editor.until(lambda: "the newest" in world.screen(editor.pane))
    assert (editor.lines(), editor.nvim.current.line) == ([*lines, "the newest"], "the newest")
    log.rename(log.with_name("log.1"))
    log.write_text("afresh\n")
    editor.lua("require('lazy_llm').log()")
    assert (editor.lines(), len(editor.nvim.windows)) == (["afresh"], 2)
    editor.keys("q")
    editor.until(lambda: len(editor.nvim.windows) == 1)
    assert (editor.host_pid(), editor.nvim.vvars["errmsg"], editor.kinds()) == (None, "", [])


def test_a_logged_modeline_is_only_text(world, log):
    log.write_text("vim: set shiftwidth=7:\n")
    editor = world.editor()
    editor.command("set modeline")
    for _ in range(2):
        editor.command("Llm log")
        assert editor.option("shiftwidth") != 7


def test_a_buffer_that_has_the_file_already_is_used(world, log):
    log.write_text("old\n")
    editor = world.editor()
    editor.command(f"edit {log} | enew")
    log.write_text("old\nnew\n")
    editor.command("Llm log")
    assert (editor.lines(), editor.nvim.current.line) == (["old", "new"], "new")


def test_a_notice_says_why_it_is_not_shown(world, log):
    editor = world.editor(screen=True)
    editor.command("Llm log")
    assert str(log) in editor.wait_kind("log.none")
    assert len(editor.nvim.windows) == 1
    log.write_text("one\n")
    editor.keys("q:<Cmd>Llm log<CR>")
    editor.wait_kind("cmdwin.log")


def test_checkhealth_names_it_even_with_no_host(world, log):
    assert str(log) in health(world.editor(options={"python": "/missing"}))
