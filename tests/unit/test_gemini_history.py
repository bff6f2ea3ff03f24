"""Gemini CLI's session files as other releases and other set-ups write them."""

import hashlib
import json
import os
import time

import pytest

from lazy_llm.agents.contract import Seat
from lazy_llm.agents.gemini.adapter import Gemini
from lazy_llm.agents.gemini.transcript import Transcript
from lazy_llm.agents.observation import Context
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES
from tests.unit.test_gemini import EMPTY, RULE, copy, history, prompt, said, write

CALLS = [{"id": "c", "status": "success"}]
RESULT = prompt("r") | {"content": [{"functionResponse": {}}]}
FIRST = [prompt("a"), said("A")]
THANKS = copy("ok", "Got it. Thanks for the additional context!")


def steering(words):
    return prompt(
        "s", f"User steering update:\n<user_input>\n{words}\n</user_input>\nInternal instruction"
    )


def snapshot(*messages):
    return {"$set": {"messages": list(messages)}}


@pytest.mark.parametrize(
    ("cue", "shown"),
    [
        (steering("<output> [Background command completed successfully.] hi </output>"), ""),
        (prompt("s", "Background execution update:\n<background_output>"), ""),
        (prompt("s", "A hook says: run the tests", displayContent=[{"text": "go"}]), ""),
        (steering("use tabs"), "use tabs"),
        (prompt("s", "see @lib/x.py", displayContent=[{"text": "see @x"}]), "see @x"),
    ],
)
def test_an_answer_to_a_task_or_a_hook_is_a_turn_with_no_prompt(tmp_path, cue, shown):
    assert history(tmp_path, *FIRST, cue, said("B")) == [(shown, "B"), ("a", "A")]


@pytest.mark.parametrize(
    "added",
    [
        [
            prompt(
                "x",
                "I ran the following shell command:\n```sh\nls\n```\n\n"
                "This produced the following result:",
            )
        ],
        [prompt("x", "User has manually exited Plan Mode. Switching to Default mode.")],
        [prompt("x", "<state_snapshot>so far</state_snapshot>"), THANKS],
        [prompt("x", "<hook_context>more</hook_context>")],
    ],
)
def test_what_the_program_added_is_no_turn(tmp_path, added):
    turns = Transcript(write(tmp_path / "s.jsonl", *FIRST, *added)).turns()
    assert [(turn.prompt, turn.response, turn.done) for turn in turns] == [("a", "A", True)]


@pytest.mark.parametrize(
    "nudge", ["[System: You successfully executed a tool but", "[Function Response: ls]"]
)
def test_a_nudge_goes_on_with_the_turn(tmp_path, nudge):
    assert history(tmp_path, *FIRST, prompt("n", nudge), said("B")) == [("a", "A\n\nB")]


