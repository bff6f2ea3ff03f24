"""Aider's past runs, in the shapes that its releases have written, and its settings files."""

import codecs

import pytest

from lazy_llm.agents.aider import past
from lazy_llm.agents.aider.adapter import Aider
from lazy_llm.agents.aider.entered import Entered
from lazy_llm.agents.aider.journal import Journal
from lazy_llm.agents.aider.settings import HISTORY_NAME, INPUTS_NAME, Settings
from lazy_llm.conversation import search
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.service import archive

USAGE = "> Tokens: 1 sent, 1 received.  \n"
UNKNOWN = "> Unexpected error: something broke  \n"


def run(*turns, version="0.86.2", day=1):
    """Each turn is a prompt, a reply and the notes after it."""
    header = f"\n# aider chat started at 2026-03-{day:02} 10:00:00\n\n> Aider v{version}  \n"
    return header + "".join(
        f"\n#### {prompt}  \n\n{reply}\n\n{notes}" for prompt, reply, notes in turns
    )


def runs(folder, text):
    (folder / HISTORY_NAME).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(Aider.archive(folder, {"HOME": str(folder)}))


def replies(folder, text):
    return [[turn.response for turn in one.turns()][::-1] for one in runs(folder, text)][::-1]


def test_an_unknown_note_joins_neither_replies_nor_runs(tmp_path):
    first = run(
        ("a", "1", UNKNOWN),
        ("b", "```py\ncut", UNKNOWN),
        ("c", "```py\n3\n```", "> Error:\n\ndetail  \n"),
    )
    assert replies(tmp_path, first + run(("d", "4", USAGE))) == [
        ["1", "```py\ncut", "```py\n3\n```"],
        ["4"],
    ]


def test_a_release_that_counts_no_tokens_is_read(tmp_path):
    failed = (
        "> The LLM did not conform to the edit format.  \n\nagain\n\n> Applied edit to a.py  \n"
    )
    text = run(
        ("a", "1\n\n#### heading\n\n> quote", ""),
        ("b", "2", failed),
        ("c", "3", ""),
        version="0.37.0",
    )
    assert replies(tmp_path, text) == [["1\n\n#### heading\n\n> quote", "2\n\nagain", "3"]]


def test_a_history_in_a_fence_is_part_of_its_reply(tmp_path):
    quoted = "```\ntext\n\n> a note  \n\n#### a prompt  \n\ntext\n```"
    assert replies(tmp_path, run(("a", quoted, USAGE))) == [[quoted]]


def test_the_input_history_tells_a_heading_from_a_prompt(tmp_path):
    (tmp_path / INPUTS_NAME).write_text(
        "".join(f"\n# 2026-03-01 10:00:00\n+{prompt}\n" for prompt in "abcd")
    )
    lookalike = "text\n\n> a quote  \n\n#### a heading  \n\ntext"
    text = run(
        ("a", lookalike, USAGE),
        ("b", "2", ""),
        ("c", "3", "> Error:\n\ndetail  \n"),
        ("d", "4", USAGE),
    )
    assert replies(tmp_path, text) == [[lookalike, "2", "3", "4"]]


def test_a_file_that_was_saved_elsewhere_reads_the_same(tmp_path):
    data = (run(("a", "1\n2", USAGE)) + run(("b", "3", USAGE))).encode()
    headless = data[data.index(b"\n####") :]
    for saved in (data.replace(b"\n", b"\r\n"), codecs.BOM_UTF8 + data, data.lstrip(), headless):
        assert replies(tmp_path, saved) == [["1\n2"], ["3"]]


@pytest.mark.parametrize(
    "damaged", ["\n#### b  \n\n2\n<usage/>  \n", "> trimmed\n\n#### b\n\n2\n\n"]
)
def test_a_refusal_names_its_file_and_run_and_hides_no_other(tmp_path, damaged):
    text = (
        run(("a", "quince 1", USAGE)) + run(day=2) + damaged + run(("c", "quince 3", USAGE), day=3)
    )
    pasts, problems = [archive.Past("aider", one) for one in runs(tmp_path, text)], []
    found = archive.find(pasts, search.parse("quince"), problems.append)
    assert [match.passage.text for match in found] == ["quince 3", "quince 1"]
    [problem] = problems
    assert f"{tmp_path / HISTORY_NAME}: the run that started at 2026-03-02 10:00:00" in problem

    restored = (
        turn
        for turn, _, _ in past.restored(
            Journal(tmp_path / HISTORY_NAME, Entered()), len(text), "utf-8"
        )
    )
    assert next(restored).caveat is None
    assert "2026-03-02" in next(restored).caveat
    with pytest.raises(NotUnderstood, match="2026-03-02"):
        next(restored)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".aider.conf.yml", '\ufeff"chat-history-file": "a\\x20b.md"\r\n'),
        (".aider.conf.yml", "{chat-history-file: a b.md, read: [x]}"),
        (".aider.conf.yml", "chat-history-file:\n  a b.md\nlint-cmd: |\n  chat-history-file: no\n"),
        (
            ".env",
            '\ufeffB=b\r\nAIDER_CHAT_HISTORY_FILE="${A:-a} ${B}.md"\r\n'
            'X="\nAIDER_CHAT_HISTORY_FILE=no"\n',
        ),
    ],
)
def test_settings_files_are_read_in_any_spelling(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert Settings([], tmp_path, {"HOME": str(tmp_path)}).history == tmp_path / "a b.md"


@pytest.mark.parametrize(
    "text", ["chat-history-file: [", "- a", "chat-history-file: ~", 'chat-history-file: "\\0"']
)
def test_a_config_that_names_no_file_leaves_the_usual_one(tmp_path, text):
    (tmp_path / ".aider.conf.yml").write_text(text)
    assert Settings([], tmp_path, {"HOME": str(tmp_path)}).history == tmp_path / HISTORY_NAME


@pytest.mark.parametrize("value", ["/dev/null", "/dev/stderr", "", "."])
def test_a_history_that_is_no_file_is_named_as_the_cause(tmp_path, value):
    settings = Settings([f"--chat-history-file={value}"], tmp_path, {"HOME": str(tmp_path)})
    assert "its chat-history-file is /" in settings.unrecorded
