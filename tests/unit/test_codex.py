"""Codex's screens, rollouts and config, without Codex."""

import json
import os
import time
from dataclasses import replace
from datetime import datetime

import pytest

from lazy_llm.agents.codex import asynchronous, display, permission
from lazy_llm.agents.codex.adapter import Codex
from lazy_llm.agents.codex.binding import Binding
from lazy_llm.agents.codex.folder import Folder
from lazy_llm.agents.codex.manifest import PROCESS
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply

RECORDED = FIXTURES / "codex" / "transcript.jsonl"
ONE, TWO, THREE = (f"01a2ab9{n}-7274-7150-8b31-bd3841e07bc7" for n in (1, 2, 3))
BOX = (
    "\n\n› Ask Codex to do anything\n\n  GPT default · ~/project\n  ← for agents · ? for shortcuts"
)
BANNER = "  >_ OpenAI Codex (v0.177.3)\n     ~/project\n"


def event(kind, /, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, text, **fields):
    return event(
        "item_completed", item={"type": kind, "content": [{"type": "text", "text": text}], **fields}
    )


def task(prompt, *middle):
    steps = [item("AgentMessage", step) if isinstance(step, str) else step for step in middle]
    return [event("task_started"), item("UserMessage", prompt), *steps, event("task_complete")]


def call(script):
    return {
        "type": "response_item",
        "payload": {"type": "custom_tool_call", "name": "exec", "input": script},
    }


def write(home, thread, records, day="2026/01/02", suffix="", **header):
    """A thread that is open in some Codex."""
    path = home / "sessions" / day / f"rollout-2026-01-02T03-04-05-{thread}{suffix}.jsonl"
    for made in (path, home / "thread-writer-locks" / f"{thread}.lock"):
        made.parent.mkdir(parents=True, exist_ok=True)
        made.touch()
    meta = {
        "type": "session_meta",
        "payload": {"id": thread, "cwd": "/project", "source": "cli", **header},
    }
    path.write_text("".join(json.dumps(record) + "\n" for record in [meta, *records]))
    return path


def read(path):
    return Rollout(path, lambda _: None)


def exchanges(rollout):
    return [(turn.prompt, turn.response) for turn in rollout.turns()]


@pytest.mark.parametrize(
    ("name", "state", "draft"),
    [
        ("ready", State.READY, ""),
        ("replied", State.READY, ""),
        ("draft", State.READY, "half a thought"),
        ("busy", State.BUSY, ""),
        ("permission", State.WAITING, ""),
        ("trust", State.WAITING, ""),
    ],
)
def test_recorded_screens_give_their_state(name, state, draft):
    for screen in screens("codex", name):
        sight = display.read(screen)
        assert (sight.state, sight.draft) == (state, draft)


@pytest.mark.parametrize(
    ("text", "state", "draft"),
    [
        (f"› hello\n\n• Hi{BOX}", State.READY, ""),
        ("\n   ⢀  ⠈\n›⠁Ask Codex to do anything   ⠈\n  ⠄\n  GPT default", State.READY, ""),
        ("\n\n› ⠁⠈\n\n  GPT default", State.READY, "⠁⠈"),
        ("\n\n› one\n\n  two\n\n  GPT default", State.READY, "one\n\ntwo"),
        ("\n\n› 44      ↑\n  45", State.READY, "44\n45"),
        ("\n\n› Ask Codex to do anything\n\n  ? for shortcuts", State.OPENING, ""),
        ("\n\n!\n\n  GPT default\n     Shell mode", State.WAITING, ""),
        (f"{BOX}\n  Browsing · ↑↓/jk ←→/hl · ↵ rewind · esc", State.WAITING, ""),
        (f"{BOX}\n  reverse-i-search:", State.WAITING, ""),
        ("\n\n› Ask a follow-up question\n\n  ← for agents", State.WAITING, ""),
        (
            "\n\n› hello\n\n  This conversation is open in another app\n\n  r retry  ^c/q exit",
            State.WAITING,
            "",
        ),
        ("\n\n› 1. Something new\n  2. Or this\n\n  pick one", None, ""),
        (f"{BOX}\nshell$ ", None, ""),
        ("", None, ""),
        (f"{BOX}\n  ?word", State.WAITING, ""),
        (
            BOX.replace("GPT default", "Browsing fix · esc to interrupt · esc to cancel"),
            State.READY,
            "",
        ),
        (BOX.replace("? for shortcuts", "esc twice to interrupt   INSERT"), State.BUSY, ""),
        (BOX.replace("? for shortcuts", "^x i to interrupt"), State.BUSY, ""),
        ("\n\n› mine\n\n  GPT default\n  tab to queue     NORMAL", State.BUSY, "mine"),
        ("\n\n› Ask Codex to do anything\n\n  f10 for shortcuts    INSERT", State.OPENING, ""),
        ("\n\n› Viewing sub-agent — direct input is disabled\n\n  ← for agents", State.WAITING, ""),
        (f"{BOX}\n  Find:\n  Type to find · esc cancel", State.WAITING, ""),
        ("\n\n› /model\n\n  Select\n\n  f7 select · f8 back", State.WAITING, ""),
        (
            "\n\n› 1. Yes, proceed\n  2. No, and tell Codex what to do differently",
            State.WAITING,
            "",
        ),
    ],
)
def test_a_shaded_box_is_told_from_what_looks_like_one(text, state, draft):
    sight = display.read(Screen.of(text))
    assert (sight.state, sight.draft) == (state, draft)


