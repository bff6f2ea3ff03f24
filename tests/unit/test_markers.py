import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.conversation import markers, patterns
from lazy_llm.conversation.cache import GAP, PaneCache
from tests.harness.sandbox import reply

ONE, TWO = "2026-01-01 10:00:00", "2026-01-01 10:00:05"
ECHOES = {
    "plain": lambda lines: lines,
    "prefixed": lambda lines: [f"> {line}" for line in lines],
    "indented": lambda lines: [f"> {lines[0]}", *(f"  {line}" for line in lines[1:])],
    "stripped": lambda lines: [line.removeprefix("### ") for line in lines],
    "boxed": lambda lines: [f"│ {line:<40} │" for line in lines],
}


class Pane:
    """Scrollback that keeps only its last `limit` lines."""

    def __init__(self, limit=10**6):
        self.lines, self.limit = [], limit

    def read(self, count):
        kept = [*self.lines, "> "][-self.limit :]
        return kept[-count:], count >= len(kept)

    def cache(self, key="pane"):
        return PaneCache(key, "%1", self.read, patterns.DEFAULT_READY)

    def exchange(self, prompt, response, stamp, echo="indented"):
        self.lines += [
            *ECHOES[echo](markers.wrap(prompt, stamp).split("\n")),
            "",
            *response.split("\n"),
            "",
        ]


def responses(cache):
    cache.stale = True
    return [turn.response for turn in cache.responses()]


@pytest.mark.parametrize("echo", ECHOES)
@pytest.mark.parametrize("recorded", [True, False])
def test_echoed_markers_count_and_quoted_ones_do_not(state, echo, recorded):
    pane = Pane()
    cache = pane.cache()
    for stamp, prompt, response in (
        (ONE, reply("markers"), reply("rich")),
        (TWO, "two", reply("markers")),
    ):
        pane.exchange(prompt, response, cache.record(prompt) if recorded else stamp, echo)
    assert responses(cache) == [reply("markers"), reply("rich")]


def test_a_lone_or_undated_marker_is_text(state):
    pane, text = (
        Pane(),
        f"### END PROMPT\n### PROMPT\n\nx\n\n### END PROMPT\n### PROMPT {TWO}\nand so on",
    )
    pane.exchange("one", text, ONE)
    assert responses(pane.cache()) == [text]


def test_a_response_may_repeat_our_own_markers_or_leave_a_fence_open(state):
    pane = Pane()
    cache = pane.cache()
    stamp = cache.record("one\n### END PROMPT\nmore")
    first = f"You said:\n{markers.wrap('one', stamp)}\n```python\nnever closed"
    pane.exchange("one\n### END PROMPT\nmore", first, stamp)
    pane.exchange("two", "second", cache.record("two"))
    assert responses(cache) == ["second", first]


def test_an_input_box_is_not_part_of_the_response():
    lines = ["", "answer", "", "─" * 20, "> ", "─" * 20, "  ? for shortcuts"]
    assert patterns.response_text(lines, "", patterns.DEFAULT_READY, newest=True) == "answer"


def test_responses_outlive_the_scrollback_and_a_resize(state):
    pane = Pane(limit=30)
    cache, texts = pane.cache(), [f"answer {number} is long enough to wrap" for number in range(20)]
    for text in texts:
        pane.exchange("q", text, cache.record("q"))
        responses(cache)
    pane.lines = [part for line in pane.lines for part in line.replace(" is ", " is\n").split("\n")]
    assert responses(pane.cache()) == texts[::-1]
    assert responses(Pane().cache("same id, another process")) == []


def test_a_response_longer_than_the_scrollback_is_joined_or_flagged(state):
    pane, lines = Pane(limit=500), [f"line {number}" for number in range(900)]
    cache = pane.cache()
    cache.settled = False
    pane.exchange("q", "\n".join(lines[:450]), cache.record("q"))
    responses(cache)
    pane.lines[-1:], cache.settled = lines[450:], True
    assert responses(cache) == ["\n".join(lines)]
    pane.exchange("q", "\n".join(f"other {line}" for line in lines), cache.record("q"))
    cache.stale = True
    assert cache.newest().caveat == GAP


