"""Selectors, text, escape sequences and JSON Lines, on any input."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.conversation import jsonl, selectors
from lazy_llm.conversation.turns import Fixed, NotUnderstood, Turn
from lazy_llm.delivery import text
from lazy_llm.errors import LlmError
from lazy_llm.terminals import escapes, keys, neovim

FOUR = Fixed(
    [
        Turn("4", "", "d"),
        Turn("x", "no reply", ""),
        Turn("3", "", "c"),
        Turn("2", "", "b"),
        Turn("1", "", "a"),
    ]
)


def test_a_range_runs_newest_first_with_its_own_numbers():
    assert (
        selectors.render(selectors.select(FOUR, "2:4"))
        == "c\n\n--- Response 3 ---\n\nb\n\n--- Response 4 ---\n\na"
    )


@given(st.text("0123456789:- \t,x²٣", max_size=6) | st.text() | st.just("9" * 5000))
def test_a_selector_picks_responses_or_says_how_many_exist(selector):
    try:
        outcome = set(selectors.select(FOUR, selector))
    except LlmError as error:
        outcome = str(error)
    assert (
        "there are 4 responses" in outcome
        if isinstance(outcome, str)
        else set() < outcome <= {1, 2, 3, 4}
    )


@given(st.binary(min_size=1))
def test_cleaned_text_has_no_control_character(raw):
    cleaned, _ = text.clean("x" + raw.decode("utf-8", "surrogateescape"))
    assert not any(
        ord(c) < 32 or 127 <= ord(c) < 160 for c in cleaned.encode().decode() if c not in "\n\t"
    )
    assert text.clean(cleaned) == (cleaned, None)


def test_the_size_limit_counts_bytes():
    assert text.clean("é" * 2**19)[1] is None
    with pytest.raises(LlmError, match="1,048,577 bytes"):
        text.clean("é" * 2**19 + "x")


def test_dim_text_is_blanked_but_colours_are_not():
    rows = [
        "> \x1b[2mhint",
        "more\x1b[22m \x1b[38;2;2;2;2mtyped\x1b[38;5;2m \x1b]8;;http://x\x1b\\link",
    ]
    assert escapes.split_dim(rows) == (["> hint", "more typed link"], [">     ", "     typed link"])


ESCAPES = st.lists(
    st.sampled_from(["\x1b", "]", "[", "\\", "\x07", "133;A", "2", "m", ";", "38", "x"])
).map("".join)


@given(ESCAPES, st.integers(0, 60))
def test_escape_sequences_parse_the_same_however_they_are_cut(noise, cut):
    data, reader = f"{noise}\x07\x1b]133;A\x1b\\".encode(), escapes.OscReader()
    assert reader.feed(data[:cut]) + reader.feed(data[cut:]) == escapes.OscReader().feed(data)
    assert escapes.OscReader().feed(data)[-1] == "133;A"
    plain, typed = escapes.split_dim([noise])
    assert "\x1b" not in plain[0]
    assert len(plain[0]) == len(typed[0])


@pytest.mark.parametrize(
    ("name", "sent"),
    [("y", b"y"), ("<", b"<"), ("<CR>", b"\r"), ("C-c", b"\3"), ("<M-x>", b"\x1bx")],
)
def test_key_names(name, sent):
    assert keys.encode(name) == sent


def test_full_rows_are_joined_but_rules_are_not():
    assert neovim.unwrap(["abcd", "e", "────", "x日", "本", "ab"], 4) == [
        "abcde",
        "────",
        "x日本",
        "ab",
    ]


def numbers(log):
    return list(log.newest_first())


@given(st.lists(st.integers(0, 70_000), max_size=8), st.lists(st.floats(0, 1), max_size=4))
def test_a_log_gives_every_whole_line_however_it_grows(tmp_path_factory, sizes, cuts):
    path = tmp_path_factory.mktemp("log") / "log"
    lines = [json.dumps({"n": at, "pad": "x" * size}).encode() for at, size in enumerate(sizes)]
    data, log = (
        b"".join(line + b"\n" for line in lines),
        jsonl.Log(path, lambda record, _: record["n"]),
    )
    for cut in [*sorted(cuts), 1]:
        part = data[: int(len(data) * cut)]
        with open(path, "ab") as file:
            file.write(part[file.tell() :])
        whole = [at for at, line in enumerate(lines) if line in part][::-1]
        assert next(log.newest_first(), None) == (whole[0] if whole else None)
    assert numbers(log) == whole


def test_a_log_survives_damage_truncation_and_replacement(tmp_path):
    path = tmp_path / "log"
    log = jsonl.Log(path, lambda record, _: record["n"])
    assert numbers(log) == []
    path.write_bytes(
        b'\xef\xbb\xbf{"n": 1}\r\n{"n": \n[]\n\xff\n' + b"[" * 10**6 + b'\n{"other": 0}\n{"n": 2}\n'
    )
    assert numbers(log) == [2, 1]
    path.write_text('{"n": 3}\n')
    assert numbers(log) == [3]
    path.write_text('{"n": 4}\n{"n": 5}\n')
    assert numbers(log) == [5, 4]


def test_a_huge_line_is_read_and_a_vast_one_is_refused(tmp_path):
    path = tmp_path / "log"
    path.write_text('{"n": 1, "pad": "%s"}\n{"n": 2}\n' % ("x" * 50_000_000))
    assert numbers(jsonl.Log(path, lambda record, _: record["n"])) == [2, 1]
    path.write_text('{"n": 1, "pad": "%s"}\n{"n": 2}\n' % ("x" * 70_000_000))
    notes = jsonl.Log(path, lambda record, _: record["n"]).newest_first()
    assert next(notes) == 2
    with pytest.raises(NotUnderstood, match="over 64 MB"):
        next(notes)
    path.unlink()
