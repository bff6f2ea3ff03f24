"""Fuzzes the recorded transcripts.

Whatever a field holds, the result is turns that can be shown, or a message.
"""

import json
from contextlib import closing, suppress

import pytest

from lazy_llm.agents.claude.transcript import Transcript as Claude
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.agents.gemini.transcript import Transcript as Gemini
from lazy_llm.agents.opencode.session import Session
from lazy_llm.agents.recorded import Recorded
from lazy_llm.agents.registry import MANIFESTS
from lazy_llm.conversation import export
from lazy_llm.conversation.turns import NotUnderstood
from tests.harness.fixtures import FIXTURES
from tests.unit.test_opencode import Store

READERS = {
    "claude": Claude,
    "codex": lambda path: Rollout(path, lambda name: None),
    "gemini": Gemini,
} | {
    name: adapter.transcript
    for name, manifest in MANIFESTS.items()
    if issubclass(adapter := manifest.load(), Recorded)
}
ODD = [
    None,
    True,
    10**30,
    "",
    "\ud800",
    "0001-01-01T00:00:00+23:00",
    [],
    [None],
    [{}],
    ["a"],
    {},
    {"type": "text"},
]
DEPTH = 4


def variants(value, depth=DEPTH):
    """Copies with one field removed, or holding an odd value."""
    yield from ODD
    if depth and isinstance(value, dict):
        for key, item in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: changed} for changed in variants(item, depth - 1))
    elif depth and isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in variants(value[0], depth - 1))


def shape(value):
    if isinstance(value, dict):
        return tuple(
            (key, item if key in ("type", "role") else None, shape(item))
            for key, item in value.items()
        )
    return shape(value[0]) if isinstance(value, list) and value else None


def one_of_each_shape(records):
    return {repr(shape(record)): at for at, record in enumerate(records)}.values()


def check(conversation, variant):
    try:
        with suppress(NotUnderstood):
            for turn in conversation.turns():
                shown = turn.prompt + turn.response + export.row(1, turn)
                assert (shown + json.dumps(export.record(1, turn))).encode()
    except Exception as error:
        raise AssertionError(json.dumps(variant)[:1500]) from error


@pytest.mark.parametrize("agent", READERS)
def test_any_field_of_a_transcript_may_hold_anything(tmp_path, agent):
    lines = (FIXTURES / agent / "transcript.jsonl").read_bytes().splitlines(keepends=True)
    records, path = list(map(json.loads, lines)), tmp_path / "transcript.jsonl"
    for at in one_of_each_shape(records):
        before, after = b"".join(lines[max(0, at - 3) : at]), b"".join(lines[at + 1 : at + 4])
        for variant in variants(records[at]):
            path.write_bytes(before + json.dumps(variant).encode() + b"\n" + after)
            check(READERS[agent](path), variant)


@pytest.mark.parametrize("agent", READERS)
def test_a_transcript_cut_anywhere_gives_only_text_that_was_there(tmp_path, agent):
    data, path = (FIXTURES / agent / "transcript.jsonl").read_bytes(), tmp_path / "transcript.jsonl"
    path.write_bytes(data)
    followed = READERS[agent](path)
    whole = [turn.response for turn in followed.turns()]
    for size in range(len(data), 0, -len(data) // 200):
        path.write_bytes(data[:size])
        with suppress(NotUnderstood):
            turns = list(READERS[agent](path).turns())
            assert list(followed.turns()) == turns
            assert all(
                any(response.startswith(turn.response) for response in whole) for turn in turns
            )


@pytest.mark.parametrize("table", ["message", "part"])
def test_any_field_of_a_database_may_hold_anything(tmp_path, table):
    store = Store(tmp_path)
    with closing(store.database), closing(store.writer):
        rows = store.writer.execute(f"SELECT id, session_id, data FROM {table}").fetchall()
        for at in one_of_each_shape([json.loads(data) for _, _, data in rows]):
            name, session, data = rows[at]
            for variant in [*variants(json.loads(data)), json.loads(data)]:
                store.writer.execute(
                    f"UPDATE {table} SET data = ? WHERE id = ?", [json.dumps(variant), name]
                )
                check(Session(store.database, session), variant)