def test_the_file_is_private_rebuilt_if_corrupt_and_left_alone_if_newer(state):
    pane = Pane()
    pane.exchange("one", "first", ONE)
    path = pane.cache().path
    assert not path.exists()
    responses(pane.cache())
    stored = json.loads(path.read_text())
    assert stored.keys() >= {
        "version",
        "target_pane",
        "last_scan_line",
        "last_updated",
        "conversations",
    }
    assert stored["conversations"][0]["prompt_lines"] == [1, 5]
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text('{"version": 1, "conv')
    assert responses(pane.cache()) == ["first"]
    assert [p.read_text() for p in path.parent.glob("*.corrupt-*")] == ['{"version": 1, "conv']
    path.write_text('{"version": 2}')
    assert responses(pane.cache()) == ["first"]
    assert path.read_text() == '{"version": 2}'


def test_a_fresh_cache_is_not_rescanned(state):
    pane = Pane()
    pane.exchange("one", "first", ONE)
    cache = pane.cache()
    responses(cache)
    pane.exchange("two", "second", TWO)
    assert cache.newest().response == "first"


PIECES = [
    "### END PROMPT",
    "END PROMPT",
    "```",
    "~~~",
    "````md",
    "> quote",
    "",
    "word",
    "### PROMPT",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("\n".join)
QUOTING = st.lists(st.sampled_from([*PIECES, f"### PROMPT {ONE}"]), max_size=6).map("\n".join)


@given(st.lists(st.tuples(QUOTING, TEXT), min_size=1, max_size=5), st.sampled_from(list(ECHOES)))
def test_recorded_sends_are_found_whatever_they_quote(turns, echo):
    pane, sent = Pane(), {}
    for number, (prompt, response) in enumerate(turns):
        sent[f"2026-02-02 00:00:0{number}"] = prompt
        pane.exchange(prompt, response, f"2026-02-02 00:00:0{number}", echo)
    found = markers.parse(pane.lines, sent)
    assert ["\n".join(pane.lines[one.end + 2 : one.stop - 1]) for one in found] == [
        response for _, response in turns
    ]


@given(
    st.lists(
        st.sampled_from([*PIECES, f"### PROMPT {ONE}", f"> PROMPT {TWO}"]) | st.text(max_size=8)
    ),
    TEXT,
)
def test_any_scrollback_gives_ordered_exchanges(lines, text):
    bounds = [
        at for one in markers.parse(lines, {ONE: text}) for at in (one.start, one.end, one.stop)
    ]
    assert bounds == sorted(bounds)


def test_following_steps_reads_no_scrollback_in_mid_turn(state):
    pane, reads = Pane(), []
    cache = PaneCache("pane", "%1", lambda n: reads.append(n) or pane.read(n), ["^>"])
    _, cursor = cache.follow(None)
    pane.exchange("flood", "much", cache.record("flood"))
    cache.settled, cache.stale, before = False, True, len(reads)
    steps, cursor = cache.follow(cursor)
    assert ([step.text for step in steps], len(reads)) == (["flood"], before)
    cache.settled = True
    steps, cursor = cache.follow(cursor)
    assert steps[0].text == "much"
    for cache.settled in (False, True):  # as when the next prompt is typed
        steps, cursor = cache.follow(cursor)
        assert steps == []


def test_a_prompt_that_another_process_is_typing_has_no_end_yet(state):
    pane = Pane()
    cache = pane.cache()
    _, cursor = cache.follow(None)
    pane.cache().record("soon")
    cache.stale = True
    assert [type(step).__name__ for step in cache.follow(cursor)[0]] == ["Prompt"]
