"""Modes, prompts that join a turn, and going between conversations."""

from tests.conformance.steps import open_gate


def ids(editor):
    return editor.request("resume.ids")


def test_a_mode_is_set_and_a_prompt_waits_for_it(world, editor, profile):
    editor.ask("first")
    editor.until(lambda: profile.model in editor.status().get("model", ""))
    start = editor.until(lambda: editor.status().get("mode"))
    assert set(profile.modes) <= set(editor.nvim.call("getcompletion", "Llm mode ", "cmdline"))
    for mode in (*profile.modes, start):
        editor.command(f"Llm mode {mode}")
        editor.wait_kind("mode.set", mode)
        assert editor.status()["mode"] == mode
    editor.send("second [[hold gate]]")
    editor.until(lambda: len(world.received()) == 2)
    editor.wait_state("BUSY")
    goal = profile.modes[-1]
    editor.command(f"Llm mode {goal}")
    editor.send("third")
    editor.until(lambda: editor.notices("postponed") or editor.status()["mode"] == goal)
    open_gate(world, "gate")
    editor.wait_responses(3)
    states = editor.events("State")
    last_waiting = [state for state in states if state["queued"]][-1]
    assert (last_waiting["mode"], editor.status()["mode"]) == (goal, goal)
    assert "third" in world.received()[2]
    assert not editor.notices("mode.failed", "unsent")


def test_a_prompt_joins_the_turn_or_goes_first(world, editor, profile):
    editor.send("first [[hold gate]]")
    editor.until(lambda: world.received())
    editor.wait_state("BUSY")
    editor.send("later")
    editor.command("LlmSend! urgent")
    if profile.steers:
        editor.until(lambda: "urgent" in editor.agent_screen())
    else:
        editor.wait_kind("held.no_steering")
    open_gate(world, "gate")
    editor.until(lambda: "later" in world.received())
    editor.wait_state("READY")
    first, urgent, later = world.received()
    assert (first, later) == ("first [[hold gate]]", "later")
    assert urgent.count("urgent") == 1
    assert editor.queue() == []


def test_a_conversation_is_left_and_resumed(world, editor, profile):
    editor.ask("about apples")
    (apples,) = editor.until(lambda: ids(editor))
    editor.command("Llm new")
    assert editor.ask("about pears") == "Reply to: about pears"
    editor.wait_kind("resume.new")
    editor.command("LlmPull 2")
    assert "there is 1 response" in editor.wait_kind("error")

    terminal = editor.terminal()
    editor.command(f"Llm resume {apples}")
    assert editor.ask("more apples") == "Reply to: more apples"
    editor.wait_kind("resume.done")
    assert (editor.terminal() == terminal) == profile.resumes_in_place
    assert list(editor.agents()) == [profile.name]
    assert editor.pull(2) == "Reply to: about apples"

    editor.command("Llm close")
    editor.wait_state("CLOSED")
    editor.command("Llm resume")
    editor.until(lambda: editor.option("filetype") == "lazy_llm_resume")
    editor.until(lambda: len(editor.lines()) >= 2 and "…" not in "".join(editor.lines()))
    editor.keys("<CR>")
    editor.wait_kind("resume.done")
    assert editor.pull() == "Reply to: more apples"
    assert editor.ask("last") == "Reply to: last"
    assert world.received() == ["about apples", "about pears", "more apples", "last"]
    assert len(editor.events("Response")) == 4
    assert editor.queue() == []


def test_another_conversation_keeps_a_strict_mode(editor, profile):
    editor.ask("about apples")
    (apples,) = editor.until(lambda: ids(editor))
    editor.command(f"Llm mode {profile.modes[-1]}")
    editor.wait_kind("mode.set")
    for command in ("Llm new", f"Llm resume {apples}"):
        editor.command(command)
        assert editor.ask("go on").startswith("Reply to: ")
        last_waiting = [state for state in editor.events("State") if state["queued"]][-1]
        assert last_waiting["mode"] == profile.modes[-1], command
