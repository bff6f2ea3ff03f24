import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.errors import LlmError
from lazy_llm.questions import form, survey, tool_use
from lazy_llm.questions.request import Choice, Item, Offer, Permission, Pick, Questions, Verdict

OPTIONS = [{"label": label, "description": "why"} for label in "ABCDE"]
ONE = {"question": "Which?", "header": "Twelve chars", "options": OPTIONS[:2]}
TWO = ONE | {"question": "And?", "header": "And"}
BLOCK = "<tool_use><name>AskUserQuestion</name><parameters>{}</parameters></tool_use>"


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([], "questions: list should have at least 1"),
        ([ONE | {"question": str(n)} for n in range(5)], "questions: list should have at most 4"),
        ([ONE, ONE], "questions[2].question: must be distinct"),
        ([ONE | {"header": "Thirteen long"}], "questions[1].header: string should have at most 12"),
        ([ONE | {"header": ""}], "questions[1].header: must not be empty"),
        ([ONE | {"question": " \n"}], "questions[1].question: must not be empty"),
        ([ONE | {"options": OPTIONS[:1]}], "questions[1].options: list should have at least 2"),
        ([ONE | {"options": OPTIONS}], "questions[1].options: list should have at most 4"),
        ([ONE | {"options": OPTIONS[:1] * 2}], "labels of its options must be distinct"),
        (
            [ONE | {"options": [OPTIONS[0], {"label": "", "description": "x"}]}],
            "options[2].label: must not be empty",
        ),
        (
            [ONE | {"options": [OPTIONS[0], {"label": "x"}]}],
            "options[2].description: field required",
        ),
        ([ONE | {"multiselect": True}], "questions[1].multiselect: extra"),
        ([ONE | {"min": 2}], "min and max need multi_select"),
        ([ONE | {"multi_select": True, "min": 2, "max": 1}], "min must not exceed max"),
        ([ONE | {"pattern": "("}], "questions[1].pattern: is not a Python regular expression"),
        (
            [ONE | {"depends_on": {"question": "And", "answer": "A"}}, TWO],
            "questions[1].depends_on.question",
        ),
        (
            [ONE, TWO | {"depends_on": {"question": "Which?", "answer": "Z"}}],
            "questions[2].depends_on.answer",
        ),
    ],
)
def test_an_error_names_the_field_and_the_rule(questions, message):
    with pytest.raises(LlmError) as raised:
        survey.parse({"questions": questions})
    assert message in str(raised.value)


@given(
    st.recursive(st.none() | st.integers() | st.text(), st.lists),
    st.sampled_from([*ONE, "depends_on", "max"]),
)
def test_any_value_is_accepted_or_explained(value, field):
    try:
        assert survey.parse({"questions": [ONE | {field: value}]}).pages
    except LlmError as error:
        message = str(error)
    else:
        message = field
    assert field in message or "labels" in message


@pytest.mark.parametrize("spelling", ["multi_select", "multiSelect"])
def test_the_output_echoes_the_input_and_joins_labels_in_option_order(spelling):
    questions = [ONE | {spelling: True}, TWO]
    asked = survey.parse(json.dumps({"questions": questions}))
    assert asked.pages[0].kind == "multi"
    picks = form.read_picks([{"options": [1, 0], "text": "a\n\x1b[Ab"}, {"skipped": True}])
    assert asked.output(picks) == {"questions": questions, "answers": {"Which?": "A, B, a <1b>[Ab"}}


@pytest.mark.parametrize(
    ("response", "found"),
    [
        (BLOCK, "{}"),
        (f"Text with `code`, then {BLOCK} and `more`", "{}"),
        (f"```\ncode\n```\n\n      {BLOCK}", "{}"),
        (BLOCK.replace("><", ">\n  <").replace("{}", "\n```json\n{}\n```\n"), "{}\n"),
        (BLOCK.replace("{}", "1") + BLOCK.replace("{}", "2"), "2"),
        (f"```xml\n{BLOCK}\n```", None),
        (f"- like so:\n\n  ~~~\n  {BLOCK}\n  ~~~", None),
        (f"````\n```\n{BLOCK}\n````", None),
        (f"<details>\n```\n{BLOCK}", None),
        (f"Write `{BLOCK}` to ask.", None),
        (BLOCK.replace("AskUserQuestion", "Other"), None),
        (BLOCK[:-3], None),
        (tool_use.LESSON, None),
    ],
)
def test_only_a_whole_block_outside_code_asks(response, found):
    assert tool_use.find(response) == found


def test_the_example_in_the_lesson_is_valid():
    assert (
        survey.parse(tool_use.find(tool_use.LESSON.replace("```", ""))).items[0].header == "Topic"
    )


@pytest.mark.parametrize(
    "picks", [None, [], [None], [Pick()], [Pick((1,))], [Pick((), "no")], [Pick((0,), "no")]]
)
def test_only_allow_once_allows(picks):
    request = Permission("1", "Run", "ls", takes_reason=True)
    assert not form.reply(request, picks).allow
    assert form.reply(request, [Pick((0,))]) == Verdict(True)


@pytest.mark.parametrize("takes_reason", [False, True])
def test_offers_start_at_the_fourth_number(takes_reason):
    request = Permission("1", "Run", "ls", takes_reason, offers=(Offer("all", "Allow all"),))
    assert [form.reply(request, [Pick((at,))]) for at in (2, 3, 4)] == [
        Verdict(False),
        Verdict(True, offer="all"),
        Verdict(False),
    ]


def test_nothing_in_a_command_is_hidden():
    page = form.drawable(form.pages(Permission("1", "Run\nit", "ls\r\x1b[2K\u202erm\0"))[0])
    assert (page["header"], page["text"]) == ("Run it", "ls<0d><1b>[2K<202e>rm<00>")


def test_an_agents_question_may_break_the_limits():
    items = (
        Item("Many?", "A header of any length", tuple(map(Choice, "ABCDEF")), free_text=False),
        Item("Name?", "", ()),
    )
    assert [
        (len(page.options), bool(page.other)) for page in form.pages(Questions("1", items))
    ] == [(6, 0), (0, 1)]
