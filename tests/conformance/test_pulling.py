"""A pulled response is the model's own Markdown."""

import pytest

from tests.conformance import steps
from tests.harness.sandbox import reply


@pytest.mark.core
def test_exact_responses_by_every_selector(editor):
    editor.command("Llm open")
    editor.wait_state("READY")
    steps.pull_error(editor, "", "no responses yet")
    for name in ("rich", "long", "markers"):
        assert editor.ask(f"[[say {name}]]") == reply(name)
    steps.type_prompt(editor, "typed by hand")
    editor.wait_responses(4)
    assert editor.pull() == editor.pull("1") == "Reply to: typed by hand"
    assert editor.pull("4") == reply("rich")
    expected = (
        f"{reply('markers')}\n\n--- Response 3 ---\n\n{reply('long')}\n\n"
        f"--- Response 4 ---\n\n{reply('rich')}"
    )
    for selector in ("2:4", "2-4", "2 4", "2 : 4"):
        assert editor.pull(selector) == expected
    errors = {
        "0": "numbered from 1",
        "99": "no response 99",
        "3:1": "backwards",
        "junk": "not a",
        "3:5": "no response 5",
    }
    for selector, words in errors.items():
        assert "there are 4 responses" in steps.pull_error(editor, selector, words)


@pytest.mark.core
def test_errors_and_interrupts_neither_jam_nor_count(world, editor):
    editor.ask("first")
    editor.send("[[fail]]")
    editor.wait_kind("warned.no_response")
    assert editor.pull() == "Reply to: first"
    editor.wait_kind("pull.earlier")
    editor.send("after the error")
    editor.wait_responses(2)
    assert (
        editor.pull("1:2") == "Reply to: after the error\n\n--- Response 2 ---\n\nReply to: first"
    )
    editor.send("[[say rich]] [[hold never]]")
    editor.until(
        lambda: "[[hold never]]" in world.received()[-1] and "retry loop" in editor.agent_screen()
    )
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    editor.wait_state("READY")
    editor.send("after the interrupt")
    editor.until(lambda: editor.events("Response")[-1]["text"] == "Reply to: after the interrupt")
    assert editor.pull() == "Reply to: after the interrupt"
    cut = editor.pull("2")  # some agents keep the beginning of an interrupted response
    assert cut == "Reply to: after the error" or reply("rich").startswith(cut.rstrip())


def test_history_follows_compact_resume_and_clear(world, start, profile):
    editor = start()
    editor.ask("one")
    editor.ask("[[say rich]]")
    steps.command(editor, profile.compact)
    editor.ask("three")
    expected = (
        f"Reply to: three\n\n--- Response 2 ---\n\n{reply('rich')}\n\n"
        "--- Response 3 ---\n\nReply to: one"
    )
    assert editor.pull("1:3") == expected
    steps.pull_error(editor, "4", "there are 3 responses")
    steps.command(editor, profile.exit)
    editor.wait_state("CLOSED")
    assert editor.pull("1:3") == expected

    resumed = start(*profile.resume)
    resumed.command("Llm open")
    resumed.wait_state("READY")
    assert resumed.pull("1:3") == expected
    steps.command(resumed, profile.clear)
    assert resumed.ask("fresh") == "Reply to: fresh"
    steps.pull_error(resumed, "2", "there is 1 response")
    assert world.received() == ["one", "[[say rich]]", "three", "fresh"]
