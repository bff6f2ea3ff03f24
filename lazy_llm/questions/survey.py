"""The input of AskUserQuestion, checked."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from lazy_llm.errors import LlmError
from lazy_llm.questions import form
from lazy_llm.questions.request import Choice, Item

ERRORS_SHOWN = 5


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _pattern(source: str) -> str:
    try:
        re.compile(source)
    except (re.error, OverflowError) as error:
        raise ValueError(f"is not a Python regular expression: {error}") from None
    return source


Text = Annotated[str, Field(max_length=1 << 20), AfterValidator(_filled)]


class Strict(BaseModel):
    # A misspelt `multi_select` must not pass for a single choice.
    model_config = ConfigDict(extra="forbid")


class Option(Strict):
    label: Text
    description: Text


class Dependency(Strict):
    question: Text  # the text or the header of an earlier one
    answer: Text | Annotated[list[Text], Field(min_length=1)]


class Question(Strict):
    question: Text
    header: Annotated[str, Field(max_length=12), AfterValidator(_filled)]
    options: list[Option] = Field(min_length=2, max_length=4)
    multi_select: bool = Field(
        default=False, validation_alias=AliasChoices("multi_select", "multiSelect")
    )
    depends_on: Dependency | None = None
    min: int | None = Field(default=None, ge=0)
    max: int | None = Field(default=None, ge=1)
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Question:
        if len({option.label for option in self.options}) < len(self.options):
            raise ValueError("the labels of its options must be distinct")
        if not self.multi_select and not {self.min, self.max} <= {None, 1}:
            raise ValueError("min and max need multi_select")
        if (self.min or 0) > min(len(self.options) + 1, self.max or len(self.options) + 1):
            raise ValueError("min must not exceed max or the number of choices")
        return self

    def item(self) -> Item:
        options = tuple(Choice(option.label, option.description) for option in self.options)
        return Item(self.question, self.header, options, self.multi_select)


class Input(Strict):
    questions: list[Question] = Field(min_length=1, max_length=4)


@dataclass(frozen=True)
class Survey:
    echo: object  # the questions as they were given
    items: list[Item]
    pages: list[form.Page]

    def output(self, picks: form.Picks | None, timed_out: bool = False) -> dict[str, object]:
        return form.output(self.echo, self.items, picks, timed_out)


def _condition(wanted: Dependency, earlier: list[Question]) -> form.Condition:
    field = f"questions[{len(earlier) + 1}].depends_on"
    matches = [
        at for at, one in enumerate(earlier) if wanted.question in (one.question, one.header)
    ]
    if len(matches) != 1:
        raise LlmError(f"{field}.question: must be the text or header of one earlier question")
    labels = [option.label for option in earlier[matches[0]].options]
    answers = [wanted.answer] if isinstance(wanted.answer, str) else wanted.answer
    if not set(answers) <= set(labels):
        raise LlmError(f"{field}.answer: must be among that question's labels: {', '.join(labels)}")
    return form.Condition(matches[0], tuple(map(labels.index, answers)))


def _explain(error: ValidationError) -> str:
    problems = []
    for each in error.errors()[:ERRORS_SHOWN]:
        name = "".join(
            f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in each["loc"]
        )
        rule = re.sub(r"^Value error, | after validation| or instance of \w+", "", each["msg"])
        problems.append(f"{name[1:] or 'input'}: {rule[0].lower()}{rule[1:]}")
    return "; ".join(problems)


def parse(given: object) -> Survey:
    """From a dictionary or its JSON. An error names the field, counting from 1, and the rule."""
    try:
        data = json.loads(given, strict=False) if isinstance(given, str) else given
    except (ValueError, RecursionError) as error:
        raise LlmError(f"input: is not valid JSON: {error}") from None
    try:
        # Lua's {} arrives as a list.
        questions = Input.model_validate({} if data == [] else data).questions
    except ValidationError as error:
        raise LlmError(_explain(error)) from None
    pages = []
    for at, one in enumerate(questions):
        if any(one.question == earlier.question for earlier in questions[:at]):
            raise LlmError(
                f"questions[{at + 1}].question: must be distinct from the other questions"
            )
        when = _condition(one.depends_on, questions[:at]) if one.depends_on else None
        least = 1 if one.min is None else one.min
        pages.append(
            replace(form.page(one.item()), min=least, max=one.max, pattern=one.pattern, when=when)
        )
    assert isinstance(data, dict)
    return Survey(data["questions"], [one.item() for one in questions], pages)
