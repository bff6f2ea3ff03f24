"""Agents that the user started, that outlive the editor, or that come in pairs."""

import shlex

import pytest

from tests.conformance import steps
from tests.conformance.test_questions import Model, allow
from tests.harness.sandbox import reply


def test_a_hand_started_agent_is_used_and_its_shell_is_not(world, profile, backend):
    watcher = world.editor(
        options={"agents": {profile.name: {"cmd": ["not-installed"]}}, "agent": profile.name}
    )
    label = steps.start_by_hand(watcher, backend, profile.name)
    watcher.command(f"Llm use {profile.name}")
    watcher.wait_state("READY")
    steps.type_prompt(watcher, "[[say rich]]", label)
    watcher.wait_responses(1)
    watcher.command("Llm close")
    watcher.wait_kind("agent.detached")

    assert watcher.pull() == reply("rich")
    assert watcher.ask("hello") == "Reply to: hello"
    assert watcher.terminal() == label
    steps.command(watcher, profile.exit)
    watcher.wait_state("CLOSED")
    watcher.send("touch x")
    watcher.wait_kind("unsent.not_started")
    assert "touch x" not in watcher.agent_screen(label)
    assert world.received() == ["[[say rich]]", "hello"]


@pytest.mark.parametrize("backend", ["tmux"])
def test_it_outlives_the_editor(world, start):
    first = start()
    first.ask("[[say rich]]")
    pane = first.terminal()
    first.kill()
    second = start()
    assert second.pull() == reply("rich")
    assert second.ask("again") == "Reply to: again"
    assert second.terminal() == pane


def test_behind_a_nested_pty(world, profile):
    """Launched by us, and then found by another editor as if the user had started it."""
    command = ["script", "-qc", shlex.join(world.command(profile.name)), "/dev/null"]
    options = {"agent": profile.name, "backend": "tmux", "split": {"size": 0.5}, "stale_after": 120}
    first = world.editor(options=options | {"agents": {profile.name: {"cmd": command}}})
    prompt = "first [[say rich]]\n\n  indented\nlast"
    first.ask(prompt)
    if profile.permission:
        allow(first, Model(world), world)
    first.wait_state("READY")
    pane = first.terminal()
    first.kill()

    world.tmux("set-option", "-pu", "-t", pane, "@lazy_llm")
    second = world.editor(options=options | {"agents": {profile.name: {"cmd": ["not-installed"]}}})
    assert second.ask("again [[say rich]]") == reply("rich")
    assert second.terminal() == pane
    assert (world.received()[0], world.received()[-1]) == (prompt, "again [[say rich]]")
    steps.command(second, profile.exit)
    second.wait_state("CLOSED")


def test_two_in_one_folder_never_cross(world, start, profile):
    editor = start(options={"split": {"size": 0.4}})
    names = [profile.name, f"{profile.name}-2"]
    editor.ask("for the first")
    editor.command("Llm open!")
    editor.until(lambda: editor.is_ready(names[1]))
    steps.pull_error(editor, "", "no responses yet")
    editor.ask("for the second")
    editor.command("Llm broadcast for both")
    editor.wait_responses(4)
    for name, own in zip(names, ["first", "second"], strict=True):
        editor.command(f"Llm use {name}")
        editor.wait_kind("agent.target", naming=f" {name} ")
        assert (
            editor.pull("1:2")
            == f"Reply to: for both\n\n--- Response 2 ---\n\nReply to: for the {own}"
        )
        steps.pull_error(editor, "3", "there are 2 responses")
    assert world.received() == ["for the first", "for the second", "for both", "for both"]
