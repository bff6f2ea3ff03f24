import pytest

from lazy_llm.conversation import choosing
from lazy_llm.conversation.turns import Fixed, NotUnderstood, Turn


def said(*responses):
    return Fixed(Turn(str(at), "go", text) for at, text in enumerate(responses))


def test_a_short_line_counts_only_as_a_whole_text():
    words = choosing.Words(["yes", "aboutapples"], telling=6)
    assert words.explain(["yes", "apples", "about", "pears"]) == len("yesapples")


def test_a_line_runs_on_only_where_the_texts_are_wrapped_rows():
    assert "tap" in choosing.Words(["about", "apples"], wrapped=True)
    assert "tap" not in choosing.Words(["about", "apples"])


def test_a_damaged_candidate_gives_the_turns_before_the_damage():
    def turns():
        yield from said("whole").turns()
        raise NotUnderstood("cut")

    assert [turn.response for turn in choosing.recent(turns, 5)] == ["whole"]


def test_later_evidence_only_breaks_ties():
    assert choosing.leaders({"a": (1, 9), "b": (2, 1), "c": (2, 0), "d": (2, 1)}) == ["b", "d"]
    assert choosing.leaders({}) == []


def test_twins_may_tie():
    first = said("same")
    assert choosing.choose([first, said("same")], "which?", choosing.twins) is first


@pytest.mark.parametrize("other", [said("else"), said("same", "older"), said()])
def test_any_other_tie_is_refused(other):
    with pytest.raises(NotUnderstood, match="which"):
        choosing.choose([said("same"), other], "which?", choosing.twins)
