"""Qwen Code's screens, logs and files."""

import json
import os
from dataclasses import replace

import pytest

from lazy_llm.agents.qwen import dialogs, display
from lazy_llm.agents.qwen.manifest import PROCESS
from lazy_llm.agents.qwen.store import Store
from lazy_llm.agents.qwen.transcript import Transcript
from lazy_llm.api import Observation, Outcome, Process, Screen, State, Why
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply
from tests.harness.steps import brief

RULE = "─" * 40
EMPTY = ">   Type your message or @path/to/file"
USAGE = {"usageMetadata": {"promptTokenCount": 7}}


def boxed(row, above="", below="", lower=RULE):
    return Screen.of("\n".join([above, RULE, row, lower, below]))


def said(kind, *parts, **fields):
    return {"type": kind, "message": {"parts": list(parts)}, **fields}


def user(text, **fields):
    return said("user", {"text": text}, **fields)


def model(text, **fields):
    return said("assistant", {"text": text}, **fields)


def event(name, prompt="s########1"):
    fields = {"event.name": f"qwen-code.{name}", "prompt_id": prompt, "error_message": "failed"}
    return {"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": fields}}


def calling(tool, *inputs):
    calls = ({"id": f"c{at}", "name": tool, "args": one} for at, one in enumerate(inputs))
    return said("assistant", *({"functionCall": call} for call in calls))


@pytest.fixture
def log(tmp_path):
    def log(*records):
        linked = (
            {"uuid": f"r{at}", "parentUuid": f"r{at - 1}" if at else None} | record
            for at, record in enumerate(records)
        )
        (tmp_path / "s.jsonl").write_text("".join(json.dumps(one) + "\n" for one in linked))
        return Transcript(tmp_path / "s.jsonl")

    return log


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ready", Observation(State.READY)),
        ("replied", Observation(State.READY)),
        ("busy", Observation(State.BUSY)),
        ("draft", Observation(State.READY, draft="half a thought")),
        ("permission", Observation(State.WAITING, Why.PERMISSION())),
        ("trust", Observation(State.WAITING, Why.TRUST())),
    ],
)
def test_recorded_screens_with_and_without_a_title(name, expected):
    for screen in screens("qwen", name):
        assert display.read(screen) == display.read(replace(screen, title="")) == expected
        assert not display.may_suggest(screen)


def test_what_stands_in_the_box():
    assert display.read(boxed(">   输入您的消息或 @ 文件路径")) == Observation(State.READY)
    assert display.read(boxed(">   mail @me \u200b")).draft == "  mail @me"
    assert display.read(boxed(">  \u200b")).draft
    assert display.read(boxed(EMPTY, above="  Attachments: [a.png]")).draft
    assert display.read(boxed("!" + EMPTY[1:])).why is Why.MODE
    assert display.read(boxed("(r:) old")).why is Why.VIEW
    hinted = boxed("> /model [--fast] |", lower="──<prompt>\u200b ───", below="─────")
    assert display.read(hinted).draft.startswith("/model")
    assert not display.may_suggest(hinted)
    assert display.read(Screen.of(f"  {RULE}\n  {EMPTY}\n  {RULE}")).state is None


def test_a_suggestion_has_the_cursor_at_its_start():
    screen = boxed("> run the tests")
    assert display.may_suggest(screen)
    assert display.may_suggest(replace(screen, cursor=(2, 2)))
    assert not display.may_suggest(replace(screen, cursor=(2, 5)))
    assert not display.may_suggest(boxed("> " + "word " * 30))


