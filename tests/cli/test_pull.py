import json

from tests.conformance import steps
from tests.harness.sandbox import reply

MARKED = "".join(
    f"### PROMPT 2026-01-02 03:04:0{n}\n\nquestion {n}\n\n### END PROMPT\n\nanswer {n}\n\n"
    for n in (1, 2)
)


def test_the_shell_prints_what_the_editor_pulls(world, shell):
    editor = world.editor(options={"agent": "mine", "agents": {"mine": world.repl(ready=["^>"])}})
    for text in ("one", "[[say rich]]", "three"):
        editor.ask(text)
    for arguments, selector in {
        (): "",
        ("-n", "2"): "2",
        ("-r", "1:3"): "1:3",
        ("-t", "mine"): "",
    }.items():
        assert shell.ok("llm-pull", *arguments) == editor.pull(selector) + "\n"
    assert shell.ok("llm-pull", "-t", editor.terminal()) == "Reply to: three\n"
    turns = json.loads(shell.ok("llm-pull", "-r", "1:3", "--json"))["turns"]
    assert [(turn["number"], turn["prompt"]) for turn in turns] == [
        (1, "three"),
        (2, "[[say rich]]"),
        (3, "one"),
    ]
    assert "mine: no response 9: there are 3 responses" in shell.fails("llm-pull", "-n", "9")
    assert "runs backwards" in shell.fails("llm-pull", "-r", "3:1")
    assert "response 1 has no fenced code block" in shell.fails("llm-pull", "--code")
    assert editor.ask("still attached") == "Reply to: still attached"


def test_code_comes_without_its_fence(shell):
    shell.ok("llm-send", "-t", "demo", "--wait", text="print(1)")
    assert shell.ok("llm-pull", "--code") == "print(1)\n"
    assert json.loads(shell.ok("llm-pull", "--code", "--json"))["blocks"] == [
        {"language": "text", "code": "print(1)"}
    ]


def test_another_tools_markers_are_read_with_no_agent(world, shell):
    (world.project / "log").write_text(MARKED)
    pane = world.tmux(
        "split-window",
        "-dP",
        "-F",
        "#{pane_id}",
        "-t",
        world.panes()[0],
        f"cat {world.project}/log; read x",
    )
    world.until(lambda: "answer 2" in world.screen(pane))
    both = "answer 2\n\n--- Response 2 ---\n\nanswer 1\n"
    assert (
        shell.ok("llm-pull", "-t", pane, "-r", "1:2") == shell.ok("llm-pull", "-r", "1:2") == both
    )
    world.tmux("set", "-p", "-t", pane, "remain-on-exit", "on")
    world.type(pane, "\r")
    world.until(lambda: world.tmux("display", "-p", "-t", pane, "#{pane_dead}") == "1")
    assert shell.ok("llm-pull", "-t", pane, "-r", "1:2") == both


def test_a_response_stays_the_same_after_its_agent_exits_to_a_shell(world, shell, repl):
    shell.ok("llm-send", "-t", repl, "--wait", text="hello")
    world.type(repl, "\x04")
    world.until(lambda: world.screen(repl).endswith("shell$"))
    world.type(repl, "echo later\r")
    world.until(lambda: "\nlater" in world.screen(repl))
    assert shell.ok("llm-pull", "-t", repl) == "Reply to: hello\n"


def test_a_dead_panes_responses_outlast_its_scrollback(world, shell):
    world.tmux("set", "-g", "remain-on-exit", "on")
    editor = world.editor(options={"agent": "demo"})
    first = editor.ask("one")
    pane = editor.terminal()
    world.tmux("send-keys", "-R", "-t", pane, ";", "clear-history", "-t", pane)
    world.type(pane, "\r")
    editor.ask("two")
    for process in editor.agent_processes():
        steps.kill(process)
    world.until(lambda: world.tmux("display", "-p", "-t", pane, "#{pane_dead}") == "1")
    assert first not in world.tmux("capture-pane", "-pS-", "-t", pane)
    assert shell.ok("llm-pull", "-t", pane, "-n", "2") == first + "\n"


def test_what_cannot_be_found_is_named(world, shell):
    assert "no agent runs in this tmux window or project" in shell.fails("llm-pull")
    assert "'%99' names no tmux pane" in shell.fails("llm-pull", "-t", "%99")
    assert "demo is not running" in shell.fails("llm-pull", "-t", "demo")
    assert "no agent and no prompt markers" in shell.fails("llm-pull", "-t", world.panes()[0])
    editor = world.editor(options={"agent": "demo"})
    editor.command("Llm open")
    editor.wait_state("READY")
    editor.command("Llm open!")
    editor.terminal("demo-2")
    assert "equally near" in shell.fails("llm-pull")


def test_reading_half_a_response_does_not_end_it(world, shell, repl):
    shell.ok("llm-send", "-t", repl, text="[[say markers]] [[hold gate]]")
    half = world.until(lambda: shell.finish(shell.start("llm-pull", "-t", repl))[1])
    assert half != reply("markers") + "\n"
    steps.open_gate(world, "gate")
    world.until(lambda: shell.ok("llm-pull", "-t", repl) == reply("markers") + "\n")
