"""Codex's tool traffic as steps, from scripts and from plain calls."""

import json
from contextlib import suppress

import pytest

from lazy_llm.agents.codex import outputs
from lazy_llm.agents.codex.folder import Folder
from lazy_llm.agents.codex.traffic import BACKGROUND
from lazy_llm.conversation.steps import Edit, End, Notice, Outcome, Prompt, ToolCall, ToolResult
from lazy_llm.conversation.turns import NotUnderstood
from tests.harness.fixtures import FIXTURES
from tests.rig.script import QUESTIONS
from tests.unit.test_codex import ONE, TWO, call, event, item, read, task, write
from tests.unit.test_damage import variants

SCRIPTS, FUNCTIONS = (FIXTURES / "codex" / f"{name}.jsonl" for name in ("scripts", "functions"))
DATABASE, CHECKS = (one["question"] for one in QUESTIONS)
LONG = "echo start; sleep 2; echo late; exit 3"


def turn(rollout, prompt):
    steps = list(rollout.steps())[::-1]
    name = next(one.turn for one in steps if isinstance(one, Prompt) and one.text == prompt)
    return [step for step in steps if step.turn == name]


def told(steps):
    """A call is its subject, and a result is its call's subject, its status and its output."""
    subjects = {step.call: step.subject for step in steps if isinstance(step, ToolCall)}
    forms = {
        ToolCall: lambda step: step.subject,
        ToolResult: lambda step: (subjects[step.call], step.ok, step.output),
        Edit: lambda step: (subjects[step.call], step.path.rpartition("/")[2]),
    }
    return [forms[type(step)](step) for step in steps if type(step) in forms]


def api(kind, call_id, **fields):
    return {"type": "response_item", "payload": {"type": kind, "call_id": call_id, **fields}}


def script(call_id, text):
    return api("custom_tool_call", call_id, name="exec", input=text)


def printed(call_id, *values):
    texts = ["Script completed\nWall time 0.1 seconds\nOutput:\n", *map(json.dumps, values)]
    parts = [{"type": "input_text", "text": text} for text in texts]
    return api("custom_tool_call_output", call_id, output=parts)


def ran(command, status, output):
    fields = {"command": ["sh", "-c", command], "exit_code": status, "aggregated_output": output}
    return event("item_completed", item={"type": "CommandExecution", "id": command, **fields})


def made(tmp_path, *records):
    return told(turn(read(write(tmp_path, ONE, task("go", *records))), "go"))


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (
            "[[call multi]]",
            [
                *("echo one", ("echo one", True, "one\n")),
                *("x.txt", ("x.txt", True, ""), ("x.txt", "x.txt")),
                "ls nope",
                ("ls nope", False, "ls: cannot access 'nope': No such file or directory\n"),
            ],
        ),
        (
            "[[call move]]",
            ["x.txt → y.txt", ("x.txt → y.txt", True, ""), ("x.txt → y.txt", "y.txt")],
        ),
        ("[[call esc]]", [".git/zz", (".git/zz", False, "aborted by user")]),
        ("[[call sleep]]", ["sleep 4; echo woke", ("sleep 4; echo woke", True, BACKGROUND)]),
        ("", ["echo mine; false", ("echo mine; false", False, "mine\n")]),
    ],
)
def test_a_script_shows_as_its_commands_and_patches(prompt, expected):
    assert told(turn(read(SCRIPTS), prompt)) == expected


def test_a_script_shows_itself_where_it_computes_its_calls_or_throws():
    text, *commands, result = told(turn(read(SCRIPTS), "[[call loop]]"))
    assert "Promise.all" in text
    assert commands == ["echo b", ("echo b", True, "b\n"), "echo a", ("echo a", True, "a\n")]
    assert result == (text, True, "2")
    _, command, text, result = told(turn(read(SCRIPTS), "[[call throw]]"))
    assert command == ("echo ok", True, "ok\n")
    assert result == (text, False, "Error: boom\n    at exec_main.mjs:1:50")


def test_calls_made_at_once_all_run_and_each_gets_its_own_result():
    steps = told(turn(read(SCRIPTS), "[[call mcp]]"))
    assert steps[:3] == ["", "sleep .3; echo a", "echo b"]
    assert set(steps[3:]) == {
        ("", True, "(removed)"),
        ("echo b", True, "b\n"),
        ("sleep .3; echo a", True, "a\n"),
    }


def test_a_refused_command_and_a_bad_patch_have_failed():
    assert told(turn(read(SCRIPTS), "[[run]]"))[-1] == (
        "touch made-by-agent.txt",
        False,
        "declined",
    )
    _, (_, ok, output) = told(turn(read(SCRIPTS), "[[call badpatch]]"))
    assert (ok, output.partition(":")[0]) == (False, "apply_patch verification failed")


@pytest.mark.parametrize("path", [SCRIPTS, FUNCTIONS])
def test_a_command_that_outlasts_its_call_ends_with_its_own_status(path):
    assert told(turn(read(path), "[[call long]]")) == [
        *(LONG, "sleep 3"),
        *((LONG, False, "start\nlate\n"), ("sleep 3", True, "")),
    ]


