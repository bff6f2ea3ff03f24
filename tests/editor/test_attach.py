"""Finding agents that already run, and sharing them."""

import shlex

import psutil
import pytest

from tests.conformance import steps


@pytest.fixture
def running(world):
    """Starts the scripted agent by hand, from a shell."""

    def running(**where):
        pane = world.shell(**where)
        world.type(pane, shlex.join(world.repl()["cmd"]) + "\r")
        world.until(lambda: "\n>" in world.screen(pane))
        return pane

    return running


def test_this_window_comes_first_then_this_project_and_never_another(world, scripted, running):
    elsewhere, project, window = (
        running(cwd=world.home),
        running(),
        running(beside="%0", cwd=world.home),
    )
    editor = scripted()
    for pane in (window, project):
        editor.ask("hello")
        assert editor.terminal() == pane
        world.type(pane, "\x04")
        editor.wait_state("CLOSED")
    editor.ask("hello")
    assert editor.terminal() not in (elsewhere, project, window)


def test_a_tie_is_put_to_the_user(world, scripted, running):
    panes = [running(), running()]
    editor = scripted()
    editor.lua(
        "vim.ui.select = function(items, o, done) "
        "Items, Done, Shown = items, done, o.format_item(items[2]) end"
    )
    editor.send("cancelled")
    editor.until(lambda: editor.lua("return Done ~= nil"))
    editor.lua("Done(nil); Done = nil")
    editor.wait_kind("agent.unchosen")
    editor.send("chosen")
    editor.until(lambda: editor.lua("return Done ~= nil"))
    assert editor.lua("return Shown") == f"mine-2  READY  {panes[1]}"
    editor.lua("Done(Items[2])")
    editor.wait_responses(1)
    assert ["chosen" in world.screen(pane) for pane in panes] == [False, True]
    assert editor.queue() == [("unsent", "cancelled")]
    for keys, name in ((" llm]", "mine"), (" llm[", "mine-2")):
        editor.keys(keys)
        editor.until(lambda name=name: editor.status()["agent"] == name)


@pytest.mark.parametrize("way", ["option", "variable"])
def test_a_pane_named_the_tmux_way_is_used(world, running, way):
    running(beside="%0")
    pane = running(cwd=world.home)
    if way == "option":
        world.tmux("set-option", "-w", "-t", "%0", "@AI_PANE_ID", pane)
        world.tmux("set-option", "-w", "-t", "%0", "@AI_TOOL", "grok")
    editor = world.editor(env={"AI_PANE": "main:1.0"} if way == "variable" else {})
    assert editor.ask("hello") == "Reply to: hello"
    assert (editor.terminal(), editor.status()["agent"]) == (
        pane,
        "grok" if way == "option" else "agent",
    )


def test_a_named_pane_that_holds_only_a_shell_gets_nothing(world):
    pane = world.shell()
    world.type(pane, "PS1='> '\r")
    editor = world.editor(env={"AI_PANE": pane})
    editor.send("touch x")
    assert "no agent is installed" in editor.wait_kind("error.LlmError")
    assert "touch x" not in world.screen(pane)


def test_the_users_pipe_is_kept_and_a_moved_pane_is_followed(world, scripted, running):
    pane, log = running(), world.root / "pane.log"
    world.tmux("pipe-pane", "-t", pane, f"cat >{log}")
    editor = scripted()
    editor.ask("one")
    world.tmux("new-session", "-d", "-s", "other")
    world.tmux("join-pane", "-d", "-s", pane, "-t", "other:")
    editor.send("two [[hold go]]")
    editor.wait_state("BUSY")
    steps.open_gate(world, "go")
    editor.wait_responses(2)
    editor.kill()
    world.until(lambda: world.tmux("list-clients") == "")
    world.type(pane, "three\r")
    world.until(
        lambda: all(f"Reply to: {word}" in log.read_text() for word in ("one", "two", "three"))
    )


def test_our_client_leaves_when_we_are_killed_with_output_unread(world, scripted, running):
    world.tmux("pipe-pane", "-t", running(), "cat >/dev/null")
    editor = scripted()
    editor.ask("one")
    host = psutil.Process(editor.host_pid())
    clients = host.children(recursive=True)
    host.suspend()
    flood = world.tmux(
        "new-window", "-dPF", "#{pane_id}", "sh", "-c", f"while :; do echo {'x' * 70}; done"
    )
    world.until(lambda: int(world.tmux("display", "-p", "-t", flood, "#{history_size}")) > 500)
    editor.kill()
    host.kill()
    world.until(lambda: world.tmux("list-clients") == "")
    world.until(lambda: not set(clients) & set(world.processes()))


def test_our_pipe_yields_to_the_users_and_ends_with_us(world, scripted):
    editor = scripted()
    editor.ask("one")
    pane = editor.terminal()
    world.tmux("pipe-pane", "-t", pane, "cat >/dev/null")
    editor.ask("two")
    world.tmux("pipe-pane", "-t", pane)
    editor.kill()
    editor = scripted()
    editor.ask("three")
    assert world.tmux("display", "-p", "-t", pane, "#{pane_pipe}") == "1"
    editor.kill()
    world.until(lambda: world.tmux("display", "-p", "-t", pane, "#{pane_pipe}") == "0")
    world.until(lambda: "cat" not in [process.name() for process in world.processes()])


def test_two_editors_never_interleave(world, scripted, running):
    running()
    editors = {"a": scripted(), "b": scripted()}
    texts = {
        name: [f"{name}{n}\n" + f"{name}\n" * 200 + "end" for n in range(8)] for name in editors
    }
    for number in range(8):
        for name, editor in editors.items():
            editor.send(texts[name][number])
    world.until(lambda: len(world.received()) >= 16)
    assert {
        name: [text for text in world.received() if text[0] == name] for name in editors
    } == texts


def test_when_one_of_two_exits_the_other_does_not_stand_in(scripted):
    editor = scripted()
    editor.ask("for the first")
    first = editor.terminal()
    editor.command("Llm open!")
    editor.ask("for the second")
    editor.agent_type("\x04")
    editor.wait_state("CLOSED")
    assert editor.pull() == "Reply to: for the second"
    editor.ask("for a new second")
    assert editor.status()["agent"] == "mine-2"
    assert "new second" not in editor.agent_screen(first)
