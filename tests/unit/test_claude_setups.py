"""Claude Code with people's own settings, and with its subagents and background sessions."""

import json
import os
import time
from types import SimpleNamespace

import pytest

from lazy_llm.agents.claude import display, hooks, loading, prompts, store
from lazy_llm.agents.claude.adapter import Claude
from lazy_llm.agents.claude.keymap import CTRL_C, Keymap
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.agents.contract import Seat
from lazy_llm.agents.observation import Context
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import NotUnderstood, Unrecorded
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import screens

RULE = "─" * 40


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")


def box(above="", top=RULE, below="", title=""):
    return Screen.of(f"{above}\n{top}\n❯\u00a0\n{RULE}\n  {below}", title)


class Copy:
    """An adapter on this process, with made-up files and screen."""

    def __init__(self, folder):
        self.folder, self.env, self.screen = folder, {"CLAUDE_CONFIG_DIR": str(folder)}, box()
        self.began = time.time() * 1000

    def agent(self):
        terminal = SimpleNamespace(screen=lambda: self.screen, label="%1", ways_in="%1")
        return Claude(
            Seat(Process.current(), terminal, AgentOptions(), self.folder, self.env, lambda: None)
        )

    def session(self, name, file=None, **fields):
        base = {"pid": os.getpid(), "sessionId": name, "startedAt": self.began, "status": "idle"}
        write(self.folder / "sessions" / f"{file or os.getpid()}.json", base | fields)

    def job(self, job, **fields):
        self.session(job, file=job, jobId=job, **fields)
        write(self.folder / "jobs" / job / "state.json", {"sessionId": job, "name": f"job {job}"})


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.setenv("LAZY_LLM_RUNTIME_DIR", str(tmp_path / "run"))
    return Copy(tmp_path)


@pytest.mark.parametrize(
    ("name", "why"), [("subagent", Why.SUBAGENT), ("agents", Why.VIEW), ("renamed", Why.OTHER)]
)
def test_recorded_views(name, why):
    state = State.READY if why is Why.OTHER else State.WAITING
    assert {(sight.state, sight.why) for sight in map(display.read, screens("claude", name))} == {
        (state, why)
    }


@pytest.mark.parametrize(
    "top", ["──── fix-auth-token-refreshing ─", " a-very-long… ─", "── ❯ ─ 日本語 ─"]
)
def test_no_name_hides_the_box(top):
    assert display.read(box(top=top, below=RULE)).state is State.READY


@pytest.mark.parametrize("line", ["esc to interrupt", "◯ main", "esc to cancel"])
def test_a_status_line_fakes_no_state(copy, line):
    copy.session("one")
    assert copy.agent().observe(box(below=line), Context(time.time())).state is State.READY


def test_the_job_in_view_is_followed(copy):
    copy.session("old", parkedJobId="a")
    copy.job("a", unwatched=True)
    copy.job("b")  # another terminal shows it
    copy.screen = screens("claude", "agents")[0]
    agent = copy.agent()
    assert agent.conversation().id == "a"
    copy.job("c")
    copy.screen = box(title="job c")
    assert agent.conversation().id == "c"
    (copy.folder / "sessions" / "c.json").unlink()
    copy.screen = screens("claude", "agents")[0]
    assert agent.conversation().id == "c"
    copy.job("d")
    copy.screen = box()
    with pytest.raises(NotUnderstood, match="any of several"):
        agent.conversation()


def test_a_job_with_no_process_is_not_mistaken_for_the_old_conversation(copy):
    copy.session("old", parkedJobId="a")
    write(copy.folder / "jobs" / "a" / "state.json", {"sessionId": "new"})
    assert copy.agent().conversation().id == "new"


PROMPT = {"type": "user", "origin": {"kind": "human"}, "message": {"content": "go"}}
SAID = {"type": "assistant", "message": {"content": "done", "stop_reason": "end_turn"}}
END = {"type": "system", "subtype": "turn_duration"}
OUTPUT = {"type": "system", "subtype": "local_command"}


@pytest.mark.parametrize(
    ("records", "prompted", "above", "state"),
    [
        ([PROMPT, SAID, END], 5, "", State.READY),
        ([PROMPT, SAID, END, OUTPUT], 5, "", State.READY),
        ([PROMPT, SAID, END], 15, "", State.BUSY),  # the next prompt is not on record yet
        ([PROMPT, SAID, END], 5, "✻ Compacting conversation…", State.BUSY),
        ([PROMPT, SAID], 5, "", State.BUSY),  # a Stop hook may go on with it
        ([PROMPT, OUTPUT], 5, "", State.BUSY),
        ([PROMPT], 5, "✻ Waiting for 1 background agent to finish", State.READY),
        # A spinner's verb.
        ([PROMPT], 5, "✻ Waiting for 1 background agent to finish…", State.BUSY),
        ([PROMPT], 5, "● Waiting for 1 background agent to finish", State.BUSY),
    ],
)
def test_a_busy_session_is_ready_once_its_main_turn_is_over(copy, records, prompted, above, state):
    copy.session("one", status="busy", statusUpdatedAt=1000, promptedAt=prompted * 1000)
    stamp = {"timestamp": "1970-01-01T00:00:10Z"}
    lines = (json.dumps(one | stamp | {"uuid": str(at)}) + "\n" for at, one in enumerate(records))
    write(store.transcript_path(copy.env, copy.folder, "one"), "".join(lines))
    assert copy.agent().observe(box(above), Context(time.time())).state is state


