"""Reloading, the statusline, notices and the response window."""

import pytest

from tests.editor.composing import edit, open_editor, received, wait_lines


def start_turn(world, editor, words=""):
    editor.send(f"hold {words}")
    world.until(lambda: received(world))


def end_turn(world, editor):
    (world.home / "go").touch()
    editor.wait_responses(1)
    editor.wait_state("READY")


@pytest.mark.parametrize("autoread", ["autoread", "noautoread"])
def test_unmodified_buffers_reload_and_modified_ones_are_kept(world, autoread):
    editor = open_editor(world, screen=True)
    editor.command(f"set {autoread}")
    paths = {
        name: edit(editor, f"{name}/file", "old\n") for name in ("hidden", "deleted", "edited")
    }
    editor.keys("A mine<Esc>:edit hidden/new<CR>")
    start_turn(world, editor)
    editor.wait_state("BUSY")
    paths["shown"] = edit(editor, "shown/file", "old\n")
    paths["created"] = world.project / "hidden/new"
    paths.pop("deleted").unlink()
    for path in paths.values():
        path.write_text("the agent's\n")
    wait_lines(editor, ["the agent's"])
    assert "edited/file" in editor.wait_kind("reload.conflict")
    assert "deleted/file" in editor.wait_kind("reload.deleted")
    end_turn(world, editor)
    lines = {
        buffer.name.removeprefix(f"{world.project}/"): buffer[:] for buffer in editor.nvim.buffers
    }
    assert lines == {
        "hidden/file": ["the agent's"],
        "hidden/new": ["the agent's"],
        "shown/file": ["the agent's"],
        "deleted/file": ["old"],
        "edited/file": ["old mine"],
    }
    assert editor.kinds().count("reload.conflict") == 1
    editor.keys("u")
    wait_lines(editor, ["old"])


def test_reloading_can_be_turned_off(world):
    editor = open_editor(world, reload=False)
    path = edit(editor, "file", "old\n")
    start_turn(world, editor)
    path.write_text("the agent's\n")
    end_turn(world, editor)
    editor.ask("one more")
    assert editor.lines() == ["old"]


def test_the_statusline_follows_the_agent(world):
    editor = open_editor(world, screen=True)
    editor.lua("""vim.o.statusline = "<%{%v:lua.require'lazy_llm'.statusline()%}>" """)
    world.until(lambda: "<>" in world.screen(editor.pane))
    start_turn(world, editor)
    editor.send("next")
    world.until(lambda: "<recorder BUSY +1>" in world.screen(editor.pane))
    end_turn(world, editor)
    world.until(lambda: "<recorder READY>" in world.screen(editor.pane))
    editor.lua(
        "require('lazy_llm.state').update("
        "{ { agent = '5%f', state = 'READY', queued = 0 } }, '5%f')"
    )
    world.until(lambda: "<5%f READY>" in world.screen(editor.pane))


def test_only_an_agent_out_of_sight_raises_notices(world, backend):
    editor = open_editor(world, backend=backend)
    editor.ask("in sight")
    assert editor.request("hidden", name="recorder") is False
    editor.command("Llm toggle")
    editor.until(lambda: editor.request("hidden", name="recorder"))
    assert "agent.finished" not in editor.kinds()
    editor.send("hold allow?")
    assert "recorder" in editor.wait_kind("agent.waiting")
    (world.home / "go").touch()
    assert "recorder" in editor.wait_kind("agent.finished")


def test_responses_show_in_one_side_window(world):
    editor = open_editor(world, show_responses=True)
    window = editor.nvim.current.window
    for number in (1, 2):
        editor.ask("hello")
        assert [shown.buffer[:] for shown in editor.nvim.windows] == [[""], [f"Reply {number}"]]
    assert editor.nvim.current.window == window
    editor.keys("<C-w>lq")
    editor.ask("hello")
    assert editor.nvim.windows[1].buffer[:] == ["Reply 3"]


def test_the_start_and_end_of_a_turn_are_events(world):
    editor = world.editor()
    start = {"agent": "mine", "prompt": ""}
    end = start | {"text": ""}
    for phase, data in (("Start", start), ("End", end)):
        editor.lua("require('lazy_llm.host').call('state', 'turn', { ... })", phase, data)
    assert [editor.events(name) for name in ("TurnStart", "TurnEnd", "Response")] == [
        [start],
        [end],
        [],
    ]
