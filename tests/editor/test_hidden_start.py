"""An agent that starts out of sight."""

import pytest


def layout(editor):
    panes = editor.world.tmux("display", "-p", "-t", editor.pane, "#{window_layout}")
    terminals = [one for one in editor.nvim.windows if one.buffer.options["buftype"] == "terminal"]
    return panes, terminals, editor.nvim.call("win_getid")


@pytest.mark.parametrize(("columns", "size"), [(200, "26 120"), (80, "26 80"), (60, "26 60")])
def test_it_starts_at_a_size_that_a_float_can_show(scripted, world, backend, columns, size):
    editor = scripted(backend, options={"view": "chat"}, screen=True)
    world.tmux("resize-window", "-t", editor.pane, "-x", columns, "-y", 30)
    editor.until(lambda: editor.nvim.options["lines"] == 30)
    editor.command("autocmd TermOpen * startinsert")
    before = layout(editor)
    assert size in editor.ask("run stty size")
    assert layout(editor) == before
    assert editor.nvim.api.get_mode()["mode"] == "n"
    assert editor.request("hidden", name="mine")
    editor.request("open", pane=True)
    assert not editor.request("hidden", name="mine")
    assert size not in editor.ask("run stty size")
