"""Where a person can be typing, their key never goes in with a prompt."""

import pytest

from tests.harness.world import TMUX

PROMPT = "touch ran-in-a-shell"
KEY_BEFORE_PASTE = """
local key, send = ..., vim.api.nvim_chan_send
vim.api.nvim_chan_send = function(channel, keys)
  if keys:find("touch", 1, true) then
    vim.api.nvim_chan_send = send
    send(channel, key)
  end
  send(channel, keys)
end
"""


def attend(world, editor):
    """Put the user in the agent's terminal."""
    label = editor.terminal()
    if not label.startswith("%"):
        editor.nvim.current.window = editor.nvim.call("bufwinid", int(label.split()[1]))
        return
    world.tmux("select-window", "-t", label, ";", "select-pane", "-t", label)
    client = ["env", "-u", "TMUX", TMUX, "-u", "-S", world.socket, "attach", "-t", "main"]
    world.tmux("new-session", "-d", "-s", "outer", "-x", "200", "-y", "50", *client)
    watchers = "display", "-p", "-t", label, "#{window_active_clients}"
    world.until(lambda: world.tmux(*watchers) == "1")


def press_before_the_paste(world, editor, key):
    """After our last look at the empty box."""
    label = editor.terminal()
    if not label.startswith("%"):
        editor.lua(KEY_BEFORE_PASTE, key)
        return
    once = world.root / "pressed"
    press = f"{TMUX} -S {world.socket} send-keys -l -t {label} '{key}'"
    body = f'case "$*" in *paste-buffer*) mkdir {once} 2>/dev/null && {press};; esac'
    world.script("tmux.new", f'PATH=$PATH:/bin\n{body}\nexec {TMUX} "$@"')
    (world.bin / "tmux.new").rename(world.bin / "tmux")


@pytest.mark.parametrize(("backend", "key"), [("tmux", "!"), ("terminal", "x")])
def test_a_key_that_slips_in_stops_the_send(world, editor, key):
    editor.ask("first")
    attend(world, editor)
    assert editor.ask("second\nline") == "Reply to: second"
    press_before_the_paste(world, editor, key)
    editor.send(PROMPT)
    editor.wait_kind("unsent.unsubmitted")
    assert editor.queue() == [("unsent", PROMPT)]
    editor.until(lambda: PROMPT in editor.agent_screen())  # a paste may be drawn late
    assert world.received() == ["first", "second\nline"]
    assert not (world.project / "ran-in-a-shell").exists()
