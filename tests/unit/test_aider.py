import itertools
from datetime import datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lazy_llm.agents.aider import confirms, display, journal, run
from lazy_llm.agents.aider.adapter import Aider
from lazy_llm.agents.aider.history import History
from lazy_llm.agents.aider.manifest import PROCESS
from lazy_llm.agents.aider.settings import HISTORY_NAME, Settings
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply

CLOCK = itertools.count(1_750_000_000, 100)
RECORDED = (FIXTURES / "aider" / "transcript.md").read_text(encoding="utf-8")


class Copy:
    """Writes to the history and to a terminal as Aider does."""

    def __init__(self, folder, running):
        self.path, self.rows = folder / HISTORY_NAME, ["Aider v0.86.2", "──"]
        started = next(CLOCK)
        self.process = SimpleNamespace(
            start=started, started_at=lambda: started, alive=lambda: self.process in running
        )
        running.append(self.process)
        self.history = History(run.Run(self.path, self.process, None), "utf-8", False, self.echoes)
        self.write(
            f"\n# aider chat started at {datetime.fromtimestamp(started)}\n\n> Aider v0.86.2  \n"
        )
        self.history.prompted = True
        self.history.refresh()

    def echoes(self):
        return display.echoes(self.rows, working=True)

    def write(self, text):
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(text)

    def note(self, text):
        self.write(f"> {text}".rstrip() + "  \n")

    def prompt(self, text):
        self.rows += [*(f"> {line}" for line in text.split("\n")), ""]
        self.write("\n" + "".join(f"#### {line}  \n" for line in text.split("\n")))
        self.history.idle = False

    def answer(self, text):
        usage = f"Tokens: 2.3k sent, {len(text) // 4} received."
        self.rows += [*(f" {line}" for line in text.split("\n")), "", usage, "──"]
        self.write(f"\n{text}\n\n> {usage}  \n")
        self.history.idle = True

    def ask(self, prompt, text):
        self.prompt(prompt)
        self.answer(text)

    def responses(self):
        return [turn.response for turn in self.history.responses()]


@pytest.fixture
def running(monkeypatch):
    processes = []
    monkeypatch.setattr(run, "writers", lambda _: processes)
    return processes


@pytest.fixture
def lone(tmp_path, running):
    return Copy(tmp_path, running)


@pytest.mark.parametrize(
    ("name", "draft"), [("ready", ""), ("replied", ""), ("draft", "half a thought")]
)
def test_recorded_prompts(name, draft):
    assert {display.box(screen) for screen in screens("aider", name)} == {
        display.Box(draft, multiline=False)
    }


def test_the_recorded_confirm_and_its_subject():
    for screen in screens("aider", "permission"):
        above, confirm = display.split_confirm(screen.lines)
        assert (display.box(screen), confirm) == (None, display.Confirm("Run shell command?", ""))
        assert confirms.subject(RECORDED, above) == "touch made-by-agent.txt"


def test_an_unknown_screen_is_neither_prompt_nor_confirm():
    screen = Screen.of("> earlier\n\nContinue? [y/n]")
    assert (display.box(screen), display.split_confirm(screen.lines)) == (None, None)


def test_a_draft_is_seen_above_the_completion_menu():
    screen = Screen.of("notes.txt\nask multi> one\nask multi> not\n        notes.txt")
    assert display.box(screen) == display.Box("one\nnot", multiline=True)


def test_a_subject_is_whole_and_is_not_another_copys():
    logged = (
        "> Tokens: 1 sent, 1 received.  \n> cat a \\    \n> b        \n"
        "rm -r build  \n> rm -r  \n> build  \n"
    )
    above = ["Tokens: 1 sent, 1 received.", "", "cat a \\", "> b", "rm -r bu", "ild"]
    assert confirms.subject(logged, above) == "cat a \\\n> b\nrm -r build"
    assert confirms.subject("> rm -r build  \n", ["", "sudo rm -r build"]) is None


@pytest.mark.parametrize(
    ("line", "interactive"),
    [
        ("python3 /usr/bin/aider --model x a.py", True),
        ("python -m aider --lint-cmd ruff", True),
        ("aider -m hello", False),
        ("aider --message-file=x", False),
        ("aider --browser", False),
        ("vim aider", False),
    ],
)
def test_only_the_interactive_program_is_an_agent(line, interactive):
    assert PROCESS(line.split()) is interactive


