"""The hook as Claude Code runs it, and the matching of its requests to a screen."""

import json
import os
import subprocess
import sys

import pytest

from lazy_llm.agents.claude import hooks
from lazy_llm.agents.claude.inbox import Inbox, Record
from lazy_llm.agents.claude.plugin.hook import MOST_WAITING, note, teller
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import screens
from tests.harness.waiting import until

CALL = {"tool_name": "Bash", "tool_input": {"command": "rm -r /tmp/build out"}}


@pytest.fixture
def start(world):
    started = []

    def start(text=None, arguments=(), **env):
        env = world.env | {"CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDE_PID": str(os.getpid())} | env
        argv, pipe = [sys.executable, "-SI", hooks.PLUGIN / "hook.py", *arguments], subprocess.PIPE
        started.append(subprocess.Popen(argv, env=env, stdin=pipe, stdout=pipe))
        with started[-1].stdin as stdin:
            stdin.write((text or json.dumps(CALL)).encode())
        return started[-1]

    yield start
    for process in started:
        process.stdout.close()
        process.wait()


def decided_nothing(process):
    until(lambda: process.poll() is not None)
    return (process.returncode, process.stdout.read()) == (0, b"")


def test_it_decides_nothing_on_bad_input_headless_or_without_a_private_folder(world, start):
    assert decided_nothing(start("{cut"))
    assert decided_nothing(start(CLAUDE_CODE_ENTRYPOINT="sdk-cli"))
    shared = world.root / "shared"
    shared.mkdir()
    shared.chmod(0o755)
    assert decided_nothing(start(LAZY_LLM_RUNTIME_DIR=str(shared)))
    assert list(shared.iterdir()) == []


def test_hooks_that_nobody_answers_do_not_pile_up_or_outlive_the_agent(world, start):
    folder, waiting = world.root / "run" / "claude", []
    for _ in range(MOST_WAITING + 2):
        before = set(folder.glob("*.json"))
        waiting.append(start())
        until(lambda before=before: set(folder.glob("*.json")) - before)
    assert decided_nothing(waiting[0])
    assert all(path.stat().st_mode & 0o077 == 0 for path in folder.iterdir())
    for process in waiting:
        process.stdout.close()
    until(lambda: not list(folder.iterdir()))


def test_nothing_of_an_agents_earlier_requests_stays_once_it_is_idle(state):
    inbox = Inbox(None, None)
    old = [teller(inbox.folder, 7), note(inbox.folder, 7, {"content": "never written"})]
    later, others = note(inbox.folder, 7, {"content": "next"}), teller(inbox.folder, 77)
    for path in (*old, later, others):
        path.touch()
        os.utime(path, (0, 30 if path == later else 10))
    inbox.discard(7, before=20)
    assert set(inbox.folder.iterdir()) == {later, others}


@pytest.mark.parametrize("order", [((), ("plugin",)), (("plugin",), ())])
def test_of_the_plugin_and_the_settings_only_the_first_asks(world, start, order):
    for count in (1, 2):  # the same request may come again while its earlier hook still waits
        start(arguments=order[0])
        until(lambda count=count: len(list(world.root.glob("run/claude/*.json"))) == count)
        assert decided_nothing(start(arguments=order[1]))


def test_a_background_session_asks_but_not_a_headless_run_inside_it(world, start):
    env = {"CLAUDE_CODE_SESSION_ATTENDED": "0", "CLAUDE_JOB_DIR": str(world.home / "jobs" / "ab12")}
    assert decided_nothing(start(**env))
    (world.home / "sessions").mkdir()
    (world.home / "sessions" / f"{os.getpid()}.json").write_text('{"jobId": "ab12"}')
    start(**env)
    until(lambda: list(world.root.glob("run/claude/*.json")))


def test_after_an_edit_it_gives_that_edits_note_once(world, start):
    given = {"file_path": "/a.txt", "content": "mine"}
    after = {"hook_event_name": "PostToolUse", "tool_input": given}
    assert decided_nothing(start(json.dumps(after)))
    note(world.root / "run" / "claude", os.getpid(), given).write_text("naïve", encoding="utf-8")
    assert decided_nothing(start(json.dumps(after | {"tool_input": given | {"content": "x"}})))
    said = json.load(start(json.dumps(after)).stdout)
    assert said["hookSpecificOutput"]["additionalContext"] == "naïve"
    until(lambda: not list(world.root.glob("run/claude/*.note")))


def test_a_sessions_name_does_not_hide_a_subagents_dialog():
    record = Record(
        time=0, hook=None, payload=CALL | {"tool_input": {"command": "touch made-by-agent.txt"}}
    )
    assert all(map(record.on, screens("claude", "named-permission")))


@pytest.mark.parametrize(
    ("rows", "same"),
    [
        (["rm -r /tmp/build out"], True),
        (["rm -r /tmp/bu", "ild", "out"], True),
        (["rm -r / tmp/build out"], False),
        (["rm -r /tmp/build"], False),
        (["rm -r /tmp/build out more"], False),
    ],
)
def test_a_dialog_must_quote_the_very_command(rows, same):
    record = Record(time=0, hook=None, payload=CALL)
    shown = [
        "─" * 20,
        " Bash command",
        "╌" * 20,
        *rows,
        "╌" * 20,
        " Do you want to proceed?",
        " ❯ 1. Yes",
        "   2. No",
    ]
    assert record.on(Screen.of("\n".join(shown))) == same
    assert not record.on(Screen.of("\n".join([*shown, "─" * 20, "❯ ", "─" * 20])))
