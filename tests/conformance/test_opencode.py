"""What is peculiar to OpenCode."""

import json
import uuid

import pytest

from lazy_llm.agents.opencode import commands, display
from lazy_llm.terminals.base import Screen
from tests.conformance import steps
from tests.conformance.profiles.opencode import PROFILE
from tests.harness import dialog

on_tmux = pytest.mark.parametrize("backend", ["tmux"])


@pytest.fixture
def profile():
    return PROFILE


def seen(editor):
    return display.read(Screen.of(editor.agent_screen()))


def tools(*calls):
    return "[[tools]] " + json.dumps(calls)


def bash(command):
    return ["bash", {"command": command, "description": "Do it"}]


def question(text, labels, multiple=False):
    options = [{"label": label, "description": ""} for label in labels]
    return {"question": text, "header": text[:4], "options": options, "multiple": multiple}


def test_sessions_of_one_title_are_told_apart_as_the_user_switches(world, start):
    editor = start(options={"split": {"size": 50}})
    editor.ask("in the older")
    steps.command(editor, "/clear")
    editor.until(lambda: "Ask anything" in editor.agent_screen())
    editor.ask("in the newer")
    editor.ask("to be undone")
    steps.command(editor, "/undo")
    editor.until(
        lambda: "reverted" in editor.agent_screen() and "┃  to be undone" in editor.agent_screen()
    )
    assert editor.pull() == "Reply to: in the newer"
    editor.agent_type("\x15")
    steps.command(editor, "/sessions")
    editor.wait_state("WAITING")
    editor.send("back again")
    editor.wait_kind("held.dialog")
    editor.until(lambda: editor.agent_screen().count("Scripted title") == 2)
    editor.agent_type("\x1b[B\r")
    editor.wait_responses(4)
    assert (
        editor.pull("1:2") == "Reply to: back again\n\n--- Response 2 ---\n\nReply to: in the older"
    )


