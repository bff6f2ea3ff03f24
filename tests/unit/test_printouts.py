"""Finding what a command printed, and rows that can only draw."""

import pytest

from lazy_llm.editor.screens import printout, rows
from lazy_llm.terminals import escapes

RULE = "─" * 30
BOX = [RULE, "❯", RULE, "manual mode · 99% left"]
LATER_BOX = [*BOX[:-1], "manual mode · 98% left"]
TALK = ["❯ hello", "", "● Hi there", ""]
REPORT = ["Usage", "", "  /cost shows more", "  12 tokens"]


@pytest.mark.parametrize(
    ("before", "added", "printed"),
    [
        (TALK, ["❯ /usage all", *REPORT], REPORT),
        (TALK, ["/usage", "", *REPORT], REPORT),
        (TALK, ["▄▄▄▄", " > /usage all", "▀▀▀▀", *REPORT], REPORT),
        (TALK, REPORT, REPORT),
        ([*TALK, "❯ /usage all", *REPORT], ["ask> /usage all", *REPORT], REPORT),
        (TALK, ["❯ /usage all"], []),
        (TALK, [], []),
    ],
    ids=["echo", "name alone", "framed echo", "no echo", "again", "only echo", "nothing"],
)
def test_only_what_the_command_added_is_taken(before, added, printed):
    now = [*before, *added, "", *LATER_BOX]
    assert rows.printed(now, [*before, *BOX], "/usage all") == printed


def test_pages_of_repeating_rows_overlap_as_the_last_did():
    assert printout.overlap(["a", "x", "x", "x"], ["x", "x", "x", "b"], usual=2) == 2
    assert printout.overlap(["a", "b", "c"], ["b", "c", "d"]) == 2
    assert printout.overlap(["a"], ["b"]) == 0


def test_a_row_keeps_its_colours_and_nothing_else():
    first, second = escapes.styled(
        ["\x1b[31m\x1b[1;38;5;2ma\x1b]52;c;eA==\x07\x1b]2;title\x1b\\\x1b[6n\x07\x9b", "b\x1b[>4m"]
    )
    assert first == "\x1b[31m\x1b[1;38;5;2ma"
    assert second == "\x1b[1m\x1b[38;5;2mb"
