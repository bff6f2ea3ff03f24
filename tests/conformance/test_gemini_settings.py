"""Gemini CLI's own settings and features, beyond the main job of test_settings.py."""

import pytest

from lazy_llm.agents.gemini.adapter import Gemini
from tests.conformance import steps
from tests.conformance.profiles.gemini import PROFILE, settings_file
from tests.conformance.test_gemini import plan
from tests.harness.sandbox import reply


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def backend():
    return "tmux"


def configure(world, *general, **sections):
    (world.home / ".gemini").mkdir()
    for name, text in settings_file(*general, **sections).items():
        (world.home / name).write_text(text, encoding="utf-8")


def shows(editor, words):
    editor.until(lambda: words in editor.agent_screen())


def test_in_vim_mode_an_interrupt_leaves_the_draft_and_the_mode(world, start):
    configure(world, {"vimMode": True})
    editor = start("--yolo")
    for count, mode in enumerate(("[INSERT]", "[NORMAL]"), 1):
        editor.send("endless [[hold never]]")
        world.until(lambda count=count: len(world.received()) == count)
        editor.wait_state("BUSY")
        steps.type_draft(editor, "my draft")
        if mode == "[NORMAL]":
            editor.agent_type("\x1b")
            shows(editor, mode)
        editor.command("Llm interrupt")
        editor.wait_state("READY")
        assert " * my draft\n" in editor.agent_screen()
        assert mode in editor.agent_screen()
        editor.agent_type("\x15" if mode == "[INSERT]" else "\x15\x0b")
        editor.until(lambda: "my draft" not in editor.agent_screen())
    steps.command(editor, "/about")
    shows(editor, "About Gemini CLI")

    image = world.project / "a screenshot of it.png"
    image.write_bytes(b"\x89PNG\r\n\x1a\n")
    for text in (
        str(image),
        f"what is in\n{Gemini.reference(image.name, None)}\nhere?",
        f"see\n{image}",
    ):
        editor.ask(text)
    assert len(world.received()) == 5
    assert editor.queue() == []
    assert "[NORMAL]" in editor.agent_screen()


def test_a_shell_gets_no_prompt_and_the_end_of_a_task_is_a_response_of_its_own(world, start):
    shell = {"backgroundCompletionBehavior": "inject"}
    configure(world, experimental={"modelSteering": True}, tools={"shell": shell})
    editor = start("--yolo")
    task = plan(world, "task", ("run_shell_command", {"command": "head -n 1 > typed"}))
    editor.send(task)
    shows(editor, "to focus)")
    editor.agent_type("\t")
    shows(editor, "to unfocus)")
    editor.command("Llm interrupt")
    notice = editor.wait_kind("warned.other")
    assert "not interrupted" in notice
    assert "a shell" in notice
    editor.agent_type("\x02")  # to the background
    editor.wait_responses(1)
    assert editor.ask("meanwhile") == "Reply to: meanwhile"

    editor.agent_type("\x02")
    shows(editor, "(Focused)")
    editor.send("held")
    editor.wait_kind("held.shell")
    editor.agent_type("\x02")
    editor.wait_responses(3)
    editor.agent_type("\x02")
    shows(editor, "(Focused)")
    steps.type_draft(editor, "by hand")
    editor.agent_type("\r")
    assert editor.wait_responses(4)[2:] == ["Reply to: held", "Reply to: User steering update:"]
    assert (world.project / "typed").read_text() == "by hand\n"
    turns = next(Gemini.archive(world.project, world.env)).turns()
    assert [turn.prompt for turn in turns] == ["", "held", "meanwhile", task]


def test_screen_reader_mode_works_up_to_its_dialogs(world, start):
    editor = start("--screen-reader")
    prompt = "first [[say rich]]\n\n> quoted\nlast"
    editor.ask(prompt)
    assert editor.pull() == reply("rich")
    editor.send("endless [[hold never]]")
    editor.send("[[run]]")
    world.until(lambda: len(world.received()) == 2)
    editor.wait_state("BUSY", queued=1)
    editor.command("Llm interrupt")
    shows(editor, "Allow once")
    editor.send("after")
    editor.wait_kind("held.dialog", naming="settled in its pane")
    editor.agent_type("\x1b")
    editor.until(lambda: editor.events("Response")[-1]["text"] == "Reply to: after")
    steps.command(editor, "/clear")
    assert editor.ask("anew") == "Reply to: anew"
    assert world.received() == [prompt, "endless [[hold never]]", "[[run]]", "after", "anew"]
    steps.pull_error(editor, "2", "there is 1 response")


def test_its_macos_sandbox_is_followed(world, start):
    """With stand-ins for macOS's programs. This `sandbox-exec` only runs the command."""
    world.script("sandbox-exec", 'while [ "$1" != sh ]; do shift; done; exec "$@"')
    world.script("getconf", f"echo {world.root}")
    editor = start(env={"GEMINI_SANDBOX": "sandbox-exec", "GEMINI_CLI_TRUST_WORKSPACE": "true"})
    editor.ask("[[say rich]]")
    assert editor.pull() == reply("rich")
    (session,) = Gemini.archive(world.project, world.env)
    assert session.source.is_relative_to(world.home / ".cache/.gemini")
