import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.agents.registry import MANIFESTS
from lazy_llm.conversation import code, export, prefilter, search, sides
from lazy_llm.conversation.turns import Fixed, Turn
from lazy_llm.errors import LlmError
from lazy_llm.service import archive, panes
from lazy_llm.system.processes import Process
from tests.harness import records


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("```py title=x\na\n\n\tb\n```", [("py", "a\n\n\tb")]),
        ("````md\n```py\nx\n```\n````", [("md", "```py\nx\n```")]),
        ("~~~\n```\n~~~\ntext\n```c\nopen", [("", "```"), ("c", "open")]),
        ("1. step\n\n   ```sh\n   ls\n     -l\n   ```", [("sh", "ls\n  -l")]),
        ("> ```\n> quoted\n> ```", [("", "quoted")]),
        ("    ```\n    indented code\n    ```\n\n```inline``` text", []),
    ],
)
def test_fences_are_read_as_commonmark_reads_them(markdown, expected):
    assert [(block.language, block.code) for block in code.blocks(markdown)] == expected


def test_a_search_numbers_as_pulls_do_and_minds_case_only_with_a_capital():
    conversation = Fixed(
        [Turn("c", "Pear?", ""), Turn("b", "x", "a\n a pear"), Turn("a", "pear", "y")]
    )
    found = [
        (one.label, *one.hits[0][:2])
        for one in search.passages(conversation, search.parse(r"pear\S*"))
    ]
    assert found == [("unanswered prompt", 1, 0), ("response 1", 2, 3), ("prompt 2", 1, 0)]
    assert len(list(search.passages(conversation, search.parse("Pear")))) == 1


@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize(
    "pattern", ["zanzibar", "ZanziBar", '"x/y"', "日本語", "été", "Été", "nope|zanzibars?"]
)
def test_the_prefilter_finds_a_word_however_it_is_spelled_and_wherever_a_chunk_ends(
    tmp_path, monkeypatch, pattern, escaped
):
    monkeypatch.setattr(prefilter, "CHUNK_BYTES", 7)
    path = tmp_path / "log.jsonl"
    for padding in range(30):
        path.write_text(
            json.dumps("-" * padding + 'ZanziBar "x/y" 日本語 Été', ensure_ascii=escaped),
            encoding="utf-8",
        )
        assert prefilter.Prefilter(search.parse(pattern)).passes([path])
    path.write_text("-" * 100)
    assert not prefilter.Prefilter(search.parse(pattern)).passes([path])


def test_only_files_that_may_match_are_parsed_and_one_fault_hides_nothing(tmp_path):
    class Unreadable(Fixed):
        def turns(self):
            raise LlmError(f"{self.source.name} was parsed")

    pasts = [archive.Past("x", Unreadable()), archive.Past("x", Unreadable())]
    for past, word in zip(pasts, ("pear", "quince"), strict=True):
        past.conversation.source = tmp_path / f"{word}.jsonl"
        past.conversation.source.write_text(word)
    problems, good = [], archive.Past("y", Fixed([Turn("1", "", "quince")]))
    assert [
        match.agent
        for match in archive.find([*pasts, good], search.parse("quince"), problems.append)
    ] == ["y"]
    assert problems == ["x: quince.jsonl was parsed"]


def test_a_rewound_codex_conversation_is_searched_in_each_of_its_files(tmp_path):
    thread, folder = "00000000-0000-7000-8000-000000000001", tmp_path / ".codex/sessions/2026/01/02"
    folder.mkdir(parents=True)

    def rollout(name, response, **header):
        events = [
            {"type": "user_message", "message": "hello"},
            {"type": "agent_message", "message": response},
        ]
        lines = [
            {
                "type": "session_meta",
                "payload": {"id": thread, "cwd": str(tmp_path), "source": "cli", **header},
            }
        ]
        lines += [{"type": "event_msg", "payload": event} for event in events]
        path = folder / f"rollout-2026-01-02T03-04-05-{name}.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    base = rollout(thread, "quince")
    os.utime(base, (0, 0))
    rollout(
        f"{thread}_{thread[:-1]}2",
        "pear",
        history_base={"thread_id": thread, "end_byte_offset": base.stat().st_size},
    )
    pasts = [
        archive.Past("codex", one)
        for one in MANIFESTS["codex"].load().archive(tmp_path, {"HOME": str(tmp_path)})
    ]
    assert [
        match.passage.label for match in archive.find(pasts, search.parse("quince"), pytest.fail)
    ] == ["response 2"]


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=4))
def test_exports_are_verbatim_and_oldest_first(pairs):
    conversation = Fixed(Turn(str(at), *pair, time=1e18) for at, pair in enumerate(pairs))
    turns = json.loads("".join(export.document("x", conversation, True)))["turns"]
    assert [(turn["prompt"], turn["response"]) for turn in turns] == pairs[::-1]
    assert [turn["number"] for turn in turns[::-1] if turn["response"]] == [
        *range(1, 1 + sum(bool(r) for _, r in pairs))
    ]
    markdown = "".join(export.document("x", conversation, False))
    assert all(f"\n\n{text}\n" in markdown for pair in pairs for text in pair if text)


def test_a_response_that_no_prompt_asked_for_is_given_none():
    turn = Turn("a", "", "The build has ended.")
    assert "Prompt" not in "".join(export.document("x", Fixed([turn]), False))
    assert "I wrote" not in export.handoff("x", {1: turn})


def test_an_export_that_fails_leaves_the_old_file(tmp_path):
    def pieces():
        yield "half"
        raise OSError(28, "No space left on device")

    (tmp_path / "out.md").write_text("old")
    with pytest.raises(LlmError, match="No space left"):
        export.write(tmp_path / "out.md", pieces(), True, "")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_sides_of_a_diff():
    assert sides.pair([]) == [(None, "2"), (None, "1")]
    assert sides.pair(["claude-2", "%3:4"]) == [("claude-2", "1"), ("%3", "4")]
    for words in (["1"], ["1:2", "3"], ["claude:x", "1"], ["-1", "2"]):
        with pytest.raises(LlmError, match="name two responses"):
            sides.pair(words)


def test_cleaning_spares_live_young_and_newer_panes_and_all_else(state):
    live = records.pane(state, f"1-{os.getpid()}-{Process.current().start}", age_days=90)
    records.pane(state, f"2-{os.getpid()}-1", age_days=31)  # the id is in use again
    young = records.pane(state, "3-999999999-1", age_days=29)
    newer = records.pane(state, "4-999999999-1", age_days=90, version=99)
    others = [state / folder / "5-999999999-1.json" for folder in ("outbox", "drafts")]
    for path in others:
        path.parent.mkdir()
        path.touch()
        os.utime(path, (0, 0))
    assert panes.clean(30) == 1
    assert set(state.glob("*/*")) == {live, young, newer, *others}
    assert panes.clean() == 1
    assert set(state.glob("*/*")) == {live, newer, *others}
