"""Steps from recorded transcripts. Each steps.* holds the turns "hello" and [[steps]]."""

import json
from contextlib import closing, suppress
from dataclasses import asdict
from itertools import islice

import pytest

from lazy_llm.agents.aider import past, run
from lazy_llm.agents.aider.entered import Entered
from lazy_llm.agents.aider.journal import Journal
from lazy_llm.conversation import jsonl
from lazy_llm.conversation.following import REMEMBERED_TURNS
from lazy_llm.conversation.steps import End, Notice, Outcome, Prompt, Text
from lazy_llm.conversation.turns import Fixed, NotUnderstood, Turn, join_blocks
from tests.harness.fixtures import FIXTURES
from tests.harness.steps import brief, check_scripted_turn
from tests.unit.test_aider import Copy
from tests.unit.test_damage import READERS, one_of_each_shape, variants
from tests.unit.test_opencode import Store, text
from tests.unit.test_skimming import write

AGENTS = [*READERS, "aider", "opencode"]


@pytest.fixture
def store(tmp_path):
    made = Store(tmp_path)
    with closing(made.database), closing(made.writer):
        yield made


def lines(agent, name="steps.jsonl"):
    return (FIXTURES / agent / name).read_bytes().splitlines(keepends=True)


@pytest.fixture
def recorded(store):
    def recorded(agent):
        if agent == "aider":
            journal = Journal(FIXTURES / agent / "steps.md", Entered(FIXTURES / "none"))
            return next(past.runs(journal, journal.size(), "utf-8"))
        if agent == "opencode":
            for row in map(json.loads, lines(agent)):
                store.message("s", row["message"].pop("role"), *row["parts"], **row["message"])
            return store.session("s")
        return READERS[agent](FIXTURES / agent / "steps.jsonl")

    return recorded


def told(conversation):
    return list(conversation.steps())[::-1]


class Follower:
    def __init__(self, conversation):
        steps, self.cursor = conversation.follow(None)
        assert steps == []

    def __call__(self, conversation):
        steps, self.cursor = conversation.follow(self.cursor)
        assert conversation.follow(self.cursor)[0] == []
        return list(map(brief, steps))


@pytest.mark.parametrize("agent", AGENTS)
def test_a_recorded_turn_has_its_steps_and_they_agree_with_the_turns(recorded, agent):
    conversation = recorded(agent)
    steps, turns = told(conversation), list(conversation.turns())[::-1]
    check_scripted_turn(agent, [step for step in steps if step.turn == turns[1].id])
    for turn in turns:
        own = [step for step in steps if step.turn == turn.id]
        assert own[0] == Prompt(turn.id, turn.prompt, turn.time)
        assert join_blocks(step.text for step in own if isinstance(step, Text)) == turn.response


@pytest.mark.parametrize("agent", AGENTS)
def test_an_error_has_its_text_and_fails_the_turn(recorded, agent):
    steps = told(recorded(agent))
    assert steps[-1].outcome is Outcome.FAILED
    assert any("scripted failure" in step.text for step in steps if isinstance(step, Notice))


@pytest.mark.parametrize("agent", READERS)
def test_a_refused_call_fails_and_interrupts_its_turn(agent):
    steps = told(READERS[agent](FIXTURES / agent / "transcript.jsonl"))
    refused = next(step.turn for step in steps if brief(step) == ("Prompt", "[[run]]"))
    own = [brief(step) for step in steps if step.turn == refused]
    goes_on = [("Text", "The tool has finished."), ("End", "done")]  # an extension refused it
    ending = [("ToolResult", False), *(goes_on if agent == "pi" else [("End", "interrupted")])]
    assert own[-len(ending) :] == ending


@pytest.mark.parametrize("name", ["steps.jsonl", "transcript.jsonl"])
@pytest.mark.parametrize("agent", READERS)
def test_following_line_by_line_gives_each_step_once(tmp_path, agent, name):
    path = tmp_path / "log.jsonl"
    conversation, seen = READERS[agent](path), []
    follow = Follower(conversation)
    for line in lines(agent, name):
        with path.open("ab") as file:
            file.write(line)
        seen += follow(conversation)
    expected = list(map(brief, told(conversation)))
    if agent == "gemini":  # a reply is first written as if it had no tool calls
        seen, expected = (
            [step for step in steps if step[0] != "End"] for steps in (seen, expected)
        )
    assert seen == expected


def test_compressing_is_a_notice_and_its_copies_are_no_steps():
    steps = list(map(brief, told(READERS["gemini"](FIXTURES / "gemini" / "compressed.jsonl"))))
    assert steps.count(("Prompt", "four")) == 1
    at = steps.index(("Prompt", "four"))
    assert steps[at + 1 : at + 4] == [
        ("Text", "Reply to: four"),
        ("Notice", "compaction"),
        ("End", "done"),
    ]


