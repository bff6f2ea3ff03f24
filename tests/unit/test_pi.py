"""pi's screens, sessions, settings and dialogs."""

import json
import shutil
from pathlib import Path

import pytest

from lazy_llm.agents.pi import dialogs, display, store
from lazy_llm.agents.pi.adapter import Pi
from lazy_llm.agents.pi.binding import Binding
from lazy_llm.agents.pi.manifest import PROCESS
from lazy_llm.agents.pi.transcript import Transcript
from lazy_llm.api import LlmError, NotUnderstood, Screen, State, ToolCall, Unrecorded, Why
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply
from tests.harness.steps import brief

RULE = "─" * 60
HINTS = " ↑↓ navigate  enter select  escape/ctrl+c cancel"


def screen(above="", rows=("",), top=RULE, footer="mine"):
    return Screen.of("\n".join([above, top, *rows, RULE, footer]))


def user(text):
    return {"type": "message", "message": {"role": "user", "content": text}}


def said(text, stop="stop", *more):
    content = [{"type": "text", "text": text}, *more]
    message = {"role": "assistant", "content": content, "stopReason": stop}
    return {"type": "message", "message": message}


def result(tool):
    message = {"role": "toolResult", "toolCallId": "c", "toolName": tool, "content": []}
    return {"type": "message", "message": message}


def session(path, *entries):
    linked = (
        {"id": str(at), "parentId": str(at - 1) if at else None} | entry
        for at, entry in enumerate(entries)
    )
    path.write_text("".join(json.dumps(entry) + "\n" for entry in linked))
    return Transcript(path)


def exchanges(transcript):
    return [(turn.prompt, turn.response) for turn in transcript.turns()][::-1]


@pytest.mark.parametrize(
    ("name", "state", "draft"),
    [
        ("ready", State.READY, ""),
        ("replied", State.READY, ""),
        ("busy", State.BUSY, ""),
        ("draft", State.READY, "half a thought"),
        ("permission", State.WAITING, ""),
        ("trust", State.WAITING, ""),
    ],
)
def test_recorded_screens(name, state, draft):
    for one in screens("pi", name):
        seen = display.read(one)
        assert (seen.state, seen.draft, seen.why is Why.TRUST) == (state, draft, name == "trust")


def test_a_menu_is_no_draft_unless_we_pasted_it():
    rows = [">", "", "→ Auto-compact  true", "  escape to cancel"]
    assert display.read(screen(rows=rows)).state is State.WAITING
    assert display.read(screen(rows=rows), "\n".join(rows)).state is State.READY
    assert display.read(screen(rows=["── mine ──", ""])).draft == "── mine ──"
    assert display.read(Screen.of(f"{RULE}\nhalf drawn")).state is None


@pytest.mark.parametrize(
    ("above", "top", "state"),
    [
        (" ⠇ Working", RULE, State.BUSY),
        (f"{RULE}\n $ make\n\n ⠹ Running... (escape to cancel)\n{RULE}", RULE, State.BUSY),
        (" ⠹ a tool's own spinner", RULE, State.READY),
        ("", "─" * 24 + " ↑ 3 more " + "─" * 26, State.READY),
    ],
)
def test_spinners(above, top, state):
    assert display.read(screen(above, top=top)).state is state


def test_only_an_unrecorded_reply_is_being_written(tmp_path):
    steps = list(session(tmp_path / "s", user("hi"), said("One\nmore"), user("tell me")).steps())
    assert display.writing(screen(" hi\n\n\n One\n more\n"), steps) == ""
    assert display.writing(screen(" tell me\n\n"), steps) == ""
    shown = screen(" tell me\n\n\n One\n\n Two\n\n Steering: more\n")
    assert display.writing(shown, steps) == "One\n\nTwo"


def test_the_recorded_transcript():
    turns = list(Transcript(FIXTURES / "pi" / "transcript.jsonl").turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[-1].response) == (reply("markers"), reply("rich"))


def test_a_move_in_the_tree_counts_until_the_next_entry(tmp_path):
    entries = [user("a"), said("A"), user("b"), said("B")]
    transcript = session(tmp_path / "s", *entries)
    transcript.moved = "1", "3"
    assert exchanges(transcript) == [("a", "A")]
    session(tmp_path / "s", *entries, user("c") | {"parentId": "1"}, said("C"))
    assert exchanges(transcript) == [("a", "A"), ("c", "C")]


def test_retries_skills_and_what_an_extension_says(tmp_path):
    skill = '<skill name="polish" location="/x">\nShine.\n</skill>\n\nthe door'
    news = {"type": "custom_message", "content": "news", "display": True}
    entries = [user(skill), news, said("Ha", "error"), said("Half"), news, said("Unasked"), news]
    assert exchanges(session(tmp_path / "s", *entries)) == [
        ("/skill:polish the door", "Half"),
        ("", "Unasked"),
    ]


