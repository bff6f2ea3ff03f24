"""Aider's steps, vitals and resume. work.md and work.txt are one run's history and terminal."""

import os
import re
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest

from lazy_llm.agents.aider import printed, resuming, run, shell, start
from lazy_llm.agents.aider.adapter import Aider
from lazy_llm.agents.aider.settings import HISTORY_NAME
from lazy_llm.agents.aider.steps import NO_OUTPUT, REFUSED
from lazy_llm.api import (
    Context,
    Edit,
    LlmError,
    Notice,
    Screen,
    Seat,
    State,
    ToolCall,
    ToolResult,
    Vitals,
)
from lazy_llm.config import AgentOptions
from tests.harness.fixtures import FIXTURES
from tests.harness.steps import brief
from tests.unit import test_aider_history as written
from tests.unit.test_aider_history import USAGE

HISTORY, TERMINAL = (
    (FIXTURES / "aider" / name).read_text(encoding="utf-8") for name in ("work.md", "work.txt")
)
PROMPT = "\n" + "─" * 50 + "\n>"
CONFIRM = "Run shell command? (Y)es/(N)o [Yes]:"
CLEAR = "\n#### /clear  \n> All chat history cleared.  \n"


class Running:
    """An adapter on a history and a terminal that the test writes."""

    def __init__(self, folder, *arguments, started=0):
        self.path, self.text, self.busy = folder / HISTORY_NAME, "", False
        process = SimpleNamespace(
            argv=lambda: ["aider", *arguments], started_at=lambda: started, start=0, family=list
        )
        terminal = SimpleNamespace(
            reads_lines=lambda: self.busy, scrollback=lambda _: (self.text.split("\n"), True)
        )
        env = {"HOME": str(folder)}
        self.adapter = Aider(Seat(process, terminal, AgentOptions(), folder, env, lambda: None))
        self.cursor = self.adapter.conversation().follow(None)[1]

    def show(self, logged, shown, busy=False):
        """Logs more, and gives the terminal new contents."""
        with self.path.open("a", encoding="utf-8") as file:
            file.write(logged)
        self.text, self.busy = shown, busy
        screen = Screen.of("\n".join(shown.split("\n")[-24:]))
        seen = self.adapter.observe(screen, Context(1e9))
        self.seen = replace(seen, screen=screen)
        return self

    def new(self):
        steps, self.cursor = self.adapter.conversation().follow(self.cursor)
        return steps

    def turn(self, prompt):
        steps = list(self.adapter.conversation().steps())[::-1]
        turn = next(step.turn for step in steps if brief(step) == ("Prompt", prompt))
        return [step for step in steps if step.turn == turn][1:]


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    monkeypatch.setattr(run, "writers", lambda _: [])
    monkeypatch.setattr(resuming, "writers", lambda _: [])


@pytest.fixture
def fresh(tmp_path):
    return Running(tmp_path).show(written.run(), "Aider v0.86.2" + PROMPT)


@pytest.fixture
def worked(tmp_path):
    copy = Running(tmp_path, "--auto-test", "--test-cmd", "sh t.sh").show("", "", busy=True)
    return copy.show(HISTORY.partition(CLEAR)[0], TERMINAL.rpartition(" /clear")[0])


def results(steps):
    subjects = {step.call: step.subject for step in steps if isinstance(step, ToolCall)}
    return [(subjects[s.call], s.ok, s.output) for s in steps if isinstance(s, ToolResult)]


def test_a_command_has_the_output_that_the_terminal_shows(worked):
    outputs = [output for _, _, output in results(worked.turn("[[say cmds]] [[hold g]]"))]
    missing = "ls: cannot access 'no-such-file': No such file or directory"
    assert outputs == [missing, "> npm\na b", "1\n2\n3"]
    assert {found[1:] for found in results(worked.turn("[[say cmds]]"))} == {(False, REFUSED)}


def test_tests_and_lint_are_calls_that_pass_or_fail(worked):
    assert results(worked.turn("[[say e1]]")) == [("sh t.sh", True, "> pkg test\nchecking")]
    assert results(worked.turn("[[say e2]]")) == [("sh t.sh", False, "> pkg test\nchecking\nx = 3")]
    assert results(worked.turn("/test echo fine")) == [("echo fine", True, "fine")]
    assert results(worked.turn("/test echo bad; false")) == [("echo bad; false", False, "bad")]
    linted = worked.turn("[[say e3]]")
    (_, ok, output), tests = results(linted)
    assert (ok, "was never closed" in output, tests[1]) == (False, True, True)
    assert brief(linted[-1]) == ("End", "done")