@pytest.mark.parametrize(
    ("box", "state"), [(BOX, State.READY), ("\n\n›\n\n  GPT default\n", State.WAITING)]
)
def test_a_sidebar_holds_prompts_only_while_it_has_the_keys(box, state):
    rows = f"› hello\n\n• a │ b{box}".split("\n")
    sight = display.read(Screen.of("\n".join(f"{row:50}│ side" for row in rows)))
    assert (sight.state, sight.draft) == (state, "")


def test_signs_of_work_that_a_name_or_a_response_can_imitate_are_not_enough():
    timed = Screen.of(f"› hi\n\nWorking (1m 5s • f9 to interrupt){BOX}")
    named = Screen.of(f"› hi{BOX}", "⠹ [ ! ] Action Required | project")
    for screen in (timed, named):
        assert (display.read(screen).state, display.may_be_working(screen)) == (State.READY, True)


def test_the_recorded_rollout_gives_exact_turns():
    turns = list(read(RECORDED).turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[1].response) == (reply("markers"), "I will create the file.")
    assert turns[-1].response == reply("rich")
    assert all(turn.done and turn.time for turn in turns)


def test_a_cut_line_waits_for_its_end(tmp_path):
    data, path = RECORDED.read_bytes(), tmp_path / "rollout.jsonl"
    cut = data.rindex(b'"AgentMessage"')
    path.write_bytes(data[:cut])
    rollout = read(path)
    early = rollout.newest()
    assert (early.prompt, early.response, early.done, bool(rollout.underway())) == (
        PROMPTS[0],
        "",
        False,
        True,
    )
    with open(path, "ab") as file:
        file.write(data[cut:])
    assert rollout.newest() == replace(early, response=reply("markers"), done=True)
    assert rollout.underway() is None


@pytest.mark.parametrize("word", ["AgentMessage", "item_completed", "event_msg", "payload"])
def test_a_changed_format_is_not_understood(tmp_path, word):
    path = tmp_path / "rollout.jsonl"
    path.write_text(
        RECORDED.read_text(encoding="utf-8").replace(f'"{word}"', '"renamed"'), encoding="utf-8"
    )
    with pytest.raises(NotUnderstood):
        list(read(path).turns())


def test_a_plan_is_text_and_a_summary_or_a_question_is_not(tmp_path):
    plan = event("item_completed", item={"type": "Plan", "text": "1. Do it"})
    question = item("AgentMessage", "Which?", id="call", questions=[{"title": "Which?"}])
    echo = {
        "type": "response_item",
        "payload": {"role": "assistant", "content": [{"type": "text", "text": "In short"}]},
    }
    compaction = [
        event("task_started"),
        echo,
        {"type": "compacted", "payload": {}},
        event("task_complete"),
    ]
    path = write(tmp_path, ONE, [*task("plan", "Here:", question, plan), *compaction])
    assert exchanges(read(path)) == [("plan", "Here:\n\n1. Do it")]


def test_a_rewind_keeps_only_the_start_of_the_earlier_file(tmp_path):
    end = write(tmp_path, ONE, task("kept", "a")).stat().st_size
    first = write(tmp_path, ONE, task("kept", "a") + task("undone", "b"))
    folder = Folder(tmp_path)
    assert folder.rollout(ONE[:29]).source == first
    base = {"thread_id": ONE, "end_byte_offset": end}
    write(
        tmp_path, ONE, task("again", "c"), time.strftime("%Y/%m/%d"), f"_{TWO}", history_base=base
    )
    assert exchanges(folder.rollout(ONE[:29])) == [("again", "c"), ("kept", "a")]
    assert folder.rollout(ONE).files()[1:] == [first]
    first.unlink()
    with pytest.raises(NotUnderstood, match="earlier part"):
        exchanges(Folder(tmp_path).rollout(ONE))


def test_the_archive_has_only_the_users_threads_of_this_project(tmp_path):
    os.utime(write(tmp_path, ONE, task("older", "a"), cwd=str(tmp_path)), (1, 1))
    write(tmp_path, TWO, task("newer", "b"), cwd=str(tmp_path))
    write(tmp_path, THREE, task("elsewhere", "c"))
    write(
        tmp_path,
        THREE[:-1] + "0",
        task("delegated", "d"),
        cwd=str(tmp_path),
        source={"subagent": "review"},
    )
    found = Codex.archive(tmp_path, {"CODEX_HOME": str(tmp_path)})
    assert [conversation.newest().prompt for conversation in found] == ["newer", "older"]


def bound(home, text, heading="project"):
    binding = Binding(Folder(home), time.time() - 60)
    binding.see(Screen.of(text + BOX, heading))
    return (rollout := binding.rollout()) and rollout.id


