"""The shell commands and the search of past conversations, against the real agent."""

import pytest

from tests.conformance import steps
from tests.harness.commands import Shell
from tests.harness.sandbox import reply


@pytest.mark.parametrize("backend", ["tmux"])  # the shell cannot reach a :terminal
def test_the_shell_sends_and_pulls_and_search_finds_it_afterwards(world, start, profile):
    opener, shell = start(), Shell(world)
    opener.command("Llm open")
    opener.wait_state("READY")
    pane, processes = opener.terminal(), opener.agent_processes()
    opener.kill()

    assert shell.ok("llm-send", "--wait", text="[[say rich]]\n") == reply("rich") + "\n"
    assert (
        shell.ok("llm-send", "-t", pane, "--wait", text="quince\njelly\n") == "Reply to: quince\n"
    )
    assert (
        shell.ok("llm-pull", "-r", "1:2")
        == f"Reply to: quince\n\n--- Response 2 ---\n\n{reply('rich')}\n"
    )
    assert world.received() == ["[[say rich]]", "quince\njelly"]
    shell.ok("llm-send", "-c", profile.exit)
    world.until(lambda: pane not in world.panes())
    for process in processes:
        steps.kill(process)

    editor = start()
    editor.command("Llm search! to: quince")
    assert "1 match in" in editor.wait_kind("search.finished")
    (entry,) = editor.nvim.call("getqflist")
    assert entry["module"].startswith(profile.name)
    assert entry["module"].endswith("response 1")
    editor.command("cfirst")
    assert editor.lines() == ["Reply to: quince"]
    assert editor.status()["state"] == "CLOSED"
