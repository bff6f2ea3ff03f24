from types import SimpleNamespace

from lazy_llm.conversation.turns import Fixed, Turn
from lazy_llm.session.follower import Follower
from lazy_llm.system.clock import Clock
from tests.harness.steps import brief


def test_a_turn_that_came_before_the_first_read_is_still_news():
    turns = Fixed([Turn("2", "new", "New", time=101), Turn("1", "old", "Old", time=99)])
    adapter, told = SimpleNamespace(conversation=lambda: turns), []
    follower = Follower("test", Clock(), lambda: adapter, lambda news, _: told.extend(news.steps))
    follower.since = 100
    follower.finish()
    assert list(map(brief, told)) == [("Prompt", "new"), ("Text", "New"), ("End", "done")]