def test_a_thread_is_found_by_its_id_its_name_or_its_text(tmp_path):
    write(tmp_path, ONE, task("hello", "**First** answer"))
    write(tmp_path, TWO, task("hello", "Second answer"))
    assert bound(tmp_path, "", f"⠹ Greeting | project | {TWO[:29]}...") == TWO
    assert bound(tmp_path, "› hello\n\n• First answer") == ONE
    assert bound(tmp_path, BANNER) is None
    with pytest.raises(NotUnderstood, match="cannot be told"):
        bound(tmp_path, "› hello")
    with pytest.raises(NotUnderstood, match="no transcript"):
        bound(tmp_path, "› other\n\n• words\n\n  Worked for 1s")
    (tmp_path / "session_index.jsonl").write_text(
        json.dumps({"id": TWO, "thread_name": "A long greeting"}) + "\n"
    )
    assert bound(tmp_path, "› hello", "A long gr... | project") == TWO


def test_a_subagent_in_view_is_known_by_its_id_or_its_label(tmp_path):
    write(tmp_path, ONE, task("hello", "Delegated"))
    write(tmp_path, TWO, [], thread_source="subagent", session_id=ONE, agent_nickname="Ada")
    assert bound(tmp_path, "", f"{TWO[:29]}...") == ONE
    binding = Binding(Folder(tmp_path), time.time())
    assert binding.shows_subagent(Screen.of(BOX, f"{TWO[:29]}..."))
    for label, shown in (("Ada [worker]", True), ("Fix [bug] · Main [default]", False)):
        assert binding.shows_subagent(Screen.of(BOX.replace("~/project", label))) is shown


@pytest.mark.parametrize(("other", "own"), [(ONE, TWO), (TWO, ONE)])
def test_twins_part_when_the_other_one_moves_on(tmp_path, other, own):
    for thread in (other, own):
        write(tmp_path, thread, task("same", "Alike"))
    binding = Binding(Folder(tmp_path), time.time() - 60)
    binding.see(Screen.of(f"› same\n\n• Alike{BOX}"))
    assert exchanges(binding.rollout()) == [("same", "Alike")]
    os.utime(
        write(tmp_path, other, task("same", "Alike") + task("more", "Only there")),
        (0, time.time() + 1),
    )
    assert binding.rollout().id == own


def test_a_prompt_that_is_recorded_before_it_is_drawn_is_not_another_terminals(tmp_path):
    write(tmp_path, ONE, [*task("earlier", "Other words"), *task("same", "The same")])
    binding = Binding(Folder(tmp_path), time.time() - 60)
    binding.see(Screen.of(f">_ OpenAI Codex (v1.0)\n/project{BOX}"))
    now = datetime.now().astimezone().isoformat()
    write(tmp_path, TWO, [record | {"timestamp": now} for record in task("same", "The same")])
    assert binding.rollout() is None
    binding.see(Screen.of(f"› same\n\n• The same{BOX}"))
    assert binding.rollout().id == TWO


def test_an_async_question_is_open_until_the_user_writes(tmp_path):
    asked = [
        item("AgentMessage", "", id=name, questions=[{"title": name, "options": ["a"]}])
        for name in ("q1", "q2")
    ]
    answer = task('<send_user_message_question_reply>\n["q1"]')

    def pending(records, settled=()):
        found = asynchronous.request(
            read(write(tmp_path, ONE, task("go", *asked) + records)), 0, settled
        )
        return found and found.id

    assert [pending([]), pending([], {"q1"}), pending(answer), pending(task("never mind"))] == [
        "q1",
        "q2",
        "q2",
        None,
    ]


def asked_for(home, shown, script):
    text = (
        f"  Would you like to run the following command?\n\n  $ {shown}\n\n"
        "› 1. Yes, proceed (y)\n\n"
        "  Press enter to confirm or esc to cancel"
    )
    found = permission.request(
        Screen.of(text), [read(write(home, ONE, task("go", call(script))[:-1]))]
    )
    return found and found.detail


def test_a_permission_never_shows_part_of_a_command(tmp_path):
    cut = "echo one\n  [… 9 lines] ^a view all"
    assert (
        asked_for(tmp_path, cut, 'tools.exec_command({cmd: "echo one\\nrm  x"})')
        == "echo one\nrm  x"
    )
    assert "+ rest" in asked_for(tmp_path, cut, 'tools.exec_command({cmd: "echo one" + rest})')
    assert asked_for(tmp_path, cut, "tools.exec_command({cmd: built})") is None
    assert asked_for(tmp_path, "echo two", 'tools.exec_command({cmd: "echo one"})') == "echo two"


@pytest.mark.parametrize(
    ("line", "interactive"),
    [
        ("codex", True),
        ("node /lib/codex/bin/codex.js resume --last", True),
        ("codex -p review -m exec", True),
        ("codex-aarch64-apple-darwin fork", True),
        ("codex -m gpt exec hello", False),
        ("codex app-server --listen unix://", False),
        ("codex --version", False),
        ("codex-code-mode-host", False),
        ("vim codex", False),
    ],
)
def test_only_the_interactive_program_is_an_agent(line, interactive):
    assert PROCESS(line.split()) is interactive
