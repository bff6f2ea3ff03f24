"""The words that a search skims for."""

import random
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lazy_llm.conversation import search
from lazy_llm.conversation.prefilter import required_words
from lazy_llm.errors import LlmError

PIECES = [*"aab|()()[]*+?.^$-", "ab", "(?:", "(?=", "(?!", "(?#", "(?i:", "{0}", "{1,2}", "[^"]
PIECES += [r"\b", r"\(", r"\]", r"\x61", r"\1", r"\\", r"\|"]
SPELLINGS = [
    *'abAé日"/ .|()?*+^$',
    "[a|]",
    "[^]b]",
    r"\b",
    r"\w",
    r"\.",
    r"\x61",
    r"\(",
    "{0,2}",
    "(?:",
    "(?!",
    "(?i)",
]
SPELLINGS += ["ab", "[ab]", "(?#)", "(?x)", r"\\", r"\|", "\\"]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"timeout (after|in) \d{1,3} secs?", [["timeout", "sec"]]),
        (r"\b(quince|pear)\b", [["quince"], ["pear"]]),
        (r"(?i)[^)|]+jelly|jam", [["jelly"], ["jam"]]),
        (r"(quince|pear)?", [[]]),
        (r"quince\x20|pear", [[]]),
    ],
)
def test_words_outside_groups_and_sets_are_used(pattern, words):
    assert required_words(re.compile(pattern)) == words


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_no_match_lacks_them():
    draw, checked = random.Random(1), 0
    texts = ["".join(draw.choices("aab(|] ", k=draw.randrange(6))) for _ in range(40)]
    for _ in range(30_000):
        try:
            pattern = re.compile("".join(draw.choices(PIECES, k=draw.randint(1, 7))))
        except re.error:
            continue
        branches = required_words(pattern)
        for text in filter(pattern.search, texts):
            checked += all(branches)
            assert any(all(word in text for word in words) for words in branches), (pattern, text)
    assert checked > 1000


@pytest.mark.filterwarnings("ignore")
@given(
    st.lists(st.sampled_from(SPELLINGS), min_size=1, max_size=5),
    st.lists(st.text('abABéÉ日"/ .(', max_size=6)),
)
def test_every_match_holds_the_required_words(pieces, texts):
    try:
        pattern = search.parse("".join(pieces))
    except LlmError:
        assume(False)
    fold = str.lower if pattern.flags & re.IGNORECASE else str
    for text in filter(pattern.search, [*texts, "", *SPELLINGS[:5]]):
        assert any(
            all(fold(word) in fold(text) for word in words) for words in required_words(pattern)
        )


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("a pear", [["pear", "a"]]),
        ("pear.*plum|figs?", [["pear", "plum"], ["fig"]]),
        (r"\bpear\s+plum\.py\(", [["pear", "plum", "py"]]),
        ("pears{0,2} plum", [["pear", "plum"]]),
        ("[Pp]ear[0-9]+[^x]plum", [["plum", "ear"]]),
        ("pears(?#)?", [[]]),
        ("pear(s)|plum", [["pear"], ["plum"]]),
        ("(?x)pears ?", [[]]),
        (r"\x61pear", [[]]),
        ("théière", [["th", "re", "i"]]),
    ],
)
def test_only_the_plain_words_of_a_pattern_are_required(pattern, expected):
    assert required_words(search.parse(pattern)) == expected
