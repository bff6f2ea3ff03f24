import time
from types import SimpleNamespace

import pytest

from lazy_llm.agents.base import Sight
from lazy_llm.conversation.turns import Fixed, Turn, Unrecorded
from lazy_llm.delivery.events import Seen, State
from lazy_llm.link import lookout
from lazy_llm.questions.request import Permission

FIRST, SECOND = (Permission(name, "Run a command", f"touch {name}") for name in "ab")


@pytest.fixture
def watcher():
    return lookout.Lookout()


@pytest.fixture
def look(watcher, monkeypatch):
    def look(at, seen, state=State.WAITING):
        monkeypatch.setattr(lookout, "time", SimpleNamespace(monotonic=lambda: at))
        return watcher.request(Sight(state, request=seen))

    assert look(1, FIRST) == (FIRST, None)
    return look


def test_a_request_outlasts_each_half_drawn_frame(look):
    for at in (2, 3):
        assert look(at, None) == (FIRST, 0.5)
        assert look(at + 0.25, FIRST) == (FIRST, None)


def test_a_request_that_stays_away_has_gone_and_needs_no_more_looks(look):
    assert look(2, None) == (FIRST, 0.5)
    assert look(2.25, None) == (FIRST, 0.25)
    assert look(2.5, None) == (None, None)
    assert look(3, None) == (None, None)


def test_another_request_takes_its_place_at_once(look):
    look(2, None)
    assert look(2.25, SECOND) == (SECOND, None)


def test_a_request_that_we_answered_goes_at_once(watcher, look):
    watcher.answered()
    assert look(2, None) == (None, None)


def test_a_request_goes_at_once_when_the_agent_is_ready(look):
    assert look(2, None, State.READY) == (None, None)


def announced(watcher, turns, state=State.READY):
    agent = SimpleNamespace(conversation=lambda: Fixed(reversed(turns)))
    return [turn.response for turn in watcher.review(agent, Sight(state), state)[1]]


def test_a_response_and_the_unprompted_ones_after_it_are_each_announced_once(watcher):
    now = time.time()
    turns = [Turn("a", "earlier", "old", now), Turn("b", "", "old news", now)]
    assert announced(watcher, turns) == []
    turns += [Turn("c", "build", "Started.", now), Turn("d", "", "Built.", now)]
    assert announced(watcher, turns, State.BUSY) == []
    assert announced(watcher, turns) == ["Started.", "Built."]
    assert announced(watcher, turns) == []
    assert announced(watcher, [*turns, Turn("e", "", "Tested.", now)]) == ["Tested."]


def test_an_agent_that_keeps_no_transcript_is_ready_all_the_same(watcher):
    def conversation():
        raise Unrecorded("it keeps no transcript")

    seen, finished, _ = watcher.review(SimpleNamespace(conversation=conversation), Sight(State.READY), State.BUSY)
    assert (seen, finished) == (Seen(State.READY), [])