def test_what_turns_the_transcript_off_is_named(copy):
    copy.session("one")
    copy.env["CLAUDE_CODE_CHILD_SESSION"] = "1"
    assert copy.agent().conversation().id == "one"
    copy.screen = box(below="⚠ Transcript saving is off — inherited…")
    with pytest.raises(Unrecorded, match="CHILD_SESSION"):
        copy.agent().conversation()
    write(copy.folder / "settings.json", {"env": {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "true"}})
    with pytest.raises(Unrecorded, match="SKIP_PROMPT_HISTORY"):
        copy.agent().conversation()


@pytest.mark.parametrize(
    ("text", "state", "draft"),
    [
        ("manual mode on\n$", State.READY, ""),
        ("manual mode on\n$\u00a0 two\n$", State.READY, "two\n$"),
        ("$\u00a0 /co\n[37 suggestions]", State.READY, "/co"),
        ("◯ main\n●  general-purpose Think running\n Think\n$", State.WAITING, ""),
        ("! for shell mode\n!", None, ""),
    ],
)
def test_screen_reader_mode(text, state, draft):
    sight = display.read_plain(Screen.of(text))
    assert (sight.state, sight.draft) == (state, draft)


def keymap(folder, bindings, context="Chat"):
    write(
        folder / "keybindings.json",
        {"bindings": [None, {"context": context, "bindings": bindings}]},
    )
    return Keymap(folder)


@pytest.mark.parametrize(
    ("bindings", "submit", "interrupt"),
    [
        ({}, b"\r", b"\x1b"),
        ({"enter": None, "escape": None}, b"\r", CTRL_C),
        ({"Return": "chat:newline"}, b"\x18\r", b"\x1b"),
        (
            {"enter": "chat:newline", "ctrl+enter": "chat:submit", "Alt+Enter": "chat:submit"},
            b"\x1b\r",
            b"\x1b",
        ),
        (
            {"esc": "chat:stash", "ctrl+q": "chat:cancel", "hyper+x": 1, "": "chat:submit"},
            b"\r",
            b"\x11",
        ),
    ],
)
def test_rebound_keys(tmp_path, bindings, submit, interrupt):
    keys = keymap(tmp_path, bindings)
    assert (keys.submit(), keys.interrupt(vim_mode=False)) == (submit, interrupt)
    assert keys.interrupt(vim_mode=True) != b"\x1b"


def test_no_key_is_guessed(tmp_path):
    with pytest.raises(LlmError, match="no key for chat:submit"):
        keymap(tmp_path, {"enter": "chat:newline", "ctrl+x enter": None}).submit()
    with pytest.raises(LlmError, match="no key to close"):
        keymap(tmp_path, {"escape": "confirm:yes"}, "Confirmation").decline()
    with pytest.raises(LlmError, match="rebinds the key 1"):
        keymap(tmp_path, {"1": "select:next"}, "Select").first_option()


def test_bindings_that_claude_code_ignores_are_ignored(tmp_path):
    write(
        tmp_path / "keybindings.json",
        '// mine\n{"bindings": [{"context": "Chat", "bindings": {"escape": null}}]}',
    )
    assert Keymap(tmp_path).interrupt(vim_mode=False) == b"\x1b"


def test_settings_go_by_rank(tmp_path):
    def vim_mode(*argv):
        return Settings(argv, tmp_path / "project", {"HOME": str(tmp_path)}).vim_mode()

    write(tmp_path / ".claude.json", {"editorMode": "vim"})
    assert vim_mode()
    write(tmp_path / "project/.claude/settings.local.json", {"editorMode": "normal"})
    assert not vim_mode()
    assert vim_mode('--settings={"editorMode": "vim"}')


def test_why_the_hook_cannot_run(tmp_path, monkeypatch):
    def obstacle(*argv, **env):
        env["CLAUDE_CONFIG_DIR"] = str(tmp_path)
        return loading.obstacle(Settings(argv, tmp_path, env), env)

    monkeypatch.setenv(loading.FOLDERS_VARIABLE, "/mine")
    launch = Claude.launch(["claude"], True)
    assert launch.env[loading.FOLDERS_VARIABLE] == f"/mine:{hooks.PLUGIN}"
    assert obstacle(*launch.argv) is obstacle(**launch.env) is None
    assert ":Llm setup claude" in obstacle()
    write(tmp_path / "settings.json", hooks.settings_with_hook(tmp_path / "settings.json"))
    assert obstacle() is None
    assert "disableAllHooks" in obstacle("--settings", '{"disableAllHooks": true}')


@pytest.mark.parametrize(
    ("text", "pasted"),
    [
        ("DIR/a.png", "DIR/a.png"),
        ("DIR/a.png /usr/bin\nok", "@DIR/a.png /usr/bin\nok"),
        ("see\n\n  DIR/a.png\nok", "see\n\n  @DIR/a.png\nok"),
        ("DIR/a.png 'DIR/b c.PNG'\nok", '@DIR/a.png @"DIR/b c.PNG"\nok'),
        ("DIR/b\\ c.PNG\nok", '@"DIR/b c.PNG"\nok'),
        ("see DIR/a.png\nDIR/missing.png\nok", "see DIR/a.png\nDIR/missing.png\nok"),
    ],
)
def test_an_images_path_stays_in_its_place(tmp_path, text, pasted):
    for name in ("a.png", "b c.PNG"):
        (tmp_path / name).touch()
    assert prompts.escape(text.replace("DIR", str(tmp_path))) == pasted.replace(
        "DIR", str(tmp_path)
    )
