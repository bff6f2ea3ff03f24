"""The options that Python acts on. lua/lazy_llm/config.lua explains each."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from lazy_llm.errors import LlmError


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


Pattern = Annotated[str, AfterValidator(pattern)]


class Keys(BaseModel):
    """As on the left of a Neovim mapping. They overrule the agent's own settings."""

    model_config = ConfigDict(frozen=True)

    submit: str | None = Field(default=None, min_length=1)
    interrupt: str | None = Field(default=None, min_length=1)


class AgentOptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    cmd: list[str] | None = Field(default=None, min_length=1)
    adapter: str | None = None
    ready: list[Pattern] | None = None
    busy: list[Pattern] = []
    waiting: list[Pattern] = []
    keys: Keys = Keys()


class Split(BaseModel):
    side: Literal["left", "right", "above", "below"] = "right"
    size: float = Field(default=0.4, gt=0)


class Config(BaseModel):
    agent: str | None = None
    backend: Literal["auto", "tmux", "terminal"] = "auto"
    agents: dict[str, AgentOptions] = {}
    split: Split = Split()
    view: Literal["pane", "chat"] = "pane"
    focus_on_send: bool = False
    stale_after: float = Field(default=30, gt=0)
    changes: bool = True
    keep_days: float = Field(default=30, gt=0)
    log_level: Literal["info", "debug"] = "info"


def parse(options: dict[str, Any]) -> Config:
    try:
        return Config.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        name = "".join(
            f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"]
        )
        raise BadOption(
            f"option {name[1:]}: {first['msg'].removeprefix('Value error, ')}"
        ) from None