def test_the_history_file_is_found_as_aider_finds_it(tmp_path):
    cwd = tmp_path / "repo" / "src"
    for folder in (cwd, tmp_path / "repo" / ".git", tmp_path / "other" / ".git"):
        folder.mkdir(parents=True)
    env = {"HOME": str(tmp_path)}

    def found(*words):
        return Settings(words, cwd, env).history

    assert found() == found("--read", "../../other") == cwd.parent / HISTORY_NAME
    assert found("../../other") == tmp_path / "other" / HISTORY_NAME
    for folder in (tmp_path, cwd.parent, cwd):
        (folder / ".aider.conf.yml").write_text(
            f"#chat-history-file: no\nchat-history-file: '{folder.name}.md'\n"
        )
        assert found() == cwd / f"{folder.name}.md"
    env["AIDER_CHAT_HISTORY_FILE"] = "variable.md"
    assert found() == cwd / "variable.md"
    (tmp_path / ".env").write_text("AIDER_CHAT_HISTORY_FILE=${HOME}/dotenv.md\n")
    assert found() == tmp_path / "dotenv.md"
    assert found("--chat-history", "word.md") == cwd / "word.md"


def test_the_recorded_transcript_has_a_conversation_for_each_run(tmp_path):
    (tmp_path / HISTORY_NAME).write_text(RECORDED, encoding="utf-8")
    newer, older = (list(one.turns()) for one in Aider.archive(tmp_path, {"HOME": str(tmp_path)}))
    assert [turn.prompt for turn in newer] == PROMPTS
    assert (newer[0].response, newer[-1].response, older[-1].response) == (
        reply("markers"),
        *[reply("rich")] * 2,
    )


def test_a_cut_reply_waits_for_its_end(lone):
    lone.ask("one", "1")
    lone.prompt("two")
    lone.write("\nhalf of")
    assert (lone.responses(), lone.history.newest().done) == (["1"], False)
    lone.write(
        " it\n\n> Tokens: 1k sent, 1 cache write, 2 cache hit, 3 received.\n"
        "Cost: $0.01 message.  \n"
    )
    assert lone.responses() == ["half of it", "1"]


def test_an_unknown_format_is_reported(lone):
    lone.prompt("one")
    lone.write("\nA reply\n<usage/>  \n")
    with pytest.raises(
        NotUnderstood, match=rf"{HISTORY_NAME}: the run that started at 2025-.* not known"
    ):
        lone.responses()


@pytest.mark.parametrize("note", ["> Usage: 5 tokens  \n", "> Oops  \n> Error:\n  at line 1  \n"])
def test_an_unknown_note_neither_loses_replies_nor_joins_them(lone, note):
    lone.prompt("one")
    lone.write(f"\nA reply\n\n> that quotes\n\n{note}")
    assert lone.responses() == ["A reply\n\n> that quotes"]
    lone.prompt("fails")
    lone.write(note)
    lone.ask("two", "2")
    turns = [(turn.prompt, turn.response) for turn in lone.history.turns()]
    assert turns == [("two", "2"), ("fails", ""), ("one", "A reply\n\n> that quotes")]


def test_a_turn_is_all_its_text_and_nothing_else(lone):
    lone.prompt("/architect go")
    lone.prompt("go")
    lone.write("\nbroken o\n\n> litellm.APIError: lost  \n> Retrying in 0.2 seconds...  \n")
    lone.answer("<thinking-content-7b>\n\nhm\n\n</thinking-content-7b>\n\nThe plan")
    lone.ask("The plan", "a bad edit")
    lone.note("# 1 SEARCH/REPLACE block failed to match!\n\n#### not a prompt\nend")
    lone.write("\n#### Add file to the chat? (Y)es/(N)o/(A)ll [Yes]: all  \n")
    lone.answer("a good edit")
    turns = [(turn.prompt, turn.response) for turn in lone.history.turns()]
    assert turns == [("/architect go", "The plan\n\na bad edit\n\na good edit")]


def test_a_reply_to_a_comment_in_a_watched_file_has_no_prompt(lone):
    lone.ask("one", "1")
    lone.note("Processing your request...")
    lone.answer("2")
    assert [(turn.prompt, turn.response) for turn in lone.history.turns()] == [
        ("", "2"),
        ("one", "1"),
    ]


def test_a_reply_that_hit_the_token_limit_ends_there(lone):
    lone.prompt("one")
    lone.write("\nas far as it got\n\n>  \n>  \n> Model x has hit a token limit!  \n")
    lone.ask("two", "2")
    assert lone.responses() == ["2", "as far as it got"]


def test_what_follows_its_exit_is_not_its_own(tmp_path, lone, running):
    lone.ask("one", "1")
    running.clear()
    lone.history.finish()
    Copy(tmp_path, running).ask("two", "2")
    assert lone.responses() == ["1"]


def test_a_deleted_history_starts_again(lone):
    lone.ask("one", "1")
    assert lone.responses() == ["1"]
    lone.path.unlink()
    lone.ask("two", "2")
    assert lone.responses() == ["2"]


