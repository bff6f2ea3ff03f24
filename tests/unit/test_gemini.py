import json
import os
import subprocess
import time
from dataclasses import replace
from datetime import datetime, timezone

import pytest

from lazy_llm.agents.contract import Seat
from lazy_llm.agents.gemini import display, mentions
from lazy_llm.agents.gemini.adapter import Gemini
from lazy_llm.agents.gemini.answering import Answerer
from lazy_llm.agents.gemini.binding import Binding
from lazy_llm.agents.gemini.keymap import Keymap
from lazy_llm.agents.gemini.manifest import PROCESS
from lazy_llm.agents.gemini.store import Store
from lazy_llm.agents.gemini.transcript import Transcript
from lazy_llm.agents.observation import Observation
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.questions.request import Answers, Item, Pick, Questions
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply

RECORDED = FIXTURES / "gemini" / "transcript.jsonl"
EMPTY = " >   Type your message or @path/to/file"
RULE = "─" * 40
REOPEN = {"$set": {"sessionId": "s"}}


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
    shots = screens("gemini", name)
    assert {(sight.state, sight.draft) for sight in map(display.read, shots)} == {(state, draft)}
    assert name == "busy" or {display.read(replace(shot, title="")).state for shot in shots} == {
        state
    }


@pytest.mark.parametrize(
    ("lines", "state", "draft"),
    [
        (["shell$ "], None, ""),
        ([" > an earlier prompt", "✦ its reply"], None, ""),
        ([RULE, " * abc", "", "   > def", RULE, " workspace"], State.READY, "abc\n\n> def"),
        ([" ⠹ Thinking... (esc to cancel, 1s)", RULE, EMPTY], State.BUSY, ""),
        (["✦ It says", "  ⠹ Thinking... (esc to cancel, 1s)", RULE, EMPTY], State.READY, ""),
        ([RULE, " !   Type your shell command"], State.WAITING, ""),
        ([RULE, " >   Press 'i' for INSERT mode."], State.READY, ""),
        ([" > /resume", " Chat Sessions (2 total)", " ❯ #1"], State.WAITING, ""),
    ],
)
def test_other_screens(lines, state, draft):
    sight = display.read(Screen.of("\n".join(lines), "◇  Ready (project)"))
    assert (sight.state, sight.draft) == (state, draft)


@pytest.mark.parametrize(
    ("line", "interactive"),
    [
        ("node /usr/bin/gemini -m flash", True),
        ("node --max-old-space-size=8 /x/gemini-cli/bundle/gemini.js --resume", True),
        ("node /x/@google/gemini-cli/dist/index.js", True),
        ("gemini -p hello", False),
        ("gemini --acp", False),
        ("gemini mcp list", False),
        ("vim gemini", False),
    ],
)
def test_only_the_interactive_program_is_an_agent(line, interactive):
    assert PROCESS(line.split()) is interactive


def test_enter_is_repeated_only_once_the_first_has_been_read(tmp_path):
    agent = Gemini(
        Seat(Process(0, 0), None, AgentOptions(), tmp_path, {"HOME": str(tmp_path)}, lambda: None)
    )

    def seen(*box):
        return Observation(State.READY, screen=Screen.of("\n".join([RULE, *box, RULE])))

    repeats = agent.plan(Prompt(text="hello"), seen(" > "), None).repeats
    assert not repeats(seen(" > hello"), seen(" > hello"))
    assert repeats(seen(" > hello"), seen(" > hello", ""))


