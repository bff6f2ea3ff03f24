"""Rollouts from other Codex releases, and features that write more than prompts and replies."""

import json
import sqlite3
from contextlib import closing

import pytest

from lazy_llm.agents.codex.adapter import Codex
from lazy_llm.conversation.turns import NotUnderstood
from tests.unit.test_codex import ONE, THREE, TWO, call, event, exchanges, item, read, task, write

REPORT = {"type": "response_item", "payload": {"type": "agent_message", "author": "/root/scout"}}


def message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def api(role, text):
    return {"type": "response_item", "payload": message(role, text)}


def old(prompt, response):
    return [event("user_message", message=prompt), event("agent_message", message=response)]


def marker(kind):
    return event("item_completed", item={"type": kind})


CASES = {
    "a hook that keeps it going": (
        task(
            "go",
            "Done.",
            api("user", '<hook_prompt hook_run_id="1">test</hook_prompt>'),
            call("x"),
            "Tested.",
        ),
        [("go", "Done."), ("", "Tested.")],
    ),
    "a report after the turn": (
        [*task("go", "Started."), event("task_started"), REPORT, item("AgentMessage", "Found.")],
        [("go", "Started."), ("", "Found.")],
    ),
    "a report that it waited for": (
        task(
            "go",
            "Waiting.",
            call("wait"),
            REPORT,
            item("AgentMessage", "So", phase="commentary"),
            REPORT,
            "Done.",
        ),
        [("go", "Waiting.\n\nSo\n\nDone.")],
    ),
    "a shell command": (
        [
            *task("go", "a"),
            event("task_started"),
            api("user", "<user_shell_command>"),
            event("task_complete"),
        ],
        [("go", "a")],
    ),
    "a review": (
        [
            marker("EnteredReviewMode"),
            *task("Review the changes", marker("ExitedReviewMode"), "Fine."),
        ],
        [("", "Fine.")],
    ),
    "an old review": (
        [
            *old("go", "a"),
            event("entered_review_mode"),
            event("exited_review_mode"),
            api("assistant", "Fine."),
        ],
        [("go", "a"), ("", "Fine.")],
    ),
    "old context": (
        [
            event("user_message", message="<environment_context>", kind="environment_context"),
            *old("go", "a"),
        ],
        [("go", "a")],
    ),
    "an editor's context": (
        task(
            "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\ngo",
            "a",
        ),
        [("go", "a")],
    ),
    "old rewinds": (
        [
            *(old("kept", "a") + old("undone", "b") + old("undone first", "c")),
            *[event("thread_rolled_back", num_turns=1)] * 2,
            *old("again", "d"),
        ],
        [("kept", "a"), ("again", "d")],
    ),
    "a message written again": (
        task("go", *(item("AgentMessage", "Yes", id=name) for name in ("m1", "m1", "m2"))),
        [("go", "Yes\n\nYes")],
    ),
}


@pytest.mark.parametrize(("records", "expected"), CASES.values(), ids=CASES)
def test_only_the_users_words_are_prompts_and_each_answer_is_a_turn(tmp_path, records, expected):
    assert exchanges(read(write(tmp_path, ONE, records)))[::-1] == expected


def test_a_turn_from_before_tasks_were_recorded_is_done(tmp_path):
    assert read(write(tmp_path, ONE, old("go", "a"))).newest().done
    assert not read(write(tmp_path, ONE, task("go", "a")[:-1])).newest().done


def archive(home, project):
    return Codex.archive(project, {"CODEX_HOME": str(home)})


def index(home, **folders):
    with closing(sqlite3.connect(home / "state_5.sqlite")) as database, database:
        database.execute("CREATE TABLE threads (id, cwd)")
        database.executemany("INSERT INTO threads VALUES (?, ?)", folders.items())


def test_a_thread_belongs_where_it_began_and_where_it_was_resumed(tmp_path):
    project = tmp_path / "project"
    (tmp_path / "link").symlink_to(project)
    write(
        tmp_path, ONE, task("linked", "a"), cwd=str(tmp_path / "link"), source={"custom": "editor"}
    )
    write(tmp_path, TWO, task("resumed", "b"))
    write(tmp_path, THREE, task("same name", "c"))
    index(tmp_path, **{TWO: str(project), THREE: "/project"})
    assert {one.newest().prompt for one in archive(tmp_path, project)} == {"linked", "resumed"}


def bare(home, thread, *messages):
    records = [
        {"id": thread, "timestamp": "2025-08-20T10:00:00Z"},
        {"record_type": "state"},
        *messages,
    ]
    (home / "sessions").mkdir(exist_ok=True)
    path = home / "sessions" / f"rollout-2025-08-20T10-00-00-{thread}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_format_without_envelopes_is_read(tmp_path):
    context = message(
        "user", f"<environment_context>\n  <cwd>{tmp_path}</cwd>\n</environment_context>"
    )
    bare(
        tmp_path,
        ONE,
        context,
        message("user", "go"),
        {"type": "reasoning"},
        message("assistant", "**a**"),
    )
    assert [exchanges(one) for one in archive(tmp_path, tmp_path)] == [[("go", "**a**")]]


def test_what_is_left_out_is_named_after_the_rest(tmp_path):
    write(tmp_path, ONE, task("go", "a"), cwd=str(tmp_path))
    path = bare(tmp_path, ONE[:-1] + "0", message("user", "where?"))
    for name in (f"{TWO}.jsonl.zst", f"{THREE}.jsonl.zst", f"{ONE[:-1]}1.json"):
        path.with_name(f"rollout-2025-{name}").touch()
    index(tmp_path, **{TWO: str(tmp_path), THREE: "/elsewhere"})
    found = archive(tmp_path, tmp_path)
    assert next(found).id == ONE
    with pytest.raises(
        NotUnderstood, match=rf"name their project.*compressed \(1, .*{TWO}.*first releases"
    ):
        next(found)
