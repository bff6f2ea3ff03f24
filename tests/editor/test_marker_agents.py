import pytest

from tests.conformance import steps
from tests.harness.sandbox import reply


def test_default_patterns_send_and_pull(world, scripted, backend):
    editor = scripted(backend, world.repl())
    for name in ("rich", "long", "markers"):
        editor.send(f"[[say {name}]]")
    editor.wait_responses(3)
    editor.wait_state("READY")
    assert editor.pull("1") == reply("markers")
    assert editor.pull("2") == reply("long")
    assert editor.pull("3").expandtabs() == reply("rich").expandtabs()  # a screen may not keep tabs
    assert "### END PROMPT" in editor.agent_screen()
    assert editor.states() == ["OPENING", "READY", *["BUSY", "READY"] * 3]


def test_osc_133_means_ready(world, scripted, backend):
    editor = scripted(backend, world.repl("osc133"))
    assert [editor.ask(word) for word in ("one", "two")] == ["Reply to: one", "Reply to: two"]
    steps.type_draft(editor, "half")
    editor.send("three")
    editor.wait_kind("held.draft")


def test_a_program_without_a_line_editor(world, scripted, backend):
    editor = scripted(backend, world.repl("lines", ready=["^> $"]))
    assert editor.ask("one\ntwo") == "Reply to: one"
    editor.send("x" * 5000)
    assert "cut a line" in editor.wait_kind("unsent.other")
    assert world.received() == ["one\ntwo"]


def test_waiting_patterns_and_drafts_hold_the_queue(world, scripted, backend):
    editor = scripted(backend)
    editor.send("dialog")
    editor.send("next")
    assert "`waiting`" in editor.wait_kind("held.dialog")
    editor.wait_state("WAITING", queued=1)
    editor.command("Llm key n")
    editor.wait_responses(2)
    assert world.received("tool_result") == ["n"]
    steps.type_draft(editor, "half")
    editor.send("last")
    editor.wait_kind("held.draft")
    editor.keys(" llmk<C-u>")
    editor.wait_responses(3)
    assert world.received() == ["dialog", "next", "last"]


def test_a_busy_pattern_overrules_ready(world, scripted):
    editor = scripted(agent=world.repl(ready=["^>"], busy=["to: working"]))
    editor.send("working")
    editor.send("next")
    editor.wait_kind("held.working")
    assert world.received() == ["working"]


def test_responses_survive_a_resize_a_cleared_history_and_a_new_editor(world, scripted):
    editor = scripted()
    first = editor.ask("a long prompt " * 10 + "end")
    pane = editor.terminal()
    world.tmux("resize-pane", "-t", pane, "-x", "24")
    assert editor.ask("[[say long]]") == reply("long")
    world.tmux("clear-history", "-t", pane)
    editor.kill()
    assert scripted().pull("1:2") == f"{reply('long')}\n\n--- Response 2 ---\n\n{first}"


def test_a_reused_pane_id_starts_with_no_history(world, scripted):
    editor = scripted()
    editor.ask("secret")
    pane = editor.terminal()
    editor.kill()
    world.tmux("kill-server")
    world.until(lambda: not world.processes())
    world.start_server()
    editor = scripted()
    editor.command("Llm open")
    editor.wait_state("READY")
    assert editor.terminal() == pane
    steps.pull_error(editor, "", "no responses yet")


@pytest.mark.parametrize("ready", ["? for shortcuts", r"\? for shortcuts"])
def test_the_default_patterns_can_be_copied(world, scripted, ready):
    assert scripted(agent=world.repl(ready=[ready, "^>"])).ask("x") == "Reply to: x"


def test_a_line_cut_by_a_flood_is_not_measured(scripted):
    code = """
        local raw = require("lazy_llm.terminal.raw")
        local terminal = raw.new()
        return vim.tbl_map(function(chunk)
          raw.hear(terminal, chunk)
          return raw.drain(terminal)
        end, ...)
    """
    chunks = ["x" * 2**20, "xx", "x\nwhole\nhal", "f\n"]
    assert scripted().lua(code, chunks) == ["", "", "whole\n", "half\n"]


def test_a_commands_output_does_not_lengthen_the_last_response(scripted, backend):
    editor = scripted(backend)
    editor.ask("one")
    steps.command(editor, "/help")
    editor.until(lambda: "Reply to: /help" in editor.agent_screen())
    editor.wait_state("READY")
    assert editor.pull() == "Reply to: one"
    editor.ask("two")
    assert editor.pull("2") == "Reply to: one"


def test_a_prompt_that_was_left_without_its_enter_is_a_draft(world):
    editor = world.editor(options={"agent": "demo", "backend": "tmux"})
    editor.ask("first")
    editor.agent_type("\x1b[200~### PROMPT 2020-01-02 03:04:05\nleft\n### END PROMPT\x1b[201~")
    editor.until(lambda: "left" in editor.agent_screen())
    editor.send("second")
    editor.wait_kind("held.draft")
    editor.agent_type("\x15")
    assert "second" in editor.wait_responses(2)[1]
    assert editor.pull("2") == editor.wait_responses(2)[0]
