"""The commands that steer an agent, as far as a marker agent and stored records can show them."""

import json

import pytest

from tests.conformance.steps import open_gate
from tests.harness import records

CHAT = """
Calls = {}
local function note(what)
  return function(name, focus) table.insert(Calls, { what, name or "", focus or false }) end
end
package.loaded["lazy_llm.chat"] = {
  show = note("show"), toggle = note("toggle"), shows = function() return true end,
}
"""


def logging_agent(world):
    """It writes each launch's arguments on a line of ~/argv."""
    agent = world.repl(ready=["^>"])
    note = "import json, sys; print(json.dumps(sys.argv[1:]))"
    run = " ".join(agent["cmd"])
    script = world.script("noting", f'python3 -c "{note}" "$@" >>~/argv; exec {run}')
    return agent | {"cmd": [script]}


def launches(world):
    path = world.home / "argv"
    return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def test_arguments_reach_a_new_copy_as_argv(world, scripted, backend):
    editor = scripted(backend, logging_agent(world))
    editor.command("""Llm open mine -- -m 'a b' "$(touch x)" -- ~/c""")
    editor.wait_state("READY")
    editor.lua("require('lazy_llm').open('mine', { args = { 'd; e', '' } })")
    assert "mine-2" in editor.wait_kind("agent.another")
    editor.until(lambda: editor.status() == {"agent": "mine-2", "state": "READY", "queued": 0})
    editor.command("Llm close")
    editor.command("Llm open!")
    editor.until(lambda: len(launches(world)) == 3)
    first = ["-m", "a b", "$(touch x)", "--", f"{world.home}/c"]
    assert launches(world) == [first, ["d; e", ""], []]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Llm open mine -- 'a", "error.BadArguments"),
        ("Llm open mine --model x", "open.usage"),
        ("lua require('lazy_llm').open('mine', { args = 'a b' })", "open.usage"),
        ("Llm open mine -- a", "error.NoArguments"),
        ("Llm new mine", "resume.bad_argument"),
        ("Llm mode", "error.NoModes"),
        ("Llm resume", "error.NoSuchConversation"),
    ],
)
def test_bad_requests_start_nothing(world, scripted, line, kind):
    editor = scripted(agent={"cmd": ["sh", "-c", "cat"]})
    editor.command(line)
    editor.wait_kind(kind)
    assert len(world.panes()) == 1


@pytest.mark.parametrize("first", ["Llm mode plan", "Llm resume nothing"])
def test_a_prompt_right_after_a_refusal_is_kept(world, scripted, first):
    editor = scripted()
    editor.ask("warm")
    editor.lua("vim.cmd(...); vim.uv.sleep(200); vim.cmd('LlmSend careful')", first)
    editor.wait_kind("unsent.not_adjusted")
    assert editor.ask("knowingly") == "Reply to: knowingly"
    assert editor.queue() == [("unsent", "careful")]


def test_a_bang_goes_first_from_a_range_or_the_prompt_buffer(world, scripted):
    editor = scripted()
    editor.send("first [[hold gate]]")
    editor.wait_state("BUSY")
    editor.send("later")
    editor.scratch(["one", "two"])
    editor.command("2LlmSend! fix")
    editor.wait_kind("held.no_steering")
    editor.command("Llm prompt")
    editor.until(lambda: editor.buffer_name().startswith("lazy-llm://prompt"))
    editor.nvim.current.buffer[:] = ["drafted"]
    editor.command("LlmSend!")
    editor.wait_state("BUSY", queued=3)
    open_gate(world, "gate")
    editor.wait_responses(4)
    assert [text.split()[0] for text in world.received()] == ["first", "fix", "drafted", "later"]


def test_new_restarts_only_an_idle_marker_agent(world, scripted, backend):
    editor = scripted(backend)
    editor.send("first [[hold gate]]")
    editor.wait_state("BUSY")
    editor.command("Llm new")
    editor.wait_kind("error.CannotResume")
    open_gate(world, "gate")
    editor.wait_state("READY")
    before = editor.terminal()
    editor.command("Llm new")
    assert editor.ask("second") == "Reply to: second"
    editor.wait_kind("resume.new")
    assert (editor.terminal() != before, editor.notices("postponed")) == (True, [])
    editor.command("LlmPull 2")
    assert "there is 1 response" in editor.wait_kind("error")