def test_a_command_runs_while_it_is_polled_and_no_longer(tmp_path):
    start = [
        script("a", 'text(await tools.exec_command({cmd: "make"}))'),
        printed("a", {"session_id": 7, "output": "so far\n"}),
        script("b", 'text(await tools.write_stdin({session_id: 7, chars: ""}))'),
        printed("b", {"session_id": 7, "output": ""}),
    ]
    assert made(tmp_path, *start, ran("make", 2, "no")) == ["make", ("make", False, "no")]
    other = script("c", 'await tools.exec_command({cmd: "ls"})')
    assert made(tmp_path, *start, other) == ["make", ("make", True, f"so far\n{BACKGROUND}"), "ls"]


def test_a_call_that_a_script_may_skip_is_not_shown_as_made(tmp_path):
    text = 'if (false) await tools.exec_command({cmd: "rm x"})'
    assert made(tmp_path, script("a", text), printed("a")) == [text, (text, True, "")]


def test_an_item_that_follows_its_output_is_no_second_call(tmp_path):
    first = script("a", 'text(await tools.exec_command({cmd: "ls"}))')
    records = first, printed("a", {"exit_code": 1, "output": "no"}), ran("ls", 1, "no")
    assert made(tmp_path, *records) == ["ls", ("ls", False, "no")]


def test_a_subagents_report_is_its_result(tmp_path):
    records = map(json.loads, SCRIPTS.read_text(encoding="utf-8").splitlines())
    items = (record["payload"].get("item", {}) for record in records)
    thread = next(one["agent_thread_id"] for one in items if "agent_thread_id" in one)
    later = item("AgentMessage", "To another task") | {"timestamp": "2100-01-01T00:00:00Z"}
    write(tmp_path, thread, [*task("look", "Looking.", "Nothing amiss."), later])
    steps = told(turn(Folder(tmp_path).read(SCRIPTS), "[[spawn]]"))
    assert steps == ["scout: Look around.", ("scout: Look around.", True, "Nothing amiss.")]


def test_questions_and_answers_are_in_plain_words(tmp_path):
    asked, (_, _, answers) = told(turn(read(FUNCTIONS), "[[ask]]"))
    assert (asked, answers) == (f"{DATABASE} {CHECKS}", f"{DATABASE} → SQLite\n{CHECKS} → Types")
    assert "- Postgres\n" in told(turn(read(SCRIPTS), "[[ask]]"))[1][2]

    envelope = "<send_user_message_question_reply>\n{}\n</send_user_message_question_reply>"
    whole, broken = map(envelope.format, ('[{"answer":"Ja","question":"Wohl?"}]', "[1]"))
    rollout = read(write(tmp_path, ONE, task(whole, "a") + task(broken, "b")))
    assert [one.prompt for one in rollout.turns()] == [broken, "Wohl? → Ja"]
    assert turn(rollout, "Wohl? → Ja")


def test_a_turn_that_a_prompt_joins_was_not_interrupted(tmp_path):
    ends = {
        "[[say md]] [[hold g1]]": Outcome.DONE,
        "steer one": Outcome.DONE,
        "[[stall]]": Outcome.INTERRUPTED,
    }
    assert {prompt: turn(read(SCRIPTS), prompt)[-1].outcome for prompt in ends} == ends
    killed = read(write(tmp_path, TWO, task("cut", call("x"))[:-1] + task("next", "a")))
    assert turn(killed, "cut")[-1].outcome is Outcome.INTERRUPTED


def test_an_error_is_its_message():
    steps = turn(read(FIXTURES / "codex" / "steps.jsonl"), "[[fail]]")
    assert [step.text for step in steps if isinstance(step, Notice)] == ["scripted failure"]


@pytest.mark.parametrize("source", [SCRIPTS, FUNCTIONS])
def test_following_record_by_record_gives_the_same_steps(tmp_path, source):
    path = tmp_path / source.name
    path.touch()
    rollout = read(path)
    steps, cursor = rollout.follow(None)
    for line in source.read_bytes().splitlines(keepends=True):
        with open(path, "ab") as file:
            file.write(line)
        new, cursor = rollout.follow(cursor)
        steps += new

    def work(steps):
        return [step for step in steps if not isinstance(step, End | Prompt)]

    assert work(steps) == work(read(path).steps())[::-1]


def test_any_field_of_an_item_may_hold_anything(tmp_path):
    records = list(map(json.loads, SCRIPTS.read_text(encoding="utf-8").splitlines()))
    items = {record["payload"].get("item", {}).get("type"): record for record in records}
    for kind in ("SubAgentActivity", "McpToolCall"):
        for variant in variants(items[kind]):
            with suppress(NotUnderstood):
                steps = read(write(tmp_path, ONE, task("go", variant, "Said."))).steps()
                assert "Said." in (getattr(step, "text", "") for step in steps)


@pytest.mark.parametrize(
    ("output", "ok", "shown"),
    [
        (
            "Chunk ID: 1\nProcess exited with code 0\nOutput:\nExit code: 1\n",
            True,
            "Exit code: 1\n",
        ),
        ("Exit code: 2\nWall time: 0 seconds\nOutput:\nno", False, "no"),
        ('{"output": "no", "metadata": {"exit_code": 1}}', False, "no"),
        ("Wall time: 1.9 seconds\naborted by user", False, "aborted by user"),
        ("Plan updated", True, "Plan updated"),
    ],
)
def test_the_status_of_a_call_is_read_from_its_output(output, ok, shown):
    whole, _ = outputs.read(output)
    assert (whole.ok, whole.text) == (ok, shown)