@pytest.mark.parametrize(
    "again",
    [said("A", at=101, toolCalls=CALLS), said("A", at=101, tokens={}), prompt("a", at=100)],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_message_that_is_written_again_stays_in_its_turn(tmp_path, again, place):
    later = [prompt("b", at=200), said("B", at=201)]
    later.insert(place, again)
    records = [prompt("a", at=100), said("A", at=101), *later]
    assert history(tmp_path, *records) == [("b", "B"), ("a", "A")]


def test_a_turn_that_was_rolled_back_with_no_rewind_of_the_users_stays(tmp_path):
    records = [
        *FIRST,
        prompt("b"),
        said("B"),
        said("B", toolCalls=CALLS),
        RESULT,
        {"$rewindTo": "b"},
    ]
    turns = Transcript(write(tmp_path / "s.jsonl", *records)).turns()
    assert [(turn.response, turn.done) for turn in turns] == [("B", True), ("A", True)]


def test_a_prompt_before_the_context_is_trimmed_is_no_copy(tmp_path):
    records = [
        *FIRST,
        prompt("b"),
        said("B"),
        prompt("c"),
        {"$patch": {"removeIds": ["a", "A"]}},
        said("C"),
    ]
    assert history(tmp_path, *records) == [("c", "C"), ("b", "B"), ("a", "A")]


COPIES = [prompt("summary"), THANKS, prompt("a2", "a"), copy("A2", "A")]


@pytest.mark.parametrize(
    "before",
    [
        [snapshot(*FIRST)],
        [{"sessionId": "s", "startTime": "", "messages": FIRST}],
        [*FIRST, snapshot(*FIRST)],
        [*FIRST, snapshot(*COPIES)],
        [*FIRST, *COPIES, snapshot(*COPIES)],
    ],
)
def test_a_snapshot_loses_and_doubles_nothing(tmp_path, before):
    assert history(tmp_path, *before, prompt("b"), said("B")) == [("b", "B"), ("a", "A")]


def document(path, *messages, **fields):
    path.write_text(json.dumps({"sessionId": "s", "messages": messages, **fields}, indent=1))
    return path


def test_the_older_format_is_read_as_it_changes(tmp_path):
    typed = prompt("a") | {"content": "see @x\n--- Content from referenced files ---\nx"}
    session = Transcript(path := document(tmp_path / "s.json", typed))
    assert (session.newest().prompt, session.newest().done) == ("see @x", False)
    document(path, typed, said("A"))
    assert session.newest().response == "A"
    path.write_text(path.read_text()[:50])
    assert session.newest().response == "A"
    with pytest.raises(NotUnderstood, match=r"s\.json"):
        Transcript(path).newest()
    assert Transcript(document(path, *FIRST, kind="subagent")).newest() is None


def chats(root, name, owner=None):
    folder = root / "tmp" / name / "chats"
    folder.mkdir(parents=True)
    if owner:
        (folder.parent / ".project_root").write_text(str(owner))
    return folder


def register(root, project, slug):
    (root / "projects.json").write_text(json.dumps({"projects": {str(project): slug}}))


def archived(home, project):
    return sorted(
        turn.response
        for one in Gemini.archive(project, {"HOME": str(home)})
        for turn in one.turns()
    )


def test_a_project_is_known_by_its_path_in_every_layout(tmp_path):
    root, ours, theirs = tmp_path / ".gemini", tmp_path / "a/app", tmp_path / "b/app"
    write(chats(root, "app", theirs) / "session-1.jsonl", prompt("a"), said("theirs"))
    register(root, ours, "app")  # stale
    slug, hashed = (
        chats(root, "app-1", ours),
        chats(root, hashlib.sha256(os.fsencode(ours)).hexdigest()),
    )
    document(hashed / "session-2.json", prompt("a"), said("never moved"))
    for folder in (hashed, slug):
        document(folder / "session-3.json", *FIRST)
    write(slug / "session-3.jsonl", *FIRST, prompt("b"), said("B"))
    write(slug / "session-3.jsonl.unreadable-1", *FIRST)
    ours.mkdir(parents=True)
    (tmp_path / "link").symlink_to(ours)
    assert (
        archived(tmp_path, ours)
        == archived(tmp_path, tmp_path / "link")
        == ["A", "B", "never moved"]
    )
    (root / "projects.json").write_text("{")
    assert archived(tmp_path, theirs) == ["theirs"]


def test_under_the_macos_sandbox_sessions_are_in_the_cache_folder(tmp_path):
    """`gemini -s` sets SANDBOX only for a child, so the process that we follow does not have it."""

    class Terminal:
        def scrollback(self, count):
            return [" > a", "✦ A", RULE, EMPTY], True

    class Parent(Process):
        def cwd(self):
            return tmp_path

    process, root = Process.current(), tmp_path / ".cache/.gemini"
    seat = Seat(
        Parent(process.pid, process.start),
        Terminal(),
        AgentOptions(),
        tmp_path,
        {"HOME": str(tmp_path)},
        int,
    )
    agent, screen = Gemini(seat), Screen.of(f"{RULE}\n{EMPTY}")
    chats(tmp_path / ".gemini", "app", tmp_path)  # the parent makes this one
    path = write(chats(root, "app", tmp_path) / "session-1.jsonl", *FIRST)
    register(root, tmp_path, "app")
    assert agent.observe(screen, Context(time.time())).state is State.READY
    assert agent.conversation().newest().response == "A"
    assert agent.observe(screen, Context(time.time())).watch == [path]
    assert archived(tmp_path, tmp_path) == ["A"]


def test_a_size_from_before_a_compaction_is_not_told(tmp_path):
    reply = said("A") | {"model": "m", "tokens": {"total": 60_000}}
    path = write(tmp_path / "s.jsonl", prompt("a"), reply)
    assert Transcript(path).usage().tokens == 60_000
    usage = Transcript(write(path, *COPIES)).usage()
    assert (usage.model, usage.tokens) == ("m", None)


def test_copies_are_no_turns_even_before_the_patch_that_tells_so(tmp_path):
    lines = (FIXTURES / "gemini" / "compressed.jsonl").read_bytes().splitlines(keepends=True)
    thanks = next(at for at, line in enumerate(lines) if b"Thanks for the additional" in line)
    path = tmp_path / "s.jsonl"
    for end in range(thanks + 1, thanks + 7):
        path.write_bytes(b"".join(lines[:end]))
        prompts = [turn.prompt for turn in Transcript(path).turns()]
        assert prompts == ["four", "three", "two [[say rich]]", "one"], end
