"""What decides readiness is pure, so it is tested with plain times."""

import pytest

from lazy_llm.agents.observation import Context, Observation
from lazy_llm.delivery import text
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.questions.request import Permission
from lazy_llm.session.readiness import Readiness

FIRST, SECOND = (Permission(name, "Run a command", f"touch {name}") for name in "ab")
IDLE = Observation(State.READY)


@pytest.fixture
def readiness():
    return Readiness()


@pytest.fixture
def look(readiness):
    def look(at, request, state=State.WAITING):
        return readiness.judge(Observation(state, request=request), at)[1:3]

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


def test_a_request_that_we_answered_goes_at_once(readiness, look):
    readiness.answered()
    assert look(2, None) == (None, None)


def test_a_request_goes_at_once_when_the_agent_is_ready(look):
    assert look(2, None, State.READY) == (None, None)


def test_a_screen_that_is_not_recognised_holds_at_once_and_is_reported_later(readiness):
    readiness.judge(IDLE, 0)
    seen, _, again, lost = readiness.judge(Observation(None), 1)
    assert (seen.hold.kind, again, lost) == (Why.UNSEEN, 1.5, False)
    seen, _, again, lost = readiness.judge(Observation(None), 2.5)
    assert (seen.state, seen.hold.kind, again, lost) == (
        State.WAITING,
        Why.UNRECOGNISED,
        None,
        True,
    )


@pytest.mark.parametrize(
    ("active_at", "since", "again"),
    [(99, 0, 4), (0, 98, 3), (99, 98, 4), (90, 90, None), (3700, 0, None)],
)
def test_an_idle_screen_is_doubted_from_the_last_sign_of_work_but_not_after_a_clock_step(
    active_at, since, again
):
    seen = Context(100, active_at).doubt(IDLE, 5, since)
    assert seen == (Observation(State.BUSY, again=again) if again else IDLE)


@pytest.mark.parametrize(
    ("draft", "ours", "holds"),
    [
        ("?", " ?", True),
        ("half a thought", "?", False),
        ("t", "fix the test", False),
        ("fix the", "fix the test", False),
        ("fix the test!", "fix the test", False),
        ("xfix the test", "fix the test", False),
        ("fix the\ntest", "fix the test ", True),
        ("a    b e\u0301 \ufffd", "a\tb \u00e9\u200b 🎉", True),
        ("🎉", "🎉", True),
        ("x", "🎉", False),
        ("", "🎉", False),
        ("three\nfour", "one\ntwo\nthree\nfour", True),
        ("three\nfourx", "one\ntwo\nthree\nfour", False),
    ],
)
def test_a_box_holds_our_text_and_nothing_else(draft, ours, holds):
    assert text.fills(draft, ours) is holds


def test_a_prompt_of_signs_alone_is_not_found_in_every_record():
    assert text.recorded_in(" ?", "?")
    assert not text.recorded_in("half a thought", "?")