def test_its_notes_are_steps_and_a_local_command_is_no_turn(worked):
    edited = worked.turn("[[say aider-edit]]")
    assert list(map(brief, edited[1:4])) == [
        ("ToolCall", "fresh.txt"),
        ("ToolResult", True),
        ("Edit", "fresh.txt"),
    ]
    assert edited[4].text.startswith("Commit ")
    assert brief(worked.turn("[[say e4]]")[1]) == ("Notice", "error")
    tokens, _ = worked.turn("/tokens")
    assert "tokens total" in tokens.text
    assert "/tokens" not in [turn.prompt for turn in worked.adapter.conversation().turns()]
    assert brief(worked.turn("a long enough prompt [[hold h]]")[-1]) == ("End", "interrupted")


def test_a_command_waits_then_runs_and_gets_its_own_output_once(fresh):
    shown = fresh.text
    for output in ("first", "second"):
        asked = f"\n#### go  \n\n```sh\nmake\n```\n\n{USAGE}>  \n> make  \n"
        shown += f" go\n\nTokens: 1 sent, 1 received.\n\nmake\n{CONFIRM}"
        assert brief(fresh.show(asked, shown).new()[-1]) == ("ToolCall", "make")
        shown += f" y\n\nRunning make\n{output}"
        assert fresh.show(f"> {CONFIRM} y  \n>  \n> Running make  \n", shown, True).new() == []
        shown += PROMPT
        result, _ = fresh.show("", shown).new()
        assert (result.ok, result.output) == (None, output)


@pytest.mark.parametrize(
    ("shown", "output"),
    [
        ("a.py        > /run ma\n> ke        \n\nout\n" + PROMPT, "out"),
        ("> /run make\n\nout\n──────────────\nend\n\na.py\n> a draft", "out\n──────────────\nend"),
        ("the end" + PROMPT, f"{printed.CUT}\nthe end"),
        ("Aider v0.86.2\nsomething else" + PROMPT, NO_OUTPUT),
    ],
    ids=["joined-rows", "no-pretty", "scrolled", "wiped"],
)
def test_output_is_found_however_it_is_drawn(fresh, shown, output):
    fresh.show("\n#### /run make  \n", shown)
    assert results(fresh.turn("/run make")) == [("make", None, output)]


def test_a_message_of_many_lines_is_one_notice(fresh):
    assert len(fresh.show("\n#### /ls  \n> one  \n", "> /ls\none", busy=True).new()) == 1
    notice, _ = fresh.show("> two  \n", "> /ls\none\ntwo" + PROMPT).new()
    assert (type(notice), notice.text) == (Notice, "one\ntwo")


def test_what_its_diff_command_prints_is_a_step(fresh):
    fresh.show("\n#### /diff  \n> Diff since 1a2...  \n", "> /diff\nDiff since 1a2...\n+b" + PROMPT)
    assert results(fresh.turn("/diff")) == [("since 1a2", True, "+b")]


def test_ctrl_c_at_the_prompt_does_not_interrupt_the_turn_before(fresh):
    fresh.show(f"\n#### go  \n\ngone\n\n{USAGE}>  \n>  \n> ^C again to exit  \n", PROMPT)
    assert brief(fresh.turn("go")[-1]) == ("End", "done")


@pytest.mark.parametrize(
    ("reply", "new", "patch"),
    [
        ("a.py\n```\nall\n```", "all\n", None),
        ("```diff\n--- a.py\n+++ a.py\n@@ ... @@\n-a\n+b\n```", None, "@@ ... @@\n-a\n+b\n"),
    ],
)
def test_an_edit_in_another_format_has_its_text(fresh, reply, new, patch):
    fresh.show(f"\n#### go  \n\n{reply}\n\n{USAGE}> Applied edit to a.py  \n", PROMPT)
    (edit,) = (step for step in fresh.turn("go") if isinstance(step, Edit))
    assert (edit.new, edit.patch) == (new, patch)


def test_vitals_follow_its_notes_and_its_prompt(worked):
    def vitals(logged, prompt):
        return worked.show(logged, prompt).adapter.vitals(worked.seen)

    assert vitals("", "ask>") == Vitals("ask", "openai/main", 3108, 0)
    used = "> Tokens: 250k sent, 2k cache hit, 10 received.  \n"
    assert vitals(f"\n#### a  \n\nb\n\n{used}", "whole multi>") == Vitals(
        "code", "openai/main", 250_010, 25
    )
    switched = "> Model: other with diff edit format  \n"
    assert vitals(CLEAR + switched, "architect>") == Vitals("architect", "other", 0, None)


