import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.agents.claude import display
from lazy_llm.agents.claude.manifest import PROCESS
from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply

RECORDED = FIXTURES / "claude" / "transcript.jsonl"


@pytest.mark.parametrize(
    ("name", "state", "draft"),
    [
        ("ready", State.READY, ""),
        ("replied", State.READY, ""),
        ("draft", State.READY, "half a thought"),
        ("busy", State.BUSY, ""),
        ("background", State.READY, ""),
        ("permission", State.WAITING, ""),
        ("trust", State.WAITING, ""),
    ],
)
def test_recorded_screens(name, state, draft):
    assert {(sight.state, sight.draft) for sight in map(display.read, screens("claude", name))} == {
        (state, draft)
    }


def test_an_unknown_screen_is_not_ready():
    assert display.read(Screen.of("shell$ \n" + "─" * 20 + "\n> \n" + "─" * 20)).state is None


@pytest.mark.parametrize(
    ("line", "interactive"),
    [
        ("claude --model opus", True),
        ("node /usr/bin/claude", True),
        ("claude -p hello", False),
        ("claude mcp serve", False),
        ("claude --input-format=stream-json", False),
        ("claude bg-spare --bg-spare /tmp/claim.sock", False),
        ("claude attach cee6616a", True),
        ("vim claude", False),
    ],
)
def test_only_the_interactive_program_is_an_agent(line, interactive):
    assert PROCESS(line.split()) is interactive


def test_the_recorded_transcript():
    turns = list(Transcript(RECORDED).turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[-1].response) == (reply("markers"), reply("rich"))
    assert all(turn.done for turn in turns)


def prompt(uuid, parent, text):
    return {
        "type": "user",
        "uuid": uuid,
        "parentUuid": parent,
        "origin": {"kind": "human"},
        "message": {"content": text},
    }


def said(uuid, parent, *blocks, **fields):
    content = [
        {"type": "text", "text": block} if isinstance(block, str) else block for block in blocks
    ]
    return {
        "type": "assistant",
        "uuid": uuid,
        "parentUuid": parent,
        "message": {"content": content},
    } | fields


def result(uuid, parent):
    return {
        "type": "user",
        "uuid": uuid,
        "parentUuid": parent,
        "message": {"content": [{"type": "tool_result"}]},
    }


def read(tmp_path, *records):
    path = tmp_path / "session.jsonl"
    path.write_text(
        "".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in records)
    )
    return [(turn.prompt, turn.response) for turn in Transcript(path).turns()]


def test_a_rewound_branch_is_left_out(tmp_path):
    live = [prompt("a", None, "one"), said("b", "a", "1")]
    dead = [prompt("c", "b", "two"), said("d", "c", "2")]
    assert read(tmp_path, *live, *dead, prompt("e", "b", "again"), said("f", "e", "3")) == [
        ("again", "3"),
        ("one", "1"),
    ]
    assert read(tmp_path, *live, prompt("e", None, "anew")) == [("anew", "")]


def test_a_turn_is_all_its_text_and_nothing_else(tmp_path):
    tool = {"type": "tool_use"}
    records = [
        prompt("a", None, "go"),
        said("t", "a", {"type": "thinking", "thinking": "hm"}),
        said("b", "t", "first"),
    ]
    records += [
        said("c", "b", tool),
        said("d", "c", "second"),
        said("e", "d", tool),
        result("f", "e"),
        result("g", "c"),
    ]
    records += [said("s", None, "a subagent", isSidechain=True), said("h", "g", "third \ud800")]
    records += [said("i", "h", "API Error", isApiErrorMessage=True)]
    assert read(tmp_path, *records) == [("go", "first\n\nsecond\n\nthird ?")]


def test_a_prompt_typed_mid_turn_starts_a_turn(tmp_path):
    attachment = {"type": "queued_command", "prompt": "also", "origin": {"kind": "human"}}
    queued = {"type": "attachment", "uuid": "c", "parentUuid": "b", "attachment": attachment}
    records = [prompt("a", None, "go"), said("b", "a", "1"), queued, said("d", "c", "2")]
    assert read(tmp_path, *records) == [("also", "2"), ("go", "1")]


def test_a_damaged_line_does_not_hide_older_turns(tmp_path):
    records = [prompt("a", None, "one"), said("b", "a", "1"), '{"uuid": "c", "x": ' + "[" * 10**5]
    assert read(tmp_path, *records, prompt("d", "c", "two"), said("e", "d", "2")) == [
        ("two", "2"),
        ("one", "1"),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [('"type":"assistant"', '"type":"model"'), ('"content"', '"parts"'), ('"uuid"', '"id"')],
)
def test_a_changed_format_is_reported(tmp_path, old, new):
    with pytest.raises(NotUnderstood):
        read(
            tmp_path,
            RECORDED.read_text(encoding="utf-8")
            .replace(old, new)
            .encode("ascii", "replace")
            .decode(),
        )


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["a", "b", "text", "user", "assistant", "human"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "content"]), inner)
    ),
    max_leaves=5,
)


@given(
    st.integers(0, 3),
    st.sampled_from(["type", "uuid", "parentUuid", "message", "origin", "timestamp"]),
    JSON,
)
def test_any_field_may_hold_anything(tmp_path_factory, at, field, value):
    records = [
        prompt("a", None, "one"),
        said("b", "a", "1"),
        prompt("c", "b", "two"),
        said("d", "c", "2"),
    ]
    records[at][field] = value
    try:
        turns = read(tmp_path_factory.mktemp("fuzz"), *records)
    except NotUnderstood:
        turns = []
    assert all(isinstance(text, str) for turn in turns for text in turn)
