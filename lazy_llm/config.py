"""The options that Python acts on. lua/lazy_llm/config.lua explains each."""

from __future__ import annotations

import re
from collections.abc import Sized
from typing import Annotated, Any, Literal

from lazy_llm.errors import LlmError
from lazy_llm.shapes import Misshapen, Shape


class BadOption(LlmError):
    pass


def pattern(source: str) -> str:
    if source.startswith(("?", "*", "+")):  # cannot be a quantifier, as in "? for shortcuts"
        source = "\\" + source
    try:
        re.compile(source)
    except re.error as error:
        raise ValueError(f"{source!r} is not a Python regular expression: {error}") from None
    return source


def _filled(value: Sized) -> Sized:
    if not value:
        raise ValueError("must not be empty")
    return value


def _positive(number: float) -> float:
    if not number > 0:
        raise ValueError("must be greater than 0")
    return number


Pattern = Annotated[str, pattern]
Positive = Annotated[float, _positive]


class Keys(Shape):
    """As on the left of a Neovim mapping. They overrule the agent's own settings."""

    submit: Annotated[str, _filled] | None = None
    interrupt: Annotated[str, _filled] | None = None


class AgentOptions(Shape):
    cmd: Annotated[list[str], _filled] | None = None
    adapter: str | None = None
    ready: list[Pattern] | None = None
    busy: list[Pattern] = []
    waiting: list[Pattern] = []
    keys: Keys = Keys()


class Split(Shape):
    side: Literal["left", "right", "above", "below"] = "right"
    size: Positive = 0.4


class Config(Shape):
    agent: str | None = None
    backend: Literal["auto", "tmux", "terminal"] = "auto"
    agents: dict[str, AgentOptions] = {}
    split: Split = Split()
    view: Literal["pane", "chat"] = "pane"
    focus_on_send: bool = False
    stale_after: Positive = 30.0
    changes: bool = True
    keep_days: Positive = 30.0
    log_level: Literal["info", "debug"] = "info"


def parse(options: dict[str, Any]) -> Config:
    try:
        return Config.model_validate(options)
    except Misshapen as error:
        raise BadOption(f"option {error}") from None
