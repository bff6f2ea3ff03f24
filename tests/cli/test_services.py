"""The editor and the shell are served alike, and load no more than they use."""

import json
import re

from tests.cli.test_basics import imported
from tests.conformance.steps import open_gate
from tests.harness import records


def test_both_give_the_same_note_on_a_pull(world, shell):
    options = {"agent": "mine", "agents": {"mine": world.repl(ready=["^>"])}}
    editor = world.editor(options=options)
    editor.ask("first")
    editor.send("second [[hold go]]")
    editor.until(lambda: "Reply to: s" in editor.agent_screen())
    text = editor.pull()
    status, output, errors = shell.finish(shell.start("llm-pull", "-t", editor.terminal()))
    assert (status, output) == (0, text + "\n")
    assert errors.partition(": ")[2].strip() == editor.wait_kind("pull").partition(": ")[2]
    open_gate(world, "go")


def adapters(modules):
    found = (re.fullmatch(r"lazy_llm\.agents\.(\w+)\.(?!manifest)\w+", name) for name in modules)
    return {match[1] for match in found if match}


def test_an_adapter_is_loaded_only_when_it_is_needed(world, shell):
    records.claude(world, "earlier", [("hello", "there")])
    assert adapters(imported(shell, "llm-state")[1]) == set()
    assert "claude" in adapters(imported(shell, "llm-pull", "-t", "earlier")[1])


def test_a_request_of_the_wrong_type_is_refused_and_harms_nothing(world):
    editor = world.editor(options={"agent": "demo"})
    editor.lua("Seen.request(...)", "queue.move", {"id": "x", "by": "upwards"})
    reply = editor.until(lambda: editor.lua("return Seen.reply"))
    assert "valid integer" in json.dumps(reply)
    assert editor.ask("hello")