@on_tmux
def test_commands_run_and_text_that_looks_like_them_does_not(world, start):
    (world.project / ".opencode/command/git").mkdir(parents=True)
    (world.project / ".opencode/command/git/greet.md").write_text("Say hello to $ARGUMENTS")
    (world.project / ".agents/skills/tidy").mkdir(parents=True)
    (world.project / ".agents/skills/tidy/SKILL.md").write_text(
        "---\nname: tidy\ndescription: Tidies\n---\nTidy up"
    )
    (world.project / "shot.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    data = {"XDG_DATA_HOME": str(world.root / "data"), "OPENCODE_DB": "mine.db"}
    command = [
        "env",
        *(f"{name}={value}" for name, value in data.items()),
        *world.command("opencode"),
    ]
    editor = start(options={"agents": {"opencode": {"cmd": command}}, "split": {"size": 0.7}})
    editor.request("send", id=uuid.uuid4().hex, parts=["/compact"], kind="command")
    assert "/compact only once" in editor.wait_kind("unsent.other")
    texts = ["/git/greet Bob\nand\nall", "    indented\n\tand\nlong", "/new", "shot.png"]
    for text in texts:
        editor.ask(text)
    assert world.received() == [" " + texts[0], texts[1], " /new", "`shot.png`"]
    for number, text in enumerate(["/git/greet Bob", "/tidy"], len(texts) + 1):
        editor.request("send", id=uuid.uuid4().hex, parts=[text], kind="command")
        editor.wait_responses(number)
    assert (
        editor.pull("1:2")
        == "Reply to: Tidy up\n\n--- Response 2 ---\n\nReply to: Say hello to Bob"
    )
    assert (world.root / "data/opencode/mine.db").exists()

    editor.wait_state("READY")
    editor.request("send", id=uuid.uuid4().hex, parts=["/redo"], kind="command")
    assert "/undo" in editor.wait_kind("unsent.other")
    editor.agent_type("\x18u")  # undo
    editor.until(lambda: "reverted" in editor.agent_screen() and seen(editor).draft)
    for name in (
        usage.split()[0] for usage in commands.ACTIONS | commands.SESSION_ACTIONS | commands.PROMPTS
    ):
        editor.agent_type("\x03")  # empties the box
        editor.until(lambda: (view := seen(editor)).kind is display.Kind.BOX and not view.draft)
        editor.agent_type(name)
        editor.until(
            lambda name=name: (view := seen(editor)).draft == name and view.menu[:1] == (name,)
        )


def test_each_permission_shows_its_own_call_in_full(world, start):
    editor = start(options={"split": {"size": 50}})
    long = "\n".join([*(f"echo line {n}" for n in range(20)), "touch long"])
    editor.send(tools(bash(long), bash("touch short")))
    made = {"touch long": world.project / "long", "touch short": world.project / "short"}
    while made:
        shown = dialog.enter(editor, "touch ")
        (command,) = (command for command in made if command in shown)
        assert not any(path.exists() for path in made.values())
        editor.agent_type("\x1b[D")  # the highlight is now on Reject
        editor.keys("1<CR>")
        world.until(made.pop(command).exists)
    editor.wait_responses(1)

    editor.send(
        tools(["task", {"description": "Help", "prompt": "[[run]]", "subagent_type": "general"}])
    )
    dialog.enter(editor, "touch made-by-agent.txt")
    editor.keys("3<CR>not that file<CR>")
    world.until(lambda: any("not that file" in result for result in world.received("tool_result")))
    assert editor.wait_responses(2)[1] == "I will use tools.\n\nThe tool has finished."


@on_tmux
def test_edits_and_outside_folders_ask_too(world, start):
    (world.project / "opencode.json").write_text('{"permission": {"edit": "ask"}}')
    (world.project / "a.txt").write_text("one\ntwo\n")
    outside = world.root / "outside.txt"
    editor = start(options={"split": {"size": 0.65}})
    editor.send(
        tools(
            [
                "edit",
                {
                    "filePath": str(world.project / "a.txt"),
                    "oldString": "two",
                    "newString": "three",
                },
            ]
        )
    )
    assert "-two" in dialog.enter(editor, "+three")
    editor.keys("1<CR>")
    editor.wait_responses(1)
    assert (world.project / "a.txt").read_text() == "one\nthree\n"
    editor.send(tools(["write", {"filePath": str(outside), "content": "far away"}]))
    for title in ("external directory", "Change a file"):
        assert "far away" in dialog.enter(editor, title)
        editor.keys("1<CR>")
    editor.wait_responses(2)
    assert outside.read_text() == "far away"


@on_tmux
def test_a_lone_question_a_long_list_and_one_begun_in_the_pane(world, editor):
    editor.send(tools(["question", {"questions": [question("Lone?", ["Aye", "Nay"])]}]))
    dialog.enter(editor, "Lone?")
    editor.keys("2<CR>")
    editor.wait_responses(1)
    assert '"Lone?"="Nay"' in world.received("tool_result")[-1]

    asked = [
        question("Some?", ["A", "B", "C"], multiple=True),
        question("Many?", [f"N{n}" for n in range(1, 12)]),
    ]
    editor.send(tools(["question", {"questions": asked}]))
    dialog.enter(editor, "Some?")
    editor.agent_type("1\t\x1b[B")
    editor.until(lambda: "11. N11" in editor.agent_screen())
    editor.keys("2<Space><CR>")
    dialog.wait(editor, "Many?")
    editor.keys("9jj<CR>")
    editor.wait_responses(2)
    assert '"Some?"="B", "Many?"="N11"' in world.received("tool_result")[-1]


def with_variables(world, *variables, arguments=()):
    return {
        "agents": {"opencode": {"cmd": ["env", *variables, *world.command("opencode", *arguments)]}}
    }


@on_tmux
def test_a_background_task_holds_nothing_and_its_view_does(world, start):
    editor = start(options=with_variables(world, "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=1"))
    task = {
        "description": "Help",
        "prompt": "[[hold gate]]",
        "subagent_type": "general",
        "background": True,
    }
    editor.ask(tools(["task", task]))
    (world.project / "a b.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    address = (world.project / "a b.png").as_uri()
    for text, received in ((f"look\n{address}", f"look\n{address}"), (address, f"`{address}`")):
        editor.ask(text)
        assert world.received()[-1] == received

    editor.agent_type("\x18\x1b[B")
    editor.wait_state("WAITING")
    editor.send("for the parent")
    editor.wait_kind("held.subagent")
    assert editor.pull() == f"Reply to: `{address}`"
    editor.agent_type("\x1b[A")
    assert editor.wait_responses(4)[3] == "Reply to: for the parent"

    editor.wait_state("READY")
    steps.open_gate(world, "gate")
    assert editor.wait_responses(5)[4].startswith("Reply to: <task ")
    assert editor.pull("2") == "Reply to: for the parent"


@on_tmux
def test_a_reason_an_interrupt_and_the_sidebar_with_keys_rebound(world, start):
    keybinds = {
        "input_newline": "return",
        "input_submit": "none",
        "prompt_submit": {"key": "<leader>return"},
    }
    (world.root / "mine.json").write_text(
        json.dumps({"keybinds": keybinds | {"session_interrupt": "ctrl+c"}})
    )
    editor = start(options=with_variables(world, f"OPENCODE_TUI_CONFIG={world.root}/mine.json"))
    editor.send(
        tools(["task", {"description": "Help", "prompt": "[[run]]", "subagent_type": "general"}])
    )
    dialog.enter(editor, "touch made-by-agent.txt")
    editor.keys("3<CR>not that file<CR>")
    world.until(
        lambda: any(result.endswith("not that file") for result in world.received("tool_result"))
    )
    editor.wait_responses(1)

    editor.send(
        tools(["task", {"description": "Help", "prompt": "[[run]]", "subagent_type": "general"}])
        + " "
    )
    dialog.wait(editor, "touch made-by-agent.txt")
    editor.command("Llm interrupt")
    editor.wait_state("READY")

    editor.agent_type("\x18b")
    editor.until(lambda: seen(editor).cut)
    long = "a prompt that runs on under the sidebar, " * 3 + "[[run]]"
    editor.send(long)
    dialog.enter(editor, "touch made-by-agent.txt")
    assert world.received()[-1] == long
    editor.agent_type("\x1b[D")  # the highlight is now on Reject
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)


@on_tmux
@pytest.mark.parametrize(
    "cause", ["OPENCODE_DB is :memory:", "the server at http://127.0.0.1:8401"]
)
def test_with_no_transcript_sends_are_confirmed_and_a_pull_says_why(world, start, cause):
    options = with_variables(world, "OPENCODE_DB=:memory:")
    if "server" in cause:
        serve = world.command("opencode", "serve", "--port", "8401")
        pane = world.tmux(
            "new-window",
            "-dP",
            "-F",
            "#{pane_id}",
            "-c",
            world.project,
            "env",
            "OPENCODE_DB=far.db",
            *serve,
        )
        world.until(lambda: "listening" in world.screen(pane))
        options = with_variables(world, arguments=("attach", "http://127.0.0.1:8401"))
    editor = start(options=options)
    prompts = ["one", "two\nin\nlines", "three [[run]]"]
    for prompt in prompts:
        editor.send(prompt)
    editor.until(lambda: world.received() == prompts and editor.queue() == [])
    refusal = steps.pull_error(editor, "", cause, "error.Unrecorded")
    assert editor.notices("unsent", "error") == [refusal]