def test_the_picker_lists_previews_and_says_why_it_cannot_resume(world, scripted):
    records.claude(world, "aaaa-1", [("name a fruit", "A quince."), ("another", "A fig.")])
    newer = records.claude(world, "bbbb-2", [("50% \x1b[1m\nof it", "Half.")])
    newer.write_text(newer.read_text().replace("2026-01-02", "2026-01-03"))
    records.claude(world, "elsewhere", [("other", "project")], project=world.home)
    editor = scripted()
    for command in ("LlmPull", "Llm history"):
        editor.command(command)
        assert "`:Llm resume`" in editor.wait_kind("error")
    editor.until(lambda: editor.nvim.call("getcompletion", "Llm resume b", "cmdline") == ["bbbb-2"])
    editor.command("Llm resume")
    rows = ["2026-01-03 03:04  claude  50% [1m of it", "2026-01-02 03:04  claude  name a fruit"]
    editor.until(lambda: editor.lines() == rows)
    editor.keys("j")
    preview = ["> name a fruit", "", "A quince.", "", "> another", "", "A fig."]
    editor.until(lambda: preview in [window.buffer[:] for window in editor.nvim.windows])
    editor.keys("<CR>")
    assert "claude is not installed" in editor.wait_kind("error.CannotResume")
    assert len(editor.nvim.windows) == 1


def test_an_agent_that_exits_rather_than_resume_is_quoted_and_the_prompt_kept(world):
    id = "aaaaaaaa-1111-4111-8111-111111111111"
    records.claude(world, id, [("name a fruit", "A quince.")])
    command = world.script("broken", 'echo "no such $1 $2"; exit 1')
    editor = world.editor(options={"agents": {"work": {"adapter": "claude", "cmd": [command]}}})
    editor.lua("vim.cmd('Llm resume aa'); vim.cmd('LlmSend more')")
    assert f"no such --resume {id}" in editor.wait_kind("resume.failed")
    editor.wait_kind("unsent")
    assert editor.queue() == [("unsent", "more")]


def test_an_interrupt_is_not_announced_as_finished(world):
    editor = world.editor(options={"agent": "demo"})
    editor.ask("one")
    editor.command("Llm toggle")
    editor.send("sleep 600")
    editor.until(lambda: "sleep 600" in editor.agent_screen())  # a resize looks like work too
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    editor.wait_kind("agent.interrupted")
    editor.wait_state("READY")
    assert [event["outcome"] for event in editor.events("TurnEnd")] == ["done", "interrupted"]
    editor.ask("two")
    editor.wait_kind("agent.finished")
    assert editor.kinds().count("agent.finished") == 1


def test_vitals_are_in_the_status_the_event_and_the_detailed_line(world):
    editor = world.editor()
    base = {"agent": "a", "state": "BUSY", "queued": 0}
    vitals = {"mode": "plan", "model": "m", "tokens": 12_345, "activity": "Bash: date +%s"}
    for agent in (base, base | vitals, base | vitals):
        editor.lua("require('lazy_llm.state').update({ ... }, 'a')", agent)
    assert editor.status() == base | vitals
    assert editor.events("State")[1:] == [base | vitals | {"previous": "BUSY"}]
    detailed = "return require('lazy_llm').statusline({ detail = true })"
    assert editor.lua(detailed) == "a BUSY · plan · m · 12k tokens · Bash: date +%%s"
    editor.lua("require('lazy_llm.state').update({ ... }, 'a')", base | {"context": 7})
    assert editor.lua(detailed) == "a BUSY · 7%%"
    assert editor.lua("return require('lazy_llm').statusline()") == "a BUSY"


def test_with_the_chat_view_only_a_bang_shows_the_pane(scripted, backend):
    editor = scripted(backend, options={"view": "chat", "focus_on_send": True})
    editor.lua(CHAT)
    for command, call in [
        ("Llm open", ["show", "", False]),
        ("Llm focus", ["show", "", True]),
        ("LlmSend hello", ["show", "", True]),
        ("Llm toggle mine", ["toggle", "mine", False]),
    ]:
        editor.lua("Calls = {}")
        editor.command(command)
        editor.until(lambda call=call: call in editor.lua("return Calls"))
    editor.wait_responses(1)
    assert editor.request("hidden", name="mine")
    assert not editor.notices("agent.finished")
    for command, hidden in [("toggle!", False), ("toggle!", True), ("focus!", False)]:
        editor.command(f"Llm {command}")
        editor.until(lambda hidden=hidden: editor.request("hidden", name="mine") == hidden)