def test_the_mode_the_text_being_written_and_a_hooks_reason():
    footer = "  plan mode · mine\n  Enter to steer · Ctrl+Q to queue · YOLO mode (shift"
    above = "  > hi\n\n  ◆\ufe0e One    █\n      two    █\n\n  .. Musing (1s · esc to cancel)"
    screen = boxed(EMPTY, above, footer)
    assert display.mode(Observation(State.BUSY, screen=screen)) == "yolo"
    assert display.writing(screen) == "One\n  two"
    vim = boxed(EMPTY, below="  plan mode · mine\n  -- INSERT --")
    assert display.mode(Observation(State.READY, screen=vim)) is None
    blocked = "  ✕ UserPromptSubmit operation blocked by hook:\n  no\n\n  Original prompt: x"
    for later, reason in (("", "no"), ("\n  > next", None)):
        seen = Observation(State.READY, screen=boxed(EMPTY, blocked + later))
        assert display.refusal(seen) == reason


def test_the_recorded_transcript():
    turns = list(Transcript(FIXTURES / "qwen" / "transcript.jsonl").turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[-1].response) == (reply("markers"), reply("rich"))


@pytest.mark.parametrize(
    ("records", "outcome"),
    [
        ([model("a", **USAGE)], Outcome.DONE),
        ([event("api_response"), model("a")], Outcome.DONE),
        ([model("a")], Outcome.INTERRUPTED),
        ([event("api_error")], Outcome.FAILED),
        ([event("api_error"), model("a", **USAGE)], Outcome.DONE),
        ([model("a", **USAGE), event("api_error", "s#helper#0")], Outcome.DONE),
    ],
)
def test_how_a_turn_ended(log, records, outcome):
    assert next(log(user("hi"), *records).steps()).outcome is outcome


def test_rewinds_reminders_notifications_and_compaction(log):
    conversation = log(
        user("<system-reminder>\nA note\n</system-reminder>\n\nkept"),
        model("one", **USAGE),
        user("undone"),
        model("two", **USAGE),
        {"type": "system", "subtype": "rewind", "parentUuid": "r1"},
        {"type": "system", "subtype": "custom_title", "systemPayload": {"customTitle": "Mine"}},
        user("<task-notification>", subtype="notification"),
        model("three", **USAGE),
        {"type": "system", "subtype": "chat_compression"},
    )
    turns = [(turn.prompt, turn.response) for turn in conversation.turns()]
    assert turns == [("", "three"), ("kept", "one")]
    assert ("Notice", "compaction") in map(brief, conversation.steps())
    assert (conversation.title(), conversation.latest("tokens")) == ("Mine", 0)


def test_a_dialog_is_matched_to_one_call_or_to_none(log, tmp_path):
    def asked(*commands):
        dialog = (
            "  ? Shell touch a ←\n\n     touch a\n\n   Allow execution of: 'touch'?\n\n"
            "   › 1. Yes, allow once\n     2. No\n\n  ? Shell touch ab\n\n  ⠏ Waiting"
        )
        calls = calling("run_shell_command", *({"command": one} for one in commands))
        return dialogs.request(Screen.of(dialog), log(user("hi"), calls), tmp_path)

    assert asked("touch ab", "touch a", "touch").id == "c1"
    assert asked("touch a", "touch  a") is None
    assert asked(["no text"]) is None


def test_its_process_and_files(tmp_path):
    assert PROCESS(["node", "--expose-gc", "/lib/@qwen-code/qwen-code/cli.js", "-c"])
    assert not any(PROCESS(["node", "/bin/qwen", word]) for word in ("-p", "serve", "--acp"))
    store = Store(tmp_path / "a.b🎉", {"HOME": str(tmp_path), "QWEN_RUNTIME_DIR": "~/run"})
    assert store.chats().parents[2] == tmp_path / "run"
    assert store.chats().parent.name.endswith("-a-b--")
    file = tmp_path / f".qwen/sessions/{os.getpid()}.json"
    file.parent.mkdir(parents=True)
    for began, session in ((0, None), (10**13, ("s", "/p"))):
        file.write_text(json.dumps({"sessionId": "s", "cwd": "/p", "startedAt": began}))
        assert store.session(Process.current()) == session