def test_a_write_is_an_edit_and_a_steering_prompt_cuts_nothing_short(tmp_path):
    given = {"path": "a.txt", "content": "new"}
    call = {"type": "toolCall", "id": "c", "name": "write", "arguments": given}
    entries = [user("a"), said("", "toolUse", call), result("write"), user("b")]
    steps = list(map(brief, session(tmp_path / "s", *entries).steps()))
    assert steps[:3] == [("Prompt", "b"), ("End", "done"), ("Edit", "a.txt")]


def bound(folder, shown, busy=False, sent=""):
    binding = Binding(lambda: folder.glob("*"), 0)
    binding.update(shown, busy, sent)
    return (path := binding.current()) and path.name


def test_the_screen_picks_a_session_or_refuses(tmp_path):
    shutil.copy(FIXTURES / "pi" / "transcript.jsonl", tmp_path / "recorded")
    for name in "ab":
        session(tmp_path / name, user(name), said("Extensions"), user("same"), said("Alike"))
    assert {bound(tmp_path, one) for one in screens("pi", "draft")} == {"recorded"}
    assert {bound(tmp_path, one) for one in screens("pi", "ready")} == {None}
    assert bound(tmp_path, screen(" b\n Extensions\n same\n Alike")) == "b"
    assert bound(tmp_path, screen(" same\n Alike"), busy=True) is None
    assert bound(tmp_path, screen(" b\n same\nTo resume this session:\nshell$ pi")) is None
    with pytest.raises(NotUnderstood, match="several"):
        bound(tmp_path, screen(" same\n Alike"))
    with pytest.raises(Unrecorded):
        bound(tmp_path, screen(" ours\n A reply"), sent="ours")


def asked(title, options, *commands):
    calls = [ToolCall("t", line, "bash", line, {"command": line}) for line in commands]
    shown = screen(rows=["", f" {title}", "", *options, "", HINTS, ""])
    return dialogs.request(display.dialog(shown), calls, Path("/p"), 0)


def test_a_dialog_is_tied_only_to_the_call_that_it_must_mean():
    choices = [" → Yes", "   No"]
    assert asked("Sure?", choices, "rm a").command.line == "rm a"
    assert asked("Run rm b?", choices, "rm a", "rm b").command.line == "rm b"
    unsure = asked("Sure?", choices, "rm a", "rm b")
    assert unsure.command is None
    assert "rm a\nbash rm b" in unsure.detail
    assert asked("Sure? (9s)", choices, "rm a") == asked("Sure? (8s)", choices, "rm a")


def test_other_lists_are_questions_unless_they_scroll():
    options = [" → Allow", "   Always, in every", " project", "   Deny"]
    (item,) = asked("Sure?", options, "rm a").items
    assert [one.label for one in item.options] == ["Allow", "Always, in every project", "Deny"]
    assert ("rm a" in item.question, item.free_text) == (True, False)
    scrolls = screen(rows=["", " Which?", "", " → a", "   b", "  (1/12)", "", HINTS, ""])
    assert (display.dialog(scrolls), display.read(scrolls).state) == (None, State.WAITING)


def test_settings_name_the_keys_and_the_folder(tmp_path):
    env, project, own = {"HOME": str(tmp_path)}, Path("/a/b"), tmp_path / ".pi/agent"
    assert store.session_dir(project, env) == own / "sessions/--a-b--"
    own.mkdir(parents=True)
    (own / "settings.json").write_text('{"sessionDir": "~/all"}')
    (own / "keybindings.json").write_text('{"one": ["clear", "ctrl+s"], "none": []}')
    (tmp_path / "all").mkdir()
    for name, folder in (("1_ours", "/a/b"), ("2_theirs", "/a-b")):
        (tmp_path / "all" / f"{name}.jsonl").write_text(json.dumps({"cwd": folder}))
    assert [one.id for one in Pi.archive(project, env)] == ["ours"]
    assert (store.bound_key(own, "one"), store.bound_key(own, "other")) == (b"\x13", None)
    with pytest.raises(LlmError, match="leaves no key"):
        store.bound_key(own, "none")


def test_its_command_line():
    assert PROCESS(["pi", "", ""])
    assert not any(map(PROCESS, (["pi", "-p", "x"], ["pi", "--mode", "rpc"], ["pi-rpc"], ["pip"])))
    assert Pi.launch(["pi", "-c", "--session", "f"], True).argv[:-2] == ["pi", "--session", "f"]
