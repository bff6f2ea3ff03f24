"""Steps from a tool's input. Agents give their tools different names, but much the same fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from lazy_llm.conversation.steps import Edit, Plan, Step, Todo, ToolCall

PATHS = ("file_path", "filePath")
SUBJECTS = ("command", "cmd", *PATHS, "pattern", "path", "dir_path", "url", "query", "description")


def _field(fields: Mapping[str, Any], *names: str) -> str | None:
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), None)


def path(fields: Mapping[str, Any]) -> str | None:
    """The `path` of a search is where it looks, and no file of its own."""
    return _field(fields, *PATHS) or (None if "pattern" in fields else _field(fields, "path"))


def is_plan(given: Mapping[str, Any]) -> bool:
    return "todos" in given or "plan" in given


def _todo(item: Mapping[str, Any]) -> Todo:
    return Todo(_field(item, "content", "description", "step") or "", str(item["status"]))


def called(turn: str, call: object, tool: object, given: Mapping[str, Any]) -> Iterator[Step]:
    """The call, and the plan that it sets out."""
    yield ToolCall(turn, str(call), str(tool), _field(given, *SUBJECTS) or "", given)
    plan = given.get("todos", given.get("plan"))
    if isinstance(plan, list):
        yield Plan(turn, tuple(map(_todo, plan)))
    elif isinstance(plan, str):
        yield Plan(turn, text=plan)


def edited(turn: str, call: object, fields: Mapping[str, Any]) -> Iterator[Edit]:
    """The edit that a successful call made, if these fields describe one."""
    file, old = path(fields), _field(fields, "old_string", "oldString")
    new = _field(fields, "new_string", "newString", "content")
    patch = _field(fields, "patch")
    if file and (new is not None or patch):
        yield Edit(turn, str(call), file, old, new, patch)