def test_the_newest_response_costs_no_read_of_the_oldest(lone, monkeypatch):
    lone.write(
        "".join(
            f"\n#### {n}  \n\n{n} {'x' * 999}\n\n> Tokens: 1 sent, 1 received.  \n"
            for n in range(5000)
        )
    )
    lone.history.refresh()
    sizes, read = [], journal.Journal.read
    monkeypatch.setattr(
        journal.Journal, "read", lambda self, a, b: sizes.append(b - a) or read(self, a, b)
    )
    assert next(lone.history.responses()).prompt == "4999"
    assert sum(sizes) < 1_000_000
    assert [turn.prompt for turn in lone.history.turns()] == [str(n) for n in reversed(range(5000))]


LINES = [
    "text",
    "",
    "#### heading",
    "#### heading  ",
    "> quote",
    "> quote  ",
    ">",
    "```",
    "# aider chat",
    "日本",
]


@settings(deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(LINES), min_size=1).map("\n".join).map(str.strip).filter(bool),
        max_size=4,
    )
)
def test_headings_and_quotes_come_back_exactly(tmp_path_factory, texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "writers", lambda _: [])
        copy = Copy(tmp_path_factory.mktemp("aider"), [])
        for count, text in enumerate(texts, 1):
            copy.ask("go", text)
            assert copy.responses() == texts[:count][::-1]


@settings(deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from(["go", "on", "go on"]), st.booleans()),
        max_size=14,
    )
)
def test_copies_that_share_a_file_never_cross(tmp_path_factory, moves):
    with pytest.MonkeyPatch.context() as patch:
        folder, running = tmp_path_factory.mktemp("aider"), []
        patch.setattr(run, "writers", lambda _: running)
        copies, said = [Copy(folder, running), Copy(folder, running)], [[], []]
        for step, (who, prompt, scrolls) in enumerate(moves):
            copy = copies[who]
            if copy.history.idle:
                copy.prompt(prompt)
            else:
                said[who].insert(0, f"copy {who} at {step}")
                copy.answer(said[who][0])
            if scrolls:
                del copy.rows[:-6]
            for one, own in zip(copies, said, strict=True):
                assert until_doubt(one) == own[: len(until_doubt(one))]


def until_doubt(copy):
    found = []
    try:
        for turn in copy.history.responses():
            found += [turn.response]
    except LlmError:
        pass
    return found


def test_doubt_is_said_and_does_not_last(tmp_path, lone, running):
    other = Copy(tmp_path, running)
    lone.prompt("same")
    other.ask("same", "theirs")
    lone.answer("ours")
    with pytest.raises(LlmError, match="cannot be told from its text"):
        lone.responses()
    lone.ask("next", "ours again")
    assert next(lone.history.responses()).response == "ours again"


def test_an_older_copy_that_has_exited_does_not_cross(tmp_path, lone, running):
    late = Copy(tmp_path, running)
    late.ask("mine", "ours")
    lone.ask("not mine", "theirs")
    running.remove(lone.process)
    attached = History(run.Run(late.path, late.process, None), "utf-8", False, late.echoes)
    assert "theirs" not in [turn.response for turn in attached.turns()]


def test_replies_written_at_the_same_moment_are_not_taken_for_one(tmp_path, lone, running):
    Copy(tmp_path, running).prompt("theirs")
    lone.prompt("ours")
    lone.write("\ntheir reply\n\n")
    lone.answer("our reply")
    assert until_doubt(lone) == []
    lone.note("Tokens: 2.3k sent, 9 received.")
    assert until_doubt(lone) == []


def test_a_prompt_redrawn_on_the_rule_is_a_prompt():
    assert display.box(Screen.of("────────\n───>")) == display.Box("", multiline=False)
    assert display.box(Screen.of("────────\n───ask> half")) == display.Box("half", multiline=False)


@pytest.mark.parametrize("twin", [False, True])
def test_a_sent_prompt_that_a_resize_wiped_is_ours_unless_it_has_a_twin(
    tmp_path, lone, running, twin
):
    other = Copy(tmp_path, running)
    other.ask("same", "theirs")
    lone.history.taken = lone.history.refresh().stop, "same"
    lone.history.witness(final=True)  # as before each send
    lone.ask("same", "ours")
    lone.rows.remove("> same")
    if twin:
        other.ask("same", "theirs again")
    lone.history.seen(idle=True)
    assert lone.responses() == ([] if twin else ["ours"])


def test_a_finished_reply_in_a_shared_file_stays_finished(tmp_path, lone, running):
    Copy(tmp_path, running)
    lone.ask("one", "1")
    lone.history.seen(idle=True)
    lone.history.seen(idle=False)
    assert lone.responses() == ["1"]
