"""A turn's start and end are told, whoever typed its prompt and whether or not it has text."""

from subprocess import DEVNULL

import pytest

from tests.conformance import steps
from tests.harness.commands import Shell

pytestmark = pytest.mark.parametrize("backend", ["tmux"])


def turns(editor, count):
    editor.until(lambda: len(editor.events("TurnEnd")) >= count)
    editor.wait_state("READY")
    ends = [(event["prompt"], event["text"]) for event in editor.events("TurnEnd")]
    assert [event["prompt"] for event in editor.events("TurnStart")] == [end[0] for end in ends]
    return ends


def test_each_turn_starts_and_ends_once(world, editor):
    editor.ask("ours")
    steps.type_prompt(editor, "theirs [[hold go]]")
    editor.until(lambda: len(editor.events("TurnStart")) == 2)
    assert len(editor.events("TurnEnd")) == 1
    steps.open_gate(world, "go")
    turns(editor, 2)
    editor.send("[[stall]]")
    world.until(lambda: len(world.received()) == 3)
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    assert turns(editor, 3) == [
        ("ours", "Reply to: ours"),
        ("theirs [[hold go]]", "Reply to: theirs [[hold go]]"),
        ("[[stall]]", ""),
    ]


def test_a_prompt_forced_into_a_turn_arrives_once_and_leaves_the_list(world, editor):
    editor.send("long [[hold go]]")
    world.until(world.received)
    editor.wait_state("BUSY")
    editor.send("forced")
    (row,) = editor.until(lambda: editor.request("queue.list"))
    editor.request("queue.resend", id=row["id"], force=True)
    editor.until(lambda: "forced" in editor.agent_screen())
    steps.open_gate(world, "go")
    editor.until(lambda: editor.queue() == [])
    editor.send("last")
    editor.until(lambda: "Reply to: last" in [end["text"] for end in editor.events("TurnEnd")])
    assert [text.rpartition("\n")[2] for text in world.received()[1:]] == ["forced", "last"]
    assert not [kind for kind in editor.kinds() if kind.startswith("unsent")]


def test_the_shell_says_when_a_response_was_cut_short(world, editor, profile):
    editor.ask("first")
    shell, text = Shell(world), "one two three four five six [[hold go]]"
    whole = shell.finish(shell.start("llm-send", "-t", editor.terminal(), "--wait"), "second")
    assert whole == (0, "Reply to: second\n", "")
    process = shell.start("llm-send", "-t", editor.terminal(), "--wait", "-m", text, stdin=DEVNULL)
    world.until(lambda: text in world.received())
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    status, output, errors = shell.finish(process)
    # Some agents record no text of an interrupted response.
    assert (status, "interrupt" in errors) == (0 if output else 1, True), errors
