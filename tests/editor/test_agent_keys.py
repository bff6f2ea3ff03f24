"""The `keys` option of an agent, and what is said when a key has no effect."""

import sys

from tests.harness.world import ROOT


def rebound(**keys):

    return {
        "cmd": [sys.executable, "-S", str(ROOT / "tests/harness/rebound.py")],
        "ready": ["^>"],
        "keys": keys,
    }


def test_the_option_names_the_keys(world, scripted, backend):
    editor = scripted(backend, rebound(submit="<C-s>", interrupt="<C-x><F2>"))
    editor.send("work")
    editor.until(lambda: "working" in editor.agent_screen())
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    editor.wait_state("READY")
    assert "stopped" in editor.agent_screen()
    assert not editor.notices("warned.no_effect")


def test_an_interrupt_that_does_nothing_names_the_key_and_the_option(world, scripted):
    editor = scripted(agent=rebound(submit="<C-s>"))
    editor.send("work")
    editor.until(lambda: "working" in editor.agent_screen())
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    notice = editor.wait_kind("warned.no_effect")
    assert "<C-c> may not be its interrupt key; the option agents.mine.keys.interrupt" in notice


def test_a_key_that_does_not_exist_is_named(world, scripted):
    editor = scripted(agent=rebound(submit="<C-Entr>"))
    editor.send("work")
    cause = "option agents.mine.keys.submit: '<C-Entr>'"
    notice = editor.wait_kind("error.BadOption")
    assert cause in notice
    assert "kept in :Llm queue" in notice, "said once, with what became of the prompt"
    assert editor.queue() == [("unsent", "work")]
    assert cause in editor.request("queue.list")[0]["reason"]
    assert world.panes() == [editor.pane]
