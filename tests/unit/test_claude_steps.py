"""Claude Code's steps, title and vitals. day.jsonl is a record of the real agent."""

import json

import pytest

from lazy_llm.agents.claude import results
from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.agents.claude.usage import Usage
from lazy_llm.agents.observation import Vitals
from lazy_llm.conversation.steps import Edit, End, Notice, Plan, Prompt, ToolCall, ToolResult
from tests.harness.fixtures import FIXTURES
from tests.harness.steps import brief
from tests.unit.test_claude_history import CALL, OUTPUT, command, said, system, user

DAY = FIXTURES / "claude" / "day.jsonl"
STEPS = list(Transcript(DAY).steps())[::-1]


def turn(prompt):
    name = next(step.turn for step in STEPS if isinstance(step, Prompt) and step.text == prompt)
    return [step for step in STEPS if step.turn == name]


def result(subject):
    call = next(step for step in STEPS if isinstance(step, ToolCall) and subject in step.subject)
    found = next(step for step in STEPS if isinstance(step, ToolResult) and step.call == call.call)
    return found.ok, found.output


def made(tmp_path, *records):
    path = tmp_path / "session.jsonl"
    linked = ({"uuid": at, "parentUuid": at - 1} | one for at, one in enumerate(records, 1))
    path.write_text("".join(json.dumps(one) + "\n" for one in linked))
    return Transcript(path)


def test_results_are_for_people():
    assert result("no-such") == (
        False,
        "ls: cannot access 'no-such-file': No such file or directory",
    )
    assert result("nope") == (False, "Unknown skill: nope")
    assert result("notes.txt") == (False, "Rejected")
    assert result("Say hi") == (True, "It runs in the background.")
    assert result('"Say hi" finished') == (True, "Reply to: hi sub")
    assert result("Which database")[1].split("\n") == [
        "Which database should the service use? → SQLite",
        "Which checks should run on commit? → Lint",
    ]


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("Exit code 3", "Exit code 3"),
        (
            "bad\n\n<system-reminder>a</system-reminder>\n<system-reminder>b</system-reminder>",
            "bad",
        ),
        (f"{results.REJECTED}. And the user said:\nuse tabs", "Rejected: use tabs"),
    ],
)
def test_failures(text, output):
    assert results.output({"is_error": True, "content": text}, None) == output


def test_an_edit_has_line_numbers():
    (edit,) = (step for step in STEPS if isinstance(step, Edit))
    assert edit.patch == "@@ -1,1 +1,1 @@\n-the old line\n+the new line\n"


def test_the_task_list_is_whole_after_each_change():
    plans = [brief(step)[1] for step in turn("[[call many]]") if isinstance(step, Plan)]
    assert plans[0] == [("Look", "pending")]
    assert plans[-1] == [("Look", "completed"), ("Tidy", "pending")]


def test_what_a_command_prints_is_a_step_but_no_turn():
    _, printed, _ = turn("/context")
    assert "2.3k/400k tokens" in printed.text
    assert "\x1b" not in printed.text
    assert turn("!ls nope; echo hi")[1].text.endswith("directory\nhi")
    assert not [one for one in Transcript(DAY).turns() if one.prompt.startswith(("/", "!"))]


def test_a_command_in_mid_turn_does_not_split_the_turn(tmp_path):
    local = [command("/color", rowSource="local"), OUTPUT]
    for rest in ([], [said("2")]):
        steps = list(made(tmp_path, user("go"), *CALL, *local, *rest).steps())
        assert {step.turn for step in steps} == {"1"}
        assert [step.text for step in steps if isinstance(step, Notice)] == ["done"]
        assert isinstance(steps[0], End) == bool(rest)


def test_a_cleared_conversation_has_no_steps(tmp_path):
    nothing = system("local_command", content="<local-command-stdout></local-command-stdout>")
    assert not list(made(tmp_path, command("/clear", rowSource="local"), nothing).steps())


def test_a_steered_turn_is_not_an_interrupted_one():
    assert brief(turn("[[call sl]]")[-1]) == ("End", "done")
    assert brief(turn("steer two")[-1]) == ("End", "done")
    assert brief(turn("[[say t]] [[hold g2]]")[-1]) == ("End", "interrupted")


def test_a_follower_gets_each_step_once(tmp_path):
    path = tmp_path / "session.jsonl"
    transcript, followed = Transcript(path), []
    _, cursor = transcript.follow(None)
    with path.open("wb", buffering=0) as file:
        for line in DAY.read_bytes().splitlines(keepends=True):
            file.write(line)
            new, cursor = transcript.follow(cursor)
            followed += new
    assert [step for step in followed if not isinstance(step, End)] == [
        step for step in STEPS if not isinstance(step, End)
    ]


def test_the_users_title_outranks_its_own(tmp_path):
    own = {"type": "ai-title", "aiTitle": "Its own"}
    assert Transcript(DAY).title() == "my name"
    assert made(tmp_path, user("x" * 500_000), own).title() == "Its own"
    assert made(tmp_path, user('"aiTitle": "quoted"')).title() == ""
    assert Transcript(tmp_path / "missing.jsonl").title() == ""


def test_vitals(tmp_path):
    def reply(tokens):
        record = said("1", id="m")
        usage = {"input_tokens": 1000, "cache_read_input_tokens": tokens - 1000}
        record["message"] |= {"model": "claude-haiku-4-5-20251001", "usage": usage}
        return record

    def printed(text):
        return user(f"<local-command-stdout>{text}</local-command-stdout>")

    usage, records = Usage(), []
    compaction = system("compact_boundary", compactMetadata={"postTokens": 4000})
    for record, vitals in [
        (user("go"), Vitals(model="Banner")),
        (reply(50_000), Vitals(None, "Haiku 4.5", 50_000)),
        (printed("Context usage\n50k/200k tokens (25%)"), Vitals(None, "Haiku 4.5", 50_000, 25)),
        (reply(100_000), Vitals(None, "Haiku 4.5", 100_000, 50)),
        (compaction, Vitals(None, "Haiku 4.5", 4000, 2)),
        (printed("Set model to `Sonnet 5.6` and saved"), Vitals(None, "Sonnet 5.6", 4000)),
    ]:
        records.append(record)
        assert usage.of(made(tmp_path, *records).log, "Banner") == vitals
