"""Neovim and the shell outside tmux, as under zellij, with the agent in the default tmux server."""

import os

import pytest

from tests.harness.commands import Shell
from tests.harness.peeking import wait_peek


@pytest.fixture
def zellij(world):
    folder = world.root / f"tmux-{os.getuid()}"
    folder.mkdir(mode=0o700)
    (folder / "default").symlink_to(world.socket)
    return {"ZELLIJ": "0", "TMUX_TMPDIR": str(world.root)}


def test_an_agent_in_tmux_is_found_and_used(world, zellij):
    shell, env = Shell(world), world.env | zellij
    assert "lazy-llm --detach" in shell.fails("llm-send", "-t", "demo", text="none", env=env)
    session = shell.ok("lazy-llm", "-t", "demo", "--detach", env=env).strip()
    world.until(lambda: "demo" in shell.ok("llm-state", "list", env=env))
    assert "from the shell" in shell.ok("llm-send", "--wait", text="from the shell", env=env)

    editor = world.editor(tmux=False, env=zellij)
    # If the screen moves as we attach, the turn before counts as under way, and is announced too.
    editor.send("from Neovim")
    editor.until(lambda: any("from Neovim" in one["text"] for one in editor.events("Response")))
    pane = editor.terminal()
    assert world.tmux("display", "-p", "-t", pane, "#{session_name}") == session
    editor.command("Llm toggle")
    assert f"zellij run -- tmux attach -t {pane}" in editor.wait_kind("error")
    editor.command("Llm peek")
    wait_peek(editor, "from Neovim", entered=True)


def test_with_no_tmux_server_an_agent_opens_in_a_terminal(world):
    env = {"ZELLIJ": "0", "TMUX_TMPDIR": str(world.home)}
    editor = world.editor(tmux=False, env=env, options={"agent": "demo"})
    assert "hello" in editor.ask("hello")
    assert editor.terminal().startswith("buffer")
    assert not editor.notices("error")
