"""The words that a search skims for."""

import random
import re

import pytest

from lazy_llm.conversation.prefilter import required_words

PIECES = [*"aab|()()[]*+?.^$-", "ab", "(?:", "(?=", "(?!", "(?#", "(?i:", "{0}", "{1,2}", "[^"]
PIECES += [r"\b", r"\(", r"\]", r"\x61", r"\1", r"\\", r"\|"]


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
