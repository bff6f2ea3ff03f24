from types import SimpleNamespace

import pytest

from lazy_llm.agents.base import Sight
from lazy_llm.delivery.events import State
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
