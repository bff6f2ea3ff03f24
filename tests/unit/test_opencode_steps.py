"""OpenCode's steps, from the records of a real session, and prompts that are made in mid-turn."""

import json

import pytest

from lazy_llm.agents.opencode.history import STRANDED
from lazy_llm.conversation.steps import Edit, Notice, NoticeKind, ToolCall, ToolResult
from tests.harness.fixtures import FIXTURES
from tests.harness.steps import brief
from tests.unit import test_opencode
from tests.unit.test_opencode import PROJECT, text

store = test_opencode.store


@pytest.fixture
def day(store):
    """Each turn's steps, oldest first."""
    for line in (FIXTURES / "opencode/day.jsonl").read_text(encoding="utf-8").splitlines():
        message, parts = json.loads(line).values()
        store.clock = message["time"]["created"] - 1
        store.message("s", message.pop("role"), *parts, **message)
    turns = {}
    for step in reversed(list(store.session("s").steps())):
        turns.setdefault(step.turn, []).append(step)
    return list(turns.values())


def outcomes(steps):
    subjects = {step.call: step.subject for step in steps if isinstance(step, ToolCall)}
    return {subjects[s.call]: (s.ok, s.output) for s in steps if isinstance(s, ToolResult)}


def test_results_are_what_a_person_would_read(day):
    told = outcomes([step for turn in day for step in turn])
    assert told["steps.txt"] == (True, "a\nb\nthe old line\nc")
    assert told["."] == (True, ".git/\ngone.txt\nopencode.json\nsteps.txt")
    assert told["nope"] == (False, f"File not found: {PROJECT}/nope")
    assert told["true"] == (True, "")
    timeout = "shell tool terminated command after exceeding timeout 300 ms"
    assert told["echo a; sleep 3"] == (False, f"a\n{timeout}")
    assert told["echo begun; sleep 30"] == (False, "begun\nUser aborted the command")
    assert told["Help out"] == (True, "Reply to: hi")
    assert told["Lone?"] == (True, "Lone? → Nay")
    assert told["echo shelled; false"][1] == "shelled\n"
    assert (told["bogus"][0], told["none"][0]) == (False, False)


def test_a_patch_moves_adds_and_deletes(day):
    assert list(outcomes(day[-1])) == ["steps.txt, added.txt, gone.txt"]
    assert [(s.path, s.old, s.patch) for s in day[-1] if isinstance(s, Edit)] == [
        (
            f"{PROJECT}/moved.txt",
            None,
            "@@ -1,4 +1,4 @@\n a\n b\n-the old line\n+the new line\n c\n",
        ),
        (f"{PROJECT}/added.txt", None, "@@ -0,0 +1,1 @@\n+one\n"),
        (f"{PROJECT}/gone.txt", "bye\n", None),
    ]


def test_interrupts_compactions_and_a_prompt_that_was_never_read(day):
    ends = [turn[-1].outcome.value for turn in day]
    assert [at for at, end in enumerate(ends) if end != "done"] == [3, 4, 8]
    assert [(s.kind, s.text) for turn in day for s in turn if isinstance(s, Notice)] == [
        (NoticeKind.INFO, STRANDED),
        (NoticeKind.COMPACTION, "Scripted summary"),
    ]
    assert list(map(brief, day[4]))[:2] == [("Prompt", "steer two"), ("Notice", "info")]


def test_prompts_in_mid_turn_follow_all_of_the_reply_that_was_under_way(store):
    session = store.session("s")
    store.message("s", "user", text("go"))
    state = {"status": "running", "input": {"command": "make"}}
    call = {"type": "tool", "tool": "bash", "callID": "c", "state": state}
    store.message("s", "assistant", call, time={"created": 2})
    _, cursor = session.follow(None)
    store.message("s", "user", text("also this"))
    store.message("s", "user", text("and this"))
    assert session.follow(cursor)[0] == []
    assert (session.newest().prompt, session.newest().done) == ("go", False)

    state |= {"status": "completed", "output": "made", "metadata": {"exit": 0}}
    ended = {"role": "assistant", "time": {"created": 2, "completed": 5}, "finish": "tool-calls"}
    store.writer.execute("UPDATE part SET data = ? WHERE id = 'msg_000002_0'", [json.dumps(call)])
    store.writer.execute("UPDATE message SET data = ? WHERE id = 'msg_000002'", [json.dumps(ended)])
    assert list(map(brief, session.follow(cursor)[0])) == [
        ("ToolResult", True),
        ("End", "done"),
        ("Prompt", "also this"),
        ("End", "done"),
        ("Prompt", "and this"),
    ]


def test_a_reply_that_was_killed_hides_no_later_turn(store):
    session = store.session("s")
    store.message("s", "user", text("go"))
    store.message("s", "assistant", time={"created": 2})
    store.session("s", ("again", "done"))
    assert [turn.prompt for turn in session.turns()] == ["again", "go"]


def test_a_background_report_and_a_compaction_that_fails(store):
    session = store.session("s", ("go", "started"))
    report = "<summary>Done: Help</summary>\n<task_result>\nAll fine\n</task_result>"
    envelope = f'<task id="x" state="completed">\n{report}\n</task>'
    store.message("s", "user", text(envelope, synthetic=True))
    store.message("s", "assistant", text("I see"), finish="tool-calls")
    store.message("s", "user", {"type": "compaction", "auto": True})
    store.message("s", "assistant", summary=True, error={"name": "E", "data": {"message": "big"}})
    end, error, _, notice, *_ = session.steps()
    assert (notice.text, error.text) == ("Done: Help\n\nAll fine", "big")
    assert brief(end) == ("End", "failed")


def test_a_follow_reads_no_finished_reply_again(store, monkeypatch):
    session = store.session("s")
    store.message("s", "user", text("go"))
    for _ in range(200):
        store.message("s", "assistant", text("more"), finish="tool-calls")
    _, cursor = session.follow(None)
    store.message("s", "assistant", text("last"))
    queries, rows = [], store.database.rows
    monkeypatch.setattr(store.database, "rows", lambda *a: queries.append(a) or rows(*a))
    assert list(map(brief, session.follow(cursor)[0])) == [("Text", "last"), ("End", "done")]
    assert len(queries) < 20
