"""The table from a request's method to its handler."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from lazy_llm.editor.engine import Engine
    from lazy_llm.link.listener import Listener

# Requests in one lane run in order, and a pull never waits behind a send. "own" is a thread for one long request.
Lane = Literal["write", "read", "own"]
H = TypeVar("H", bound=Callable[..., object])


@dataclass(frozen=True)
class Context:
    engine: Engine
    cwd: Path  # where the user worked when they asked: see lua/lazy_llm/project.lua


@dataclass(frozen=True)
class Route:
    handler: Callable[..., Any]
    lane: Lane


ROUTES: dict[str, Route] = {}
LISTENERS: list[Callable[[Engine], Listener]] = []  # a handler module adds one to hear what links do


def route(method: str, lane: Lane = "write") -> Callable[[H], H]:
    """The handler takes a Context and the request's parameters by name. Its result or error is the reply."""

    def register(handler: H) -> H:
        ROUTES[method] = Route(handler, lane)
        return handler

    return register
