"""A tool call's input as the words of a request. The model wrote it, so it may have any shape."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from lazy_llm.questions.request import Choice, Item

MALFORMED = (LookupError, TypeError, AttributeError)  # what reading another shape raises


def item(asked: Mapping[str, Any], multi_select: object = False, free_text: bool = True) -> Item:
    """From the usual form: `question`, `header`, and `options` with `label` and `description`."""
    options = asked.get("options") or ()
    choices = tuple(Choice(str(one["label"]), str(one.get("description") or "")) for one in options)
    header = str(asked.get("header") or "")
    return Item(str(asked["question"]), header, choices, bool(multi_select), free_text)


def edit(heading: str, old: str, new: str) -> str:
    """As a diff that leaves no line out."""
    import difflib

    before, after = old.split("\n"), new.split("\n")
    diff = list(difflib.unified_diff(before, after, n=len(before), lineterm=""))
    return "\n".join([heading, "", *diff[3:]])


def fields(given: Mapping[str, Any]) -> list[str]:
    """Each as `name: value`."""
    return [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
    ]