def test_a_follower_gets_no_copy_while_gemini_compresses(tmp_path):
    path = tmp_path / "log.jsonl"
    conversation, seen = READERS["gemini"](path), []
    follow = Follower(conversation)
    for line in lines("gemini", "compressed.jsonl"):
        with path.open("ab") as file:
            file.write(line.replace(b"A summary.", b"<state_snapshot>"))
        seen += follow(conversation)
    assert sorted(seen) == sorted(map(brief, told(conversation)))


def test_a_part_that_opencode_updates_comes_once_and_in_order(store):
    session = store.session("s", ("go", "gone"))
    follow = Follower(session)
    store.message("s", "user", text("run it"))
    call = {"type": "tool", "tool": "bash", "callID": "c", "state": {"status": "pending"}}
    store.message("s", "assistant", text("", time={"start": 1}), call, time={"created": 1})
    assert follow(session) == [("Prompt", "run it")]

    def update(at, part):
        name = f"msg_{store.clock:06}_{at}"
        store.writer.execute("UPDATE part SET data = ? WHERE id = ?", [json.dumps(part), name])
        return follow(session)

    state = {"status": "running", "input": {"command": "make"}}
    assert update(1, call | {"state": state}) == []
    assert update(0, text("Now.", time={"start": 1, "end": 2})) == [
        ("Text", "Now."),
        ("ToolCall", "make"),
    ]
    state |= {"status": "completed", "output": "", "metadata": {"exit": 2}}
    assert update(1, call | {"state": state}) == [("ToolResult", False)]


def test_aiders_turn_ends_only_once_its_prompt_is_back(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "writers", lambda _: running)
    aider = Copy(tmp_path, running := [])
    follow = Follower(aider.history)
    aider.prompt("go")
    aider.history.seen(idle=True)  # the screen lags behind the file
    assert follow(aider.history) == [("Prompt", "go")]
    aider.answer("gone")
    assert follow(aider.history) == [("Text", "gone")]
    aider.note("Applied edit to a.py")
    aider.history.seen(idle=True)
    assert follow(aider.history) == [("Edit", "a.py"), ("End", "done")]


def test_a_rewind_repeats_nothing(tmp_path):
    path, turns = tmp_path / "log.jsonl", [("a", ["1"], False), ("b", ["2"], True)]
    follow = Follower(write(path, turns))
    assert follow(write(path, [*turns, ("c", ["3"], False)])) == [("Prompt", "c"), ("Text", "3")]


def numbered(*times):
    return Fixed(Turn(str(time), f"p{time}", "", time) for time in reversed(times))


def test_a_rewind_past_all_that_a_cursor_remembers_repeats_nothing():
    follow = Follower(numbered(*range(1, 5 * REMEMBERED_TURNS)))
    assert follow(numbered(*range(1, 2 * REMEMBERED_TURNS))) == []
    assert follow(numbered(1, 2, 99)) == [("Prompt", "p99"), ("End", "done")]


def test_a_clock_that_steps_back_loses_nothing():
    assert Follower(numbered(50))(numbered(50, 7)) == [("Prompt", "p7"), ("End", "done")]


def test_turns_alone_give_a_prompt_a_text_and_an_end():
    follow = Follower(Fixed())
    assert follow(Fixed([Turn("1", "go", "dra", done=False)])) == [("Prompt", "go")]
    done = Fixed([Turn("1", "go", "first")])
    assert told(done) == [Prompt("1", "go"), Text("1", "first"), End("1")]
    assert follow(done) == [("Text", "first"), ("End", "done")]
    assert follow(Fixed([Turn("1", "go", "first, more")])) == [("Text", ", more"), ("End", "done")]


def test_only_what_is_asked_for_is_loaded(tmp_path, monkeypatch):
    path, loads, load = tmp_path / "log.jsonl", [], jsonl.Log.load
    monkeypatch.setattr(
        jsonl.Log, "load", lambda log, span: loads.append(load(log, span)) or loads[-1]
    )
    list(READERS["claude"](FIXTURES / "claude" / "steps.jsonl").turns())
    assert "tool_result" not in json.dumps(loads)

    turns = [("go", ["x"] * 50, False)] * 200
    transcript = write(path, turns)
    follow = Follower(transcript)
    loads.clear()
    assert len(list(islice(transcript.steps(), 2))) == 2
    assert follow(write(path, [*turns[1:], ("go", ["x"] * 51, False)])) == [("Text", "x")]
    assert len(loads) < 10


@pytest.mark.parametrize("agent", READERS)
def test_any_field_may_hold_anything(tmp_path, agent):
    recorded, path = lines(agent), tmp_path / "log.jsonl"
    records = list(map(json.loads, recorded))
    bodies = [record.get("message", record) for record in records]
    prompt = next(line for line in recorded if b"[[steps]]" in line)
    for at in one_of_each_shape(bodies):
        for variant in variants(records[at]):
            path.write_bytes(prompt + json.dumps(variant).encode() + b"\n")
            with suppress(NotUnderstood):
                for step in READERS[agent](path).steps():
                    assert json.dumps(asdict(step), ensure_ascii=False, default=str).encode()
