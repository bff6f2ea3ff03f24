import json
from types import SimpleNamespace

import pytest

from lazy_llm.agents.copilot import display, forms, modes, permissions, todos
from lazy_llm.agents.copilot.adapter import Copilot
from lazy_llm.agents.copilot.binding import Binding
from lazy_llm.agents.copilot.manifest import PROCESS
from lazy_llm.agents.copilot.transcript import Transcript
from lazy_llm.api import NotUnderstood, Observation, Process, Screen, State, Todo, Why
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply
from tests.harness.steps import brief

RECORDED = FIXTURES / "copilot" / "transcript.jsonl"
RULE = "─" * 40
IDLE = " ← open sidebar · Interactive · Manual Approval · / commands"
HINTS = "↑/↓ to navigate · enter to select · esc to cancel"
FORM = [RULE, display.FORM, " Which?", " ❯ Other", " enter accept · ctrl+d decline", RULE]
NO = "No, and tell Copilot what to do differently (Esc to stop)"


def boxed(row="❯", footer=IDLE, above=(" ● Hello",)):
    return [" [Current]  Sessions", *above, " ~/project", RULE, row, RULE, footer]


def shot(rows):
    return Screen.of("\n".join(rows))


def beside_sidebar(rows, hint=""):
    return [f" {hint * (row is rows[-1]):<28}│{row}" for row in rows]


