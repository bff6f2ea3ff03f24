"""What differs between agents that speak the OpenAI chat API. A module here has:

speaks(tools)  whether a request that offers tools of these names is its agent's
CALLS          for each of the script's actions, the tool and its input
chore(body)    optional: the answer to a request that is no prompt, such as one for a summary
tidy(body)     optional: takes what the agent added out of the last message
"""

from __future__ import annotations

import importlib
import os
import pkgutil
import runpy
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

Body = dict[str, Any]


def text_of(message: Body) -> str:
    """The first text part; later ones are what the agent attached."""
    content = message["content"]
    if isinstance(content, str):
        return content
    return next((part["text"] for part in content or () if part["type"] == "text"), "")


@cache
def _modules() -> list[Any]:
    if own := os.environ.get("RIG_TOOLSET"):  # of an agent from outside, which is the only one
        return [SimpleNamespace(**runpy.run_path(own))] if os.path.exists(own) else []
    found = pkgutil.iter_modules(__path__)
    return [importlib.import_module(f"{__name__}.{module.name}") for module in found]


def _offered(body: Body) -> set[str]:
    return {tool["function"]["name"] for tool in body.get("tools") or []}


def _speaker(body: Body) -> ModuleType | None:
    return next((one for one in _modules() if one.speaks(_offered(body))), None)


def chore(body: Body) -> str | None:
    """Each module is asked, as such a request may offer no tools."""
    return next(
        filter(None, (one.chore(body) for one in _modules() if hasattr(one, "chore"))), None
    )


def tidy(body: Body) -> None:
    if own := getattr(_speaker(body), "tidy", None):
        own(body)


def call(body: Body, move: Any) -> tuple[str, Any] | None:
    found = getattr(_speaker(body), "CALLS", {}).get(move.action)
    return found if found and found[0] in _offered(body) else None
