"""The chat's changes and colours."""

from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.chat import blocks, colours, markdown
from lazy_llm.chat.turn import DrawnTurn, Now
from lazy_llm.conversation import code, steps
from lazy_llm.conversation.following import LazyTurn, Source

BLOCKS = st.lists(
    st.builds(blocks.Block, st.sampled_from("abcdef"), st.sampled_from([["x"], ["y"]]))
)
TEXTS = st.text("`~*#->\\ \n\rné<!py", max_size=60)


def coloured(text):
    lines = text.split("\n")
    marks = colours.of(lines)
    return [(lines[row].encode()[start:end].decode(), group) for row, start, end, group in marks]


@given(BLOCKS, BLOCKS)
def test_changes_made_from_the_bottom_give_the_new_list(old, new):
    made = list(old)
    for at, removes, block in reversed(list(blocks.changes(old, new))):
        made[at : at + removes] = [block] if block else []
    assert made == new


@given(TEXTS)
def test_no_text_swallows_what_follows_it_and_its_marks_lie_within_it(text):
    lines = markdown.prose(text)
    after = code.blocks("\n".join([*lines, "", *markdown.fenced(["next"])]))
    assert after[-1].code == "next"
    for row, start, end, _ in colours.of(lines):
        assert 0 <= start <= end <= len(lines[row].encode())


def test_only_true_delimiters_are_hidden():
    assert coloured("é **a `b*`** x[0] * 2 * y, *args, **kw, a*b*c") == [
        *(("**", "Hidden"), ("a `b*`", "Bold"), ("**", "Hidden")),
        *(("`", "Hidden"), ("b*", "Code"), ("`", "Hidden")),
    ]


def test_code_has_the_colours_of_its_language():
    assert coloured("```python\nif é: # **no**\n```\n```nonesuch\nif\n```") == [
        *(("```python", "Dim"), ("```", "Dim"), ("if", "Keyword"), ("# **no**", "Comment")),
        *(("```nonesuch", "Dim"), ("```", "Dim"), ("if", "Code")),
    ]


def test_a_call_and_its_edit_are_one_line_however_each_spells_the_path(tmp_path):
    made = [
        steps.ToolCall("t", "c", "edit", "a.py", {"path": "a.py"}),
        steps.ToolResult("t", "c", True, "Updated"),
        steps.Edit("t", "c", str(tmp_path / "a.py"), "old", "new"),
    ]
    turn = DrawnTurn("t", tmp_path)
    turn.update(LazyTurn(steps.Prompt("t", "go"), [Source(1, 1, lambda: made)], None), Now())
    assert [one.lines for one in turn.blocks if one.kind == "call"] == [["✓ edit `a.py` +1 -1"]]