def log(tmp_path, *records):
    lines = (
        {"type": kind, "data": data, **(rest[0] if rest else {})} for kind, data, *rest in records
    )
    (tmp_path / "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return Transcript(tmp_path / "events.jsonl")


def user(text, **fields):
    return "user.message", {"content": text, **fields}


def model(text, *calls):
    return "assistant.message", {"content": text, "toolRequests": calls}


def sql(query):
    return {"toolCallId": query, "name": "sql", "arguments": {"query": query}}


def asks(name, **request):
    return {"requestId": name, "permissionRequest": request, "time": 1.0}


def asked_on(head, open_, tmp_path, labels=("Yes", NO)):
    entries = [f"{'❯' if at == 1 else ' '} {at}. {label}" for at, label in enumerate(labels, 1)]
    rows = [" $ Shell rm a b c", *(f"│ {row} │" for row in (*head, *entries, HINTS))]
    return permissions.find(shot(rows), open_, tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("name", "state", "draft", "why"),
    [
        ("ready", State.READY, "", Why.OTHER),
        ("replied", State.READY, "", Why.OTHER),
        ("busy", State.BUSY, "", Why.OTHER),
        ("draft", State.READY, "half a thought", Why.OTHER),
        ("permission", State.WAITING, "", Why.PERMISSION),
        ("trust", State.WAITING, "", Why.TRUST),
    ],
)
def test_recorded_screens(name, state, draft, why):
    seen = map(display.read, screens("copilot", name))
    assert {(one.state, one.draft, one.why) for one in seen} == {(state, draft, why)}


@pytest.mark.parametrize(
    ("rows", "state"),
    [
        (["╻" + "▄" * 39, "┃", "╹" + "▀" * 39, IDLE, "● Working esc esc interrupt"], State.READY),
        (boxed("Start of Prompt Indicator"), State.READY),
        (boxed(footer=" ● Waiting for background agents esc esc stop agents"), State.READY),
        (beside_sidebar(boxed(footer=" ← use sidebar")), State.READY),
        (beside_sidebar(boxed(footer=" -- INSERT --"), "enter · x close"), State.WAITING),
        (boxed(footer=" ◉ Loading: 1 hook, 3 skills"), State.OPENING),
        (boxed(footer=" ◉ Loading the Plan · 4 B esc esc interrupt"), State.BUSY),
        (boxed(footer="  Working esc esc edit prompt"), State.BUSY),
        (boxed("! Execute shell command"), State.WAITING),
        (boxed("┃ ls", " Shell · Manual Approval"), State.WAITING),
        (boxed(footer=" any key close help"), State.WAITING),
        ([*FORM, RULE, "❯", RULE, "my Plan"], State.WAITING),
        ([" Current  [Sessions]  Issues", " / search"], State.WAITING),
        ([f"   {row}" for row in boxed()], None),
        (boxed(footer=""), None),
        ([], None),
    ],
)
def test_other_screens(rows, state):
    seen = display.read(shot(rows))
    assert (seen.state, seen.draft) == (state, "")


def test_a_history_search_holds_the_queue_as_a_draft_does():
    assert display.read(shot(boxed("(reverse-i-search)`':"))).draft


@pytest.mark.parametrize(
    ("above", "text"),
    [
        ([" ❯ go", " ● One   ┃", "     two  ┃", ""], "One\n  two"),
        ([" ● Old", " ❯ go"], ""),
        ([" ● Edit a.txt +1 -1"], ""),
        ([" ● Explore Help", "   └ Agent started"], ""),
    ],
)
def test_what_it_is_writing(above, text):
    assert display.writing(shot(boxed(above=above))) == text


@pytest.mark.parametrize(
    ("footer", "mode"),
    [
        (IDLE, "interactive"),
        (" Interactive · Allow All", "allow-all"),
        (" Plan · Allow All", "plan"),
        (" ● Working", None),
    ],
)
def test_modes(footer, mode):
    assert modes.shown(Observation(None, screen=shot(boxed(footer=footer)))) == mode


def test_the_recorded_transcript():
    transcript = Transcript(RECORDED)
    turns = list(transcript.turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[-1].response) == (reply("markers"), reply("rich"))
    assert all(turn.done and turn.time for turn in turns)
    assert transcript.latest("tokens") == 1234
    assert transcript.asking() == []


def test_a_recorded_request_is_joined_to_its_dialog(tmp_path):
    (tmp_path / "log").write_bytes(RECORDED.read_bytes().partition(b'"permission.completed"')[0])
    open_ = Transcript(tmp_path / "log").asking()
    for screen in screens("copilot", "permission"):
        request = permissions.find(screen, open_, tmp_path, tmp_path)
        assert request.command.line == "touch made-by-agent.txt"
        assert (request.takes_reason, request.offers) == (True, ())


def test_a_notification_begins_a_turn_only_between_turns(tmp_path):
    notice, helper = ("system.notification", {"content": "ended"}), {"agentId": "a"}
    transcript = log(
        tmp_path,
        *(user("\u200b& go"), model("one", sql("SELECT 1")), notice),
        *((*user("help out"), helper), (*model("the subagent's"), helper), model("two")),
        *(user("", isAutopilotContinuation=True), model("three"), ("abort", {})),
        *(notice, model("four")),
    )
    turns = [(turn.prompt, turn.response) for turn in transcript.turns()]
    assert turns == [("", "four"), ("& go", "one\n\ntwo\n\nthree")]
    assert ("End", "interrupted") not in map(brief, transcript.steps())


def test_a_shell_line_has_steps_but_is_no_turn(tmp_path):
    call = {"toolCallId": "1", "arguments": {"command": "ls"}}
    result = {"success": True, "isUserRequested": True, "shellExecution": {"exitCode": 2}}
    records = ("tool.user_requested", call), ("tool.execution_complete", call | result)
    transcript = log(tmp_path, user("go"), model("done"), *records)
    assert transcript.newest().prompt == "go"
    assert list(map(brief, transcript.steps()))[:3] == [
        ("End", "done"),
        ("ToolResult", False),
        ("ToolCall", "ls"),
    ]


def test_the_to_do_list_is_replayed_and_touches_nothing_else(tmp_path):
    calls = [
        sql("INSERT INTO todos (id, title) VALUES ('a', 'One'), ('b', 'Two')"),
        sql(f"DELETE FROM todos WHERE id = 'z'; ATTACH '{tmp_path}/made' AS other"),
        sql("UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id = 'a'"),
        sql("DELETE FROM todos"),
    ]
    assert todos.after(calls[2], calls) == (Todo("One", "completed"), Todo("Two", "pending"))
    assert not (tmp_path / "made").exists()


def test_the_request_on_show_is_told_from_others(tmp_path):
    lines = [asks(line, kind="shell", fullCommandText=line) for line in ("rm a b c", "rm a")]
    assert asked_on(["rm a"], lines, tmp_path).id == "rm a"
    assert asked_on(["rm a b c"], lines[::-1], tmp_path).id == "rm a b c"
    assert asked_on(["ls"], lines, tmp_path) is None
    edits = [asks(word, kind="write", fileName="/p/f", diff=f"+{word}") for word in ("xx", "yy")]
    assert asked_on(["1 + yy", "edit /p/f?"], edits, tmp_path).id == "yy"
    assert asked_on(["edit /p/f?"], edits, tmp_path) is None


def test_only_what_ends_with_the_session_is_offered(tmp_path):
    labels = [
        "Yes",
        "Yes, and don't ask again for `ls` in this repo (/p)",
        "Yes, and disable the sandbox for the rest of this session",
        "Yes, and approve `ls` for the rest of the running session",
        NO,
    ]
    request = asked_on(["ls"], [asks("1", kind="shell", fullCommandText="ls")], tmp_path, labels)
    assert [offer.id for offer in request.offers] == ["4"]


def test_a_form_becomes_questions():
    fields = {
        "sure": {"type": "boolean"},
        "size": {"type": "array", "title": "Size", "items": {"anyOf": [{"const": "s"}]}},
        "count": {"type": "integer", "description": "How many?"},
    }
    given = {"message": "Which?", "requestedSchema": {"properties": fields}}
    call = {"toolCallId": "1", "toolName": "ask_user", "arguments": given}
    items = forms.find(shot(FORM), [call]).items
    assert [(one.question, len(one.options), one.multi_select) for one in items] == [
        ("Which?", 2, False),
        ("Size", 1, True),
        ("How many?", 0, False),
    ]


def test_two_open_sessions_are_told_apart_or_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(Process, "argv", lambda self: ["copilot"])
    process, screen = Process.current(), SimpleNamespace(title="", lines=[])
    for name in ("apples", "pears"):
        (folder := tmp_path / "session-state" / name).mkdir(parents=True)
        (folder / f"inuse.{process.pid}.lock").touch()
        (folder / "events.jsonl").touch()
        (folder / "workspace.yaml").write_text(f"cwd: /{name}\nname: 'on: {name}'\n")
    env, terminal = {"COPILOT_HOME": str(tmp_path)}, SimpleNamespace(screen=lambda: screen)
    binding = Binding(SimpleNamespace(process=process, cwd=tmp_path, env=env, terminal=terminal))
    with pytest.raises(NotUnderstood, match="several fit"):
        binding.current()
    screen.title = "on: pears - GitHub Copilot"
    assert binding.current().parent.name == "pears"
    (tmp_path / "logs").mkdir()
    for name in ("pears", "apples"):
        with (tmp_path / f"logs/process-1-{process.pid}.log").open("a") as file:
            file.write(f"2026 [INFO] Registering foreground session: {name}\n")
        assert binding.current().parent.name == name
    assert [one.title() for one in Copilot.archive("/pears", env)] == ["on: pears"]


@pytest.mark.parametrize(
    ("line", "is_agent"),
    [
        ("node /usr/bin/copilot --continue", True),
        ("/opt/copilot-linux-x64/copilot -i deploy", True),
        ("copilot -p hello", False),
        ("copilot --acp", False),
        ("copilot svc logs --follow", False),
        ("copilot-language-server --stdio", False),
    ],
)
def test_only_the_interactive_program_is_the_agent(line, is_agent):
    assert PROCESS(line.split()) == is_agent