def stamp(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat()


def prompt(name, text=None, at=100, **fields):
    return {
        "id": name,
        "timestamp": stamp(at),
        "type": "user",
        "content": [{"text": text or name}],
        **fields,
    }


def said(name, text=None, at=100, **fields):
    return {
        "id": name,
        "timestamp": stamp(at),
        "type": "gemini",
        "content": text or name,
        "model": "m",
        **fields,
    }


def copy(name, text):
    return {"id": name, "timestamp": stamp(100), "type": "gemini", "content": [{"text": text}]}


def write(path, *records):
    with open(path, "a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def history(tmp_path, *records):
    return [
        (turn.prompt, turn.response)
        for turn in Transcript(write(tmp_path / "s.jsonl", *records)).turns()
    ]


def test_the_recorded_transcript():
    turns = list(Transcript(RECORDED).turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[-1].response) == (reply("markers"), reply("rich"))
    assert turns[1].response == "I will create the file."
    assert all(turn.done for turn in turns)


def test_a_cut_line_and_an_unknown_record_are_skipped(tmp_path):
    path = write(tmp_path / "s.jsonl", prompt("a"), {"$future": 1}, said("A"), prompt("b"))
    path.write_text(path.read_text() + json.dumps(said("B"))[:30])
    assert [(turn.response, turn.done) for turn in Transcript(path).turns()] == [
        ("", False),
        ("A", True),
    ]


@pytest.mark.parametrize(
    "records",
    [
        [{"event": "said", "words": "A"}],
        [prompt("a"), {"id": "A", "type": "assistant", "content": "A"}],
        [prompt("a"), said("A") | {"content": {"blocks": []}}],
    ],
)
def test_an_unknown_format_is_reported(tmp_path, records):
    with pytest.raises(NotUnderstood):
        history(tmp_path, *records)


def test_a_turn_holds_each_text_once_and_only_what_was_typed(tmp_path):
    typed = prompt("a", "expanded", displayContent=[{"text": "/mine"}])
    result = prompt("r") | {"content": [{"functionResponse": {}}]}
    calls = said("A", toolCalls=[{"id": "c"}])
    records = [prompt("0", "<session_context>"), typed, said("A"), calls, calls, result, said("B")]
    assert history(tmp_path, *records) == [("/mine", "A\n\nB")]


COMPRESSED = [
    *(prompt("a"), said("A"), prompt("b"), said("B"), prompt("c"), said("C"), REOPEN),
    *(prompt("summary"), copy("ok", "Got it."), prompt("c2", "c"), copy("C2", "C")),
    {"$patch": {"removeIds": ["a", "A", "b", "B", "c", "C"]}},
]


@pytest.mark.parametrize(
    ("after", "left"),
    [
        ([], "cba"),
        ([prompt("d"), said("D")], "dcba"),
        ([prompt("d"), said("D"), {"$rewindTo": "d"}], "cba"),
        ([prompt("d"), said("D"), {"$rewindTo": "c2"}, prompt("e"), said("E")], "eba"),
        (
            [
                prompt("d"),
                said("D"),
                {"id": "i", "type": "info", "content": "Request cancelled."},
                {"$rewindTo": "d"},
            ],
            "dcba",
        ),
    ],
)
def test_compressing_and_cancelling_keep_history_and_rewinding_cuts_it(tmp_path, after, left):
    assert history(tmp_path, *COMPRESSED, *after) == [(name, name.upper()) for name in left]


def test_a_failed_prompt_is_on_record_and_done(tmp_path):
    turn = Transcript(write(tmp_path / "s.jsonl", prompt("a"), {"$rewindTo": "a"})).newest()
    assert (turn.prompt, turn.response, turn.done) == ("a", "", True)


def test_a_patch_gives_back_what_the_record_left_out(tmp_path):
    patch = {
        "$patch": {
            "updates": [
                {"id": "A", "content": [{"text": "hm", "thought": True}, {"text": "x <!-- y -->"}]}
            ]
        }
    }
    assert history(tmp_path, prompt("a"), said("A", "x"), patch) == [("a", "x <!-- y -->")]


class Folder:
    """A project's sessions, and the terminal of one process."""

    def __init__(self, root, started=50, resumes=False):
        self.chats = root / ".gemini/tmp/slug/chats"
        self.chats.mkdir(parents=True)
        (root / ".gemini/projects.json").write_text(json.dumps({"projects": {str(root): "slug"}}))
        self.lines, self.reads = [], 0
        self.binding = Binding(
            Store(root, {"GEMINI_CLI_HOME": str(root)}), started, resumes, self.scrollback
        )

    def scrollback(self):
        self.reads += 1
        return self.lines

    def write(self, name, at, *texts):
        path = self.chats / f"session-{name}.jsonl"
        for text in texts:
            write(
                path,
                *(
                    [prompt(text, at=at), said(f"Re {text}", at=at)]
                    if isinstance(text, str)
                    else [text]
                ),
            )
        os.utime(path, (at, at))

    def shows(self, *prompts, box=EMPTY):
        self.lines = [line for text in prompts for line in (f" > {text}", f"✦ Re {text}")] + [
            RULE,
            box,
        ]
        session = self.binding.current()
        return session and session.id.removeprefix("session-")


def test_a_process_is_followed_through_clear_and_resume(tmp_path):
    folder = Folder(tmp_path)
    folder.write("first", 100, "hello")
    assert folder.shows("hello") == folder.shows() == "first"  # as after Ctrl+L
    assert folder.reads == 1
    folder.write("second", 200, prompt("0", "<session_context>", at=200))
    assert folder.shows("hello") == "first"
    assert folder.shows() is None
    folder.write("second", 300, "hello")
    assert folder.shows("hello") == "second"
    folder.write("second", 400, "more")
    assert folder.shows("hello", "more") == "second"
    folder.write("first", 500, REOPEN)
    assert folder.shows("hello") == "first"


def test_a_first_turn_is_kept_when_output_has_pushed_its_prompt_away(tmp_path):
    folder = Folder(tmp_path)
    folder.write("first", 100, prompt("hello"))
    assert folder.shows("hello") == folder.shows() == "first"
    folder.write("second", 200, prompt("0", "<session_context>", at=200))
    assert folder.shows() is None
    (folder.chats / "session-second.jsonl").unlink()  # as the next copy to start does
    assert folder.shows() is None


def test_a_resumed_process_is_awaited_and_known_by_its_summary_alone(tmp_path):
    now = time.time()
    folder = Folder(tmp_path, now, resumes=True)
    folder.write(
        "old",
        100,
        "a",
        REOPEN,
        prompt("summary"),
        copy("ok", "Got it."),
        {"$patch": {"removeIds": ["a"]}},
    )
    folder.write("spare", now + 1, prompt("0", "<session_context>", at=now + 1))
    assert folder.shows() is None
    assert folder.binding.patience
    folder.write("old", now + 2, REOPEN)
    assert folder.shows("summary") == "old"
    assert not folder.binding.patience


def test_the_session_of_another_copy_is_never_taken(tmp_path):
    folder = Folder(tmp_path)
    folder.write("other", 100, "e")
    assert folder.shows() is None
    assert folder.shows(box=" > e") is None
    with pytest.raises(NotUnderstood):
        folder.shows("else")
    folder.write("ours", 200, "else", "both")
    folder.write("other", 201, "both")
    assert folder.shows("else", "both") == "ours"


@pytest.mark.parametrize(
    ("content", "description", "hint"),
    [
        (b'description = "Say \\"h\\u00e9\\"" # why\nprompt = "{{args}}"', 'Say "hé"', "arguments"),
        (
            b"\xef\xbb\xbfprompt = '''\r\ndescription = 'no'\r\n'''\r\ndescription = 'C:\\new'",
            "C:\\new",
            None,
        ),
        (b'description = """\nTwo\nlines"""\nprompt = "x"', "Two lines", None),
        (b'prompt = """\nFirst line\nnever closed', "", None),
        (b'"prompt" = """\nFirst line\nsecond"""\n[other]\ndescription = "no"', "First line", None),
        (b'description = 3\nprompt = "x" # {{args}}', "x", None),
        (b"\xff\x00 not TOML", "", None),
    ],
)
def test_a_command_file_is_listed_however_it_was_saved(tmp_path, content, description, hint):
    folder = tmp_path / "home/.gemini/commands/git"
    folder.mkdir(parents=True)
    (folder / "x.toml").write_bytes(content)
    found = {
        one.name: one
        for one in Gemini.commands(tmp_path, {"GEMINI_CLI_HOME": str(tmp_path / "home")})
    }["/git:x"]
    assert (found.description, found.hint, found.source) == (description, hint, "user")


@pytest.mark.parametrize("git", [False, True])
@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("@property and bob@example.com", None),
        ("@fixture", None),  # only in a folder that it does not search
        ("see @src/Params.py:3, then\n@src/my\\ notes.md.", None),
        ("@param x, by bob@example.com", r"\@param x, by bob\@example.com"),
        ("@src/Params.py @other `@src`", r"@src/Params.py \@other `\@src`"),
        ("```\n@src\n@@ -1 +1 @@\n```\n@src", "```\n\\@src\n\\@\\@ -1 +1 \\@\\@\n```\n@src"),
        (r"\@param", None),
        ("@" + "x" * 5000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_at_sign_is_escaped_only_where_a_file_would_be_found(tmp_path, git, text, sent):
    for name in ("src/Params.py", "src/my notes.md", "node_modules/fixture.js"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    if git:
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
        (tmp_path / ".gitignore").write_text("node_modules\n")
    assert mentions.shield(text, tmp_path) == (sent or text)


class InstantQuestion:
    """A free-text question that draws at once.

    Like Gemini CLI, it takes an Enter close on a paste as a newline.
    """

    def __init__(self):
        self.text, self.pasted, self.answer = "", 0, None

    def paste(self, text):
        self.text, self.pasted = self.text + text, time.monotonic()

    def press(self, key):
        assert key == b"\r"
        if time.monotonic() - self.pasted > 0.03:
            self.answer = self.text

    def look(self, test):
        screen = Screen.of("" if self.answer else f"╭──╮\n│ Which name? │\n│ > {self.text} │\n╰──╯")
        assert test(screen), screen.text
        return screen


def test_a_typed_answer_is_submitted_however_soon_it_is_drawn(tmp_path):
    question = InstantQuestion()
    asked = Questions("1", (Item("Which name?", "Name", ()),))
    keymap = Keymap(tmp_path)
    Answerer(question, question.look, display.dialog, keymap, keymap.submit).settle(
        asked, Answers((Pick(text="orders"),))
    )
    assert question.answer == "orders"
