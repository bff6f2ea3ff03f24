import pytest

from tests.conformance import steps


def test_tmux_split_toggle_focus_and_close(world, scripted):
    editor = scripted(options={"split": {"side": "above", "size": 12}})
    editor.ask("hello")
    pane = editor.terminal()

    def ask(question):
        return world.tmux("display", "-p", "-t", pane, question)

    home = ask("#{window_id}")
    assert ask("#{pane_top} #{pane_height} #{pane_active}") == "0 12 0"
    # From tmux 3.7, a pane needs the limit for as long as it lives.
    lasts = "new-pane" in world.tmux("list-commands")
    assert ("history-limit" in world.tmux("show-options", "-t", "main")) == lasts
    editor.keys(" llmt")
    editor.until(lambda: ask("#{window_id}") != home)
    assert editor.ask("hidden") == "Reply to: hidden"
    editor.command("Llm focus")
    editor.until(lambda: ask("#{window_id} #{pane_active}") == f"{home} 1")
    editor.ask("shown")  # a marker agent is busy for a moment when its pane is resized
    editor.command("Llm status")
    assert f"mine  READY  {pane}" in editor.wait_kind("status.agents")
    editor.command("Llm close")
    editor.until(lambda: pane not in world.panes())
    editor.wait_state("CLOSED")
    assert editor.pull() == "Reply to: shown"
    editor.until(lambda: "history" not in world.tmux("show-options", "-t", "main"))
    editor.until(lambda: list((world.root / "run").iterdir()) == [])


def test_terminal_split_toggle_focus_and_close(scripted):
    editor = scripted("auto", options={"split": {"side": "left", "size": 0.5}}, tmux=False)
    code = editor.nvim.current.window
    editor.ask("hello")
    agent = editor.nvim.windows[0]
    assert (editor.nvim.current.window, agent.width, agent.buffer.options["buftype"]) == (
        code,
        40,
        "terminal",
    )
    editor.command("Llm toggle")
    editor.until(lambda: len(editor.nvim.windows) == 1)
    assert editor.ask("hidden") == "Reply to: hidden"
    editor.command("Llm focus")
    editor.until(lambda: editor.option("buftype") == "terminal")
    editor.command("Llm close")
    editor.until(lambda: len(editor.nvim.windows) == 1)
    editor.wait_state("CLOSED")


def test_a_send_can_move_focus(world, scripted):
    editor = scripted(options={"focus_on_send": True})
    editor.send("hello")
    editor.until(lambda: world.tmux("display", "-p", "#{pane_id}") == editor.terminal())


def test_interrupt(world):
    editor = world.editor(options={"agent": "demo"})
    editor.command("Llm interrupt")
    editor.wait_kind("error.NotWorking")
    editor.send("sleep 600")
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    editor.wait_state("READY")


def test_an_agents_terminal_is_adopted_and_any_other_starts_no_python(world, scripted):
    agent = world.repl(ready=["^>"])
    editor = scripted("terminal", agent)
    shell = editor.shell("terminal")
    assert editor.host_pid() is None
    editor.command("new")
    editor.nvim.call("termopen", agent["cmd"])
    label = f"buffer {editor.nvim.current.buffer.number}"
    editor.command("hide")
    editor.wait_state("READY")
    assert editor.ask("hello") == "Reply to: hello"
    assert editor.terminal() == label
    assert editor.agent_screen(shell).strip() == "shell$"


@pytest.mark.parametrize(
    ("line", "kind", "cause"),
    [
        ("Llm open nobody", "error.UnknownAgent", "'nobody'"),
        ("Llm key abc", "error.UnknownKey", "'abc'"),
    ],
)
def test_bad_commands_name_the_cause(scripted, line, kind, cause):
    editor = scripted()
    editor.command(line)
    assert cause in editor.wait_kind(kind)


def test_an_unknown_subcommand_is_named(scripted):
    editor = scripted()
    editor.command("Llm nonsense")
    assert "nonsense" in editor.wait_kind("subcommand.unknown")


def test_completion(scripted):
    editor = scripted()
    assert editor.nvim.call("getcompletion", "Llm op", "cmdline") == ["open"]
    assert editor.nvim.call("getcompletion", "Llm open m", "cmdline") == ["mine"]


def test_a_suspended_agent_gets_nothing(world, scripted):
    editor = scripted()
    pane = editor.shell("tmux")
    world.type(pane, " ".join(world.repl()["cmd"]) + "\r")
    editor.until(lambda: "\n>" in world.screen(pane))
    editor.ask("first")
    world.type(pane, "\x1a")
    editor.until(lambda: "Stopped" in world.screen(pane))
    editor.send("touch x")
    editor.wait_kind("held.suspended")
    steps.kill(editor.agent_processes()[-1])
    editor.wait_kind("unsent.exited")
    assert "touch x" not in world.screen(pane)


def test_a_terminal_is_attended_while_it_is_the_current_buffer(world):
    editor = world.editor()
    buffer = int(editor.shell("terminal").split()[1])
    attended = "return require('lazy_llm.terminal').read(..., 1, 0).attended"
    assert editor.lua(attended, buffer) is False
    editor.command("wincmd p")
    assert editor.lua(attended, buffer) is True