@pytest.mark.parametrize(
    ("logged", "shown", "text"),
    [
        ("", "Tokens: 1 sent\n> say it\n\nI say it\n> a quote", "I say it\n> a quote"),
        ("", "> say it\n\n   ░█      Waiting for openai/main", ""),
        ("", "> say it\n\n──────────────\n► THINKING\n\nhm", "hm"),
        ("", "all of\nthe screen", "all of\nthe screen"),
        ("> Retrying in 1 seconds...  \n", "> say it\nRetrying in 1\nseconds...\nagain", "again"),
        (f"\nI say it\n\n{USAGE}", "> say it\n\nI say it\n\nTokens: 1 sent, 1 received.", ""),
        (f"\nx\n\n{USAGE}> Applied edit to a  \n", "Applied edit to a\na linter's words", ""),
    ],
)
def test_only_the_models_text_is_being_written(fresh, logged, shown, text):
    fresh.show("\n#### say it  \n" + logged, shown, busy=True)
    assert fresh.adapter.writing(fresh.seen) == text
    assert list(fresh.seen.watch) == [fresh.path]


def test_a_search_of_earlier_prompts_is_a_menu(fresh):
    assert fresh.show("", "> earlier\n(reverse-i-search)`e': earlier").seen.state is State.WAITING


def archive(folder):
    return list(Aider.archive(folder, {"HOME": str(folder)}))


def prompts(conversation):
    return [turn.prompt for turn in conversation.turns()][::-1]


@pytest.mark.parametrize("picked", ["apples", "pears", "plums"])
def test_a_resume_restores_the_picked_conversation_and_no_other(tmp_path, picked):
    def said(text):
        return f"\n#### /add {text}  \n> Added  \n\n#### {text}  \n\nOn {text}\n\n{USAGE}"

    history = written.run() + said("apples") + CLEAR + said("pears")
    history += written.run(day=2) + said("plums") + written.run(day=3) + "\n#### /help  \n"
    (tmp_path / HISTORY_NAME).write_text(history)
    titles = {one.title(): one for one in archive(tmp_path)}
    assert list(titles) == ["plums", "pears", "apples"]

    arguments = Aider.resume_arguments(titles[picked])
    copy = tmp_path / arguments[1]
    assert set(re.findall(r"apples|pears|plums", copy.read_text())) == {picked}
    running = Running(tmp_path, *arguments, started=titles["plums"].started + 3600)
    running.path = copy
    running.show(written.run(day=4), PROMPT)
    live = running.adapter.conversation()
    assert live.newest().time == titles[picked].newest().time
    running.show(said("more"), PROMPT)

    newest, *others = archive(tmp_path)
    assert (newest.id, prompts(newest), prompts(live)) == (live.id, *[[picked, "more"]] * 2)
    assert {one.title() for one in others} == set(titles) - {picked}
    assert Aider.resume_arguments(newest) == arguments
    assert (tmp_path / HISTORY_NAME).read_text() == history

    running.show(CLEAR + said("figs"), PROMPT)
    figs, earlier, *_ = archive(tmp_path)
    assert (figs.id, live.title(), prompts(earlier)) == (live.id, "figs", [picked, "more"])
    assert "figs" not in (tmp_path / Aider.resume_arguments(earlier)[1]).read_text()


def test_a_conversation_that_is_open_is_not_resumed_twice(tmp_path, monkeypatch):
    (past,) = written.runs(tmp_path, written.run(("a", "1", USAGE)))
    monkeypatch.setattr(resuming, "writers", lambda _: ["another"])
    with pytest.raises(LlmError, match="has this conversation open"):
        Aider.resume_arguments(past)


@pytest.mark.parametrize("program", ["aider", "wrapper"])
def test_the_stand_in_shell_notes_a_status_and_changes_nothing(tmp_path, monkeypatch, program):
    env = {"SHELL": "/bin/sh", "PATH": os.defpath, "HOME": str(tmp_path)}
    env |= {"XDG_STATE_HOME": str(tmp_path), "LAZY_LLM_RUNTIME_DIR": str(tmp_path / "run")}
    monkeypatch.setattr(os, "environ", env)
    monkeypatch.chdir(tmp_path)
    start.note_statuses([program])
    assert env["SHELL"] == (env[shell.STAND_IN] if program == "aider" else "/bin/sh")

    command = 'echo "$SHELL" $LAZY_LLM_SHELL\nexit $(wc -l <.aider.chat.history.md)'
    for lines in (0, 2):
        (tmp_path / HISTORY_NAME).write_text("12345" + "\n" * lines)
        argv = [env[shell.STAND_IN], "-i", "-c", command]
        done = subprocess.run(
            argv, env=env, input="", capture_output=True, text=True, start_new_session=True
        )
        assert (done.returncode, done.stdout) == (lines, "/bin/sh\n")
    assert [shell.status(env, command, offset) for offset in (0, 5, 7)] == [0, 2, None]
