"""An unsent prompt with an image leaves the outbox once its words turn up on record."""

from types import SimpleNamespace

import pytest

from lazy_llm.conversation.turns import Fixed, Turn
from lazy_llm.delivery import outbox
from lazy_llm.session.receipts import turned_up


@pytest.mark.parametrize(
    ("text", "record", "arrived"),
    [
        ("what is {image:/a.png} here", "[Image #1] what is (image: a.png) here", True),
        ("what is {image:/a.png} here", "[Image #1] what is that", False),
        ("{image:/a.png}", "any other prompt", False),
    ],
)
def test_only_the_words_around_an_image_count(tmp_path, monkeypatch, text, record, arrived):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("LAZY_LLM_RUNTIME_DIR", str(tmp_path / "run"))
    typed = outbox.Typed(terminal="pane", time=0.0, after=None)
    outbox.shelve(outbox.Prompt(text=text, images=["/a.png"], typed=typed), "unconfirmed")
    adapter = SimpleNamespace(
        scraped=False,
        seat=SimpleNamespace(terminal=SimpleNamespace(key="pane")),
        conversation=lambda: Fixed([Turn("1", record, "")]),
    )
    assert bool(list(turned_up(adapter))) is arrived
    assert bool(outbox.unsent()) is not arrived
