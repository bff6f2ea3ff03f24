"""Codex with people's own settings, beyond the main job, and with its subagents."""

import json
import shlex

import pytest

from tests.conformance import steps
from tests.conformance.profiles.codex import KEYS, PROFILE, VIM
from tests.conformance.test_codex import CHECKS, choose
from tests.harness import dialog

pytestmark = pytest.mark.parametrize("backend", ["tmux"])
NAME = "Browsing ⠹ Action Required · esc to interrupt"


@pytest.fixture
def profile():
    return PROFILE


def configure(folder, text):
    path = folder / ".codex" / "config.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_an_interrupt_leaves_the_draft_and_the_vim_mode(world, start):
    configure(world.home, VIM)
    editor = start()
    editor.ask("hello")
    steps.command(editor, f"/rename {NAME}")
    editor.until(lambda: NAME in editor.agent_screen())

    def interrupt(keys, shown, mode):
        editor.send("[[stall]]")
        editor.wait_state("BUSY")
        for key, sign in zip(keys, shown, strict=True):
            editor.agent_type(key)
            editor.until(lambda sign=sign: sign in editor.agent_screen())
        editor.command("Llm interrupt")
        editor.wait_state("READY")
        editor.until(lambda: mode in editor.agent_screen())

    interrupt(["half", "\x1b"], ["› half", "NORMAL"], "NORMAL")
    editor.agent_type("A\x15")
    interrupt(["/m"], ["› /model  "], "INSERT")  # with a popup open
    editor.agent_type("X")
    editor.until(lambda: "› /mX" in editor.agent_screen())
    assert not editor.notices("warned.no_effect")


def test_a_blocking_question_with_the_keys_of_the_projects_config(world, start):
    configure(world.project, KEYS)
    editor = start(*PROFILE.question_tools[1])
    editor.send("[[ask]]")
    dialog.enter(editor, "One file, no server")
    editor.keys("3<CR>mine<CR>")
    dialog.wait(editor, CHECKS)
    editor.keys("2<CR>")
    editor.wait_responses(1)
    assert json.loads(world.received("tool_result")[0])["answers"] == {
        "database": {"answers": ["None of the above", "user_note: mine"]},
        "checks": {"answers": ["Types"]},
    }
    for prompt, asked in (
        ("[[ask]]", "One file, no server"),
        ("[[run]]", "touch made-by-agent.txt"),
    ):
        editor.send(prompt)
        dialog.wait(editor, asked)
        editor.command("Llm interrupt")
        editor.wait_state("READY")
        dialog.wait_closed(editor)
    assert not (world.project / "made-by-agent.txt").exists()

    configure(world.project, KEYS.replace('"f7"', '"f5"'))
    editor.send("[[stall]]")
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    assert "interrupt_turn has changed" in editor.wait_kind("warned.no_effect")


def test_a_subagent_holds_prompts_only_while_it_is_in_view(world, backend):
    """Behind an alias, which takes no argument of ours."""
    command = shlex.join(world.command("codex", "--enable", "wake_on_agent_messages"))
    with open(world.home / ".bashrc", "a") as file:
        file.write(f"alias cx={shlex.quote(command)}\n")
    agents = {"codex": {"cmd": ["bash", "-ic", "cx"]}}
    editor = world.editor(
        options={"agent": "codex", "backend": backend, "agents": agents, "stale_after": 120}
    )
    assert editor.ask("[[spawn]]") == "I will delegate.\n\nThe tool has finished."
    assert editor.ask("meanwhile") == "Reply to: meanwhile"

    steps.command(editor, "/subagents")
    editor.until(lambda: "2. • /root/scout" in editor.agent_screen())
    editor.agent_type("\x1b[B")
    choose(editor, "› 2.")
    editor.until(lambda: "Viewing sub-agent" in editor.agent_screen())
    editor.send("for the main agent")
    editor.wait_kind("held.subagent")
    assert editor.pull() == "Reply to: meanwhile"
    editor.command("Llm interrupt")
    assert "not interrupted" in editor.wait_kind("warned.other")
    editor.agent_type("\x1b[1;3D")
    assert editor.wait_responses(3)[2] == "Reply to: for the main agent"

    steps.open_gate(world, "subagent")
    assert editor.wait_responses(4)[3] == "The subagent is done."
    assert editor.pull("2") == "Reply to: for the main agent"


def test_a_remote_conversation_is_sent_to_and_a_pull_says_why_it_cannot_be_read(world, start):
    address = "ws://127.0.0.1:8401"
    server = world.shell()
    command = world.typed_command("codex", "app-server", "--listen", address)
    world.type(server, f"CODEX_HOME={world.root / 'far'} {command}")
    world.until(lambda: "listening" in world.screen(server))
    editor = start("--remote", address)
    editor.send("one")
    editor.send("two")
    world.until(lambda: world.received() == ["one", "two"])
    editor.until(lambda: editor.queue() == [])
    steps.pull_error(editor, "", "--remote", "error.Unrecorded")


def test_setup_keeps_the_bytes_of_the_config(world, backend):
    before = '\ufeff# mine\r\n[tui]\r\n"terminal_title" = [\r\n  "model", # why\r\n]\r\nx = 1\n'
    path = configure(world.home, before)
    editor = world.editor()
    editor.command("Llm setup codex")
    editor.until(lambda: '+  "thread-id",' in editor.lines())
    editor.keys("y")
    editor.wait_kind("setup.written")
    assert path.read_bytes().decode() == before.replace("why\r\n", 'why\r\n  "thread-id",\r\n')
