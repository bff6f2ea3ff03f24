"""A marker agent may answer between two looks, which only its screen tells."""

import pytest

from lazy_llm.api import Observation, Screen, State
from lazy_llm.session.events import TurnEnded, TurnStarted
from lazy_llm.session.turns import Turns

EXCHANGE = "> one\nfirst reply\n>"


def between(before, after):
    turns = Turns(scraped=True)
    looks = (Observation(State.READY, screen=Screen.of(text)) for text in (before, after))
    return [type(event) for seen in looks for event in turns.by_screen(seen, 1.0, recorded=False)]


@pytest.mark.parametrize("after", ["reply\n>", f"a banner\n{EXCHANGE}", "> one\nfirst re\nply\n>"])
def test_a_resize_is_no_turn(after):
    assert between(EXCHANGE, after) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (EXCHANGE, f"{EXCHANGE} two\nsecond reply\n>"),
        (">", EXCHANGE),
        (">", "the end of a long reply\n>"),
        ("~/shop\n>", "~/shop\n> one\nfirst reply\n~/shop\n>"),
    ],
)
def test_new_output_is_a_turn(before, after):
    assert between(before, after) == [TurnStarted, TurnEnded]
