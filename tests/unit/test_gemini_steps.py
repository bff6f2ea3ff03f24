"""Gemini CLI's steps, on a record of the real agent and on records of its form."""

import json
import os

import pytest

from lazy_llm.agents.gemini.adapter import Gemini
from lazy_llm.agents.gemini.transcript import Transcript
from lazy_llm.agents.observation import Vitals
from lazy_llm.conversation.steps import Edit, End, Notice, Outcome, Plan, ToolCall, ToolResult
from lazy_llm.errors import LlmError
from tests.harness.fixtures import FIXTURES
from tests.harness.steps import brief
from tests.unit.test_gemini import copy, prompt, said, write

TOOLS = FIXTURES / "gemini" / "tools.jsonl"
HEADER = {"sessionId": "abcd1234-0000", "projectHash": "p", "startTime": "2026-01-01T00:00:00Z"}
ERROR = {"id": "e", "type": "error", "content": "Unknown command"}


def steps(path, sort=object):
    return [step for step in Transcript(path).steps() if isinstance(step, sort)][::-1]


def calling(tool, args, output=None, at=100):
    call = {"id": "c", "name": tool, "args": args, "status": "scheduled"}
    if output is not None:
        result = [{"functionResponse": {"response": {"output": output}}}]
        call |= {"status": "success", "result": result}
    message = said("m", at=at, content="")
    return message | {"toolCalls": [call | {"timestamp": message["timestamp"]}]}


def test_results_are_as_a_person_would_read_them():
    subjects = {step.call: step.subject for step in steps(TOOLS, ToolCall)}
    told = {subjects[step.call]: (step.ok, step.output) for step in steps(TOOLS, ToolResult)}
    assert told["echo begun; sleep 9; echo hi"] == (True, "begun\nhi")
    assert told["true"] == told["b.txt"] == (True, "")
    assert told["nope"] == (False, "File not found: /tmp/llm-recorded/project/nope")
    assert told["echo begun2; sleep 19"] == (False, "begun2\nOperation cancelled by user")
    assert told["generalist: Look about [[call c4]]"][0] is False
    asked = "Which database should the service use?", "Which checks should run on commit?"
    assert told[" ".join(asked)] == (True, "{} → SQLite\n{} → Lint".format(*asked))
    patches = [edit.patch for edit in steps(TOOLS, Edit)]
    assert patches == ["@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n", "@@ -0,0 +1,1 @@\n+b\n"]
    assert [notice.text for notice in steps(TOOLS, Notice)] == ["! echo bang\nbang"]


@pytest.mark.parametrize(
    ("tool", "told", "ok", "output"),
    [
        ("run_shell_command", "Output: no\nExit Code: 2\nProcess Group PGID: 7", False, "no"),
        ("run_shell_command", "Output: (empty)\nExit Code: 1", False, "Exit status 1"),
        ("run_shell_command", "Output: a\nSignal: 9", False, "a\nEnded by signal 9"),
        ("run_shell_command", "Output: Exit Code: 1\nfine", True, "Exit Code: 1\nfine"),
        ("run_shell_command", "Command was automatically cancelled", False, None),
        ("read_file", "text\n\n--- Newly Discovered Project Context ---\nrules", True, "text"),
        ("read_file", "text\n\n<hook_context>psst</hook_context>", True, "text"),
        (
            "invoke_agent",
            "Subagent 'a' finished.\nTermination Reason: GOAL\nResult:\n"
            + json.dumps({"response": "All\nwell"}),
            True,
            "All\nwell",
        ),
    ],
)
def test_what_is_meant_for_the_model_is_left_out(tmp_path, tool, told, ok, output):
    path = write(tmp_path / "s.jsonl", prompt("a"), calling(tool, {}, told))
    assert [(one.ok, one.output) for one in steps(path, ToolResult)] == [(ok, output or told)]


def test_a_hint_is_a_prompt_and_a_cancel_stays_one_after_the_tidying_up():
    prompts = {turn.id: turn.prompt for turn in Transcript(TOOLS).turns()}
    ends = [(prompts[end.turn], end.outcome.value) for end in steps(TOOLS, End)]
    assert ends[:6] == [
        ("[[call c1]]", "done"),
        ("go left", "done"),
        ("[[say long]] [[hold h1]]", "interrupted"),
        ("hint one two", "done"),
        ("[[call c2]]", "interrupted"),
        ("hint two", "done"),
    ]


def test_following_line_by_line_gives_each_call_before_its_result_and_once(tmp_path):
    path, given = tmp_path / "s.jsonl", []
    transcript = Transcript(path)
    _, cursor = transcript.follow(None)
    for line in TOOLS.read_text(encoding="utf-8").splitlines():
        write(path, json.loads(line))
        new, cursor = transcript.follow(cursor)
        assert not {ToolCall, ToolResult} <= set(map(type, new))
        given += new
    whole = [brief(step) for step in steps(TOOLS) if not isinstance(step, End)]
    followed = [brief(step) for step in given if not isinstance(step, End)]
    assert sorted(followed) == sorted(whole)


def test_only_a_turns_own_error_fails_it(tmp_path):
    later = write(tmp_path / "a.jsonl", prompt("a"), said("A"), ERROR)
    assert steps(later, End)[0].outcome is Outcome.DONE
    filler = copy("f", "[The previous response was interrupted before it completed.]")
    own = write(tmp_path / "b.jsonl", prompt("a"), calling("glob", {}, ""), ERROR, filler)
    assert steps(own, End)[0].outcome is Outcome.FAILED


def test_an_api_error_has_the_servers_words():
    error, _ = steps(FIXTURES / "gemini" / "steps.jsonl", Notice)
    assert error.text == "API error: scripted failure"


def test_a_plan_is_its_file_until_that_is_written_again(tmp_path):
    plan = tmp_path / HEADER["sessionId"] / "plans" / "p.md"
    for folder in (plan.parent, tmp_path / "chats"):
        folder.mkdir(parents=True)
    plan.write_text("# Do it")
    call = calling("exit_plan_mode", {"plan_filename": "p.md"})
    path = write(tmp_path / "chats" / "session-1-abcd1234.jsonl", prompt("a"), call)
    assert steps(path, Plan) == []
    os.utime(plan, (90, 90))
    assert [step.text for step in steps(path, Plan)] == ["# Do it"]


def test_usage_is_that_of_the_last_message():
    assert Transcript(TOOLS).usage() == Vitals(model="gemini-3.8-flash", tokens=60_010)


def test_the_title_is_the_latest_summary(tmp_path):
    path = write(tmp_path / "s.jsonl", HEADER, prompt("a"), said("A"))
    assert Transcript(path).title() == ""
    with path.open("a") as file:
        file.write('{"$set":{"summary":"Old"}}\n{"$set":{"summary":"Fix the\\nloop"}}\n')
    assert Transcript(write(path, prompt("b"))).title() == "Fix the loop"


def test_a_resume_needs_the_header(tmp_path):
    whole = Transcript(write(tmp_path / "a.jsonl", HEADER, prompt("a")))
    assert Gemini.resume_arguments(whole) == ["--resume", HEADER["sessionId"]]
    with pytest.raises(LlmError, match="no header"):
        Gemini.resume_arguments(Transcript(write(tmp_path / "b.jsonl", prompt("a"))))


@pytest.mark.parametrize("own", [[], ["-r"], ["--resume", "latest"], ["--resume=2"]])
def test_our_resume_replaces_the_users(own):
    launch = Gemini.launch(["gemini", *own, "-y", "--resume", "id"], True)
    assert list(launch.argv) == ["gemini", "-y", "--resume", "id"]
