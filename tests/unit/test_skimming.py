"""The shortcuts of a search give what reading everything gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.conversation import jsonl, prefilter, search, sieve
from lazy_llm.conversation.needle import Needle
from lazy_llm.conversation.turns import Fixed

WORDS = [
    "quince",
    "QUINCE",
    "quin",
    "İstanbul",
    "ſ\u212ay",
    "日本語",
    "𠀀𠀁",
    "Été",
    "\n",
    " ",
    '"',
    "🎉" * 9,
    "-" * 70,
]
PATTERNS = [
    "quince",
    "QUINCE",
    "istanbul",
    "sky",
    "日本語",
    "𠀀𠀁",
    "été",
    "quince quin|sky$",
    "^.$",
]
texts = st.lists(st.sampled_from(WORDS), max_size=4).map("".join)


def write(path, turns, escaped=False):
    """Each turn is a prompt, the blocks of its response, and whether a rewind has dropped it."""
    records, parent = [], None
    for at, (prompt, blocks, dead) in enumerate(turns):
        records.append(
            {"type": "user", "uuid": f"u{at}", "parentUuid": parent, "message": {"content": prompt}}
        )
        for number, block in enumerate(blocks):
            links = {"uuid": f"a{at}-{number}", "parentUuid": records[-1]["uuid"]}
            records.append(
                {
                    "type": "assistant",
                    **links,
                    "message": {"content": [{"type": "text", "text": block}]},
                }
            )
        parent = parent if dead else records[-1]["uuid"]
    path.write_text(
        "".join(json.dumps(record, ensure_ascii=escaped) + "\n" for record in records),
        encoding="utf-8",
    )
    return Transcript(path)


def write_forked(path, turns, escaped):
    """As Codex rollouts.

    Where a turn is marked, a new file takes over before its last block, which is dropped.
    """
    paths, records = {}, [{"type": "session_meta", "payload": {}}]

    def save(tail):
        name = str(len(paths))
        paths[name] = path.with_stem(f"rollout-{name}")
        kept = "".join(
            json.dumps(record, ensure_ascii=escaped) + "\n" for record in records
        ).encode()
        paths[name].write_bytes(
            kept + "".join(json.dumps(record) + "\n" for record in tail).encode()
        )
        return {"thread_id": name, "end_byte_offset": len(kept)}

    def event(kind, text):
        return {"type": "event_msg", "payload": {"type": kind, "message": text}}

    for prompt, blocks, forks in turns:
        records.append(event("user_message", prompt))
        said = [event("agent_message", block) for block in blocks]
        if forks:
            records = [{"type": "session_meta", "payload": {"history_base": save(said[-1:])}}]
        records += said[:-1] if forks else said
    return Rollout(paths[save([])["thread_id"]], paths.get)


@pytest.mark.parametrize("writer", [write, write_forked])
@given(
    turns=st.lists(
        st.tuples(texts, st.lists(texts, max_size=3), st.booleans()), min_size=1, max_size=6
    ),
    escaped=st.booleans(),
    size=st.integers(5, 90),
)
def test_a_sifted_search_finds_what_a_full_read_finds(
    tmp_path_factory, writer, turns, escaped, size
):
    transcript = writer(tmp_path_factory.getbasetemp() / "sifted.jsonl", turns, escaped)
    whole = Fixed(transcript.turns())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prefilter, "CHUNK_BYTES", size)
        patch.setattr(prefilter, "STRETCH_BYTES", size * 3)
        patch.setattr(jsonl, "CHUNK_BYTES", size)
        for pattern in map(search.parse, PATTERNS):
            expected = list(search.passages(whole, pattern))
            assert list(search.passages(transcript, pattern)) == expected
            assert not expected or prefilter.Prefilter(pattern).passes(transcript.files())


def test_turns_that_cannot_match_are_counted_but_not_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(prefilter, "CHUNK_BYTES", 16)
    monkeypatch.setattr(prefilter, "STRETCH_BYTES", 0)
    turns = [
        ("a", ["quince"], False),
        ("b", ["quince"], True),
        ("c", [" "], False),
        ("d", ["pear"], False),
    ]
    transcript, pattern = write(tmp_path / "log.jsonl", turns), search.parse("quince")
    assert list(prefilter.Prefilter(pattern).sift(transcript))[:2] == [True, False]
    assert [passage.label for passage in search.passages(transcript, pattern)] == ["response 2"]


@pytest.mark.parametrize("writer", [write, write_forked])
def test_turns_before_the_oldest_match_are_not_read(tmp_path, monkeypatch, writer):
    monkeypatch.setattr(prefilter, "CHUNK_BYTES", 16)
    turns = [
        (prompt, ["x", "y"], prompt == "b")
        for prompt in ("a", "b", "c", "d", " " * 200 + "quince", "f")
    ]
    transcript = writer(tmp_path / "log.jsonl", turns, False)
    assert len(list(prefilter.Prefilter(search.parse("quince")).sift(transcript))) == 2
    assert list(prefilter.Prefilter(search.parse("pear")).sift(transcript)) == []


def test_a_transcript_that_is_not_written_yet_has_no_match(tmp_path):
    assert list(search.passages(Transcript(tmp_path / "none.jsonl"), search.parse("quince"))) == []


@pytest.mark.parametrize("filler", [b"-", b"q", b"Q", b"\xff", b"quin uinc ", "qı".encode()])
@pytest.mark.parametrize(
    "spelling", ["SkiQuinCes", "ſ\u212aİquınceſ", r"\u017F\u212Aiquince\u017f"]
)
def test_a_word_is_found_wherever_it_lies_and_however_common_its_letters_are(filler, spelling):
    word = prefilter.Word("skiquinces", True)
    for count in range(100):
        assert not word.may_be_in(filler * count)
        assert word.may_be_in(filler * count + spelling.encode() + filler * (99 - count))


def test_the_released_names_still_work(tmp_path):
    transcript = write(tmp_path / "log.jsonl", [("a", ["Quince"], False)])
    pattern = search.parse("quince")
    shared = sieve.Sieve(pattern=pattern, stopped=lambda: False)
    assert shared.passes(transcript.files())
    assert list(shared.sift(transcript)) == list(transcript.turns())
    assert len(list(search.passages(transcript, pattern, sieve=shared))) == 1
    assert sieve.required_words(pattern) == [["quince"]]
    assert Needle(word="quince", folds=True).may_be_in(b"Quince")
    assert not Needle("quince", False).may_be_in(b"Quince")


@pytest.mark.parametrize(
    "line",
    [
        b'{"a": "\\ud800"}',
        b'{"a": "\xff"}',
        b'\xef\xbb\xbf{"a": 1}\r\n',
        b'{"a": ' + b"[" * 300 + b"]" * 300 + b"}",
    ],
)
def test_a_line_that_the_quick_parser_refuses_is_still_read(line, tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "BULK_BYTES", 0)
    (tmp_path / "log").write_bytes(b"\n[1]\n" + line)
    log = jsonl.Log(tmp_path / "log", lambda record, _: record)
    assert list(log.newest_first()) == [json.loads(line.decode("utf-8-sig", "replace"))]
