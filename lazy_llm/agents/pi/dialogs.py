"""pi asks nothing itself, but its extensions do: with `select`, `confirm` and `input`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from lazy_llm.agents.pi import display
from lazy_llm.api import (
    Answers,
    Choice,
    FileEdit,
    Item,
    Menu,
    Permission,
    Questions,
    Replacement,
    Reply,
    Request,
    Screen,
    ShellCommand,
    ToolCall,
    Verdict,
    squeeze,
    tool_input,
)

YES = re.compile(r"\W*(yes|allow|approve)( once)?\W*", re.IGNORECASE)
NO = re.compile(r"\W*(no|deny|block|reject)\W*", re.IGNORECASE)
OTHER = re.compile(r"\W*(other|type something)\W*", re.IGNORECASE)  # an input follows it


def _meant(calls: Sequence[ToolCall], title: str) -> ToolCall | None:
    """No record ties a dialog to a call, so one of several must be named in it."""
    named = [call for call in calls if call.subject and squeeze(call.subject) in squeeze(title)]
    return fitting[0] if len(fitting := named or calls) == 1 else None


def _permission(name: str, title: str, call: ToolCall, cwd: Path) -> Permission:
    given, heading = call.input, f"Use {call.tool}"
    path = str(cwd / str(given.get("path")))
    match call.tool, given:
        case "bash", {"command": str(line)}:
            command = ShellCommand(line, str(cwd))
            return Permission(name, "Run a command", line, command=command, notes=(title,))
        case "write", {"content": str(content)}:
            edit = FileEdit(path, content)
            return Permission(name, "Write a file", path, edits=(edit,), notes=(title,))
        case "edit", {"edits": [*edits]} if all(
            isinstance(one, dict) and {"oldText", "newText"} <= one.keys() for one in edits
        ):
            changes = (Replacement(str(one["oldText"]), str(one["newText"])) for one in edits)
            edit = FileEdit(path, replacements=tuple(changes))
            return Permission(name, "Edit a file", path, edits=(edit,), notes=(title,))
    return Permission(name, heading, "\n".join([title, "", *tool_input.fields(given)]))


def request(
    asked: display.Dialog, calls: Sequence[ToolCall], cwd: Path, count: object
) -> Request | None:
    if asked.typed:
        return None  # an answer has been begun there
    name = repr((count, [call.call for call in calls], asked.title, asked.options))
    title, options, call = asked.title, asked.options, _meant(calls, asked.title)
    allows = any(map(YES.fullmatch, options)) and any(map(NO.fullmatch, options))
    if allows and len(options) == 2 and calls:
        if call:
            return _permission(name, title, call, cwd)
        listed = (f"{one.tool} {one.subject}" for one in calls)
        return Permission(name, "Use a tool", "\n".join([title, "", "It is one of:", *listed]))
    if allows and call and squeeze(call.subject) not in squeeze(title):
        title += f"\n\n{call.tool} {call.subject}"
    free = not options or bool(OTHER.fullmatch(options[-1]))
    choices = tuple(map(Choice, options[:-1] if free else options))
    return Questions(name, (Item(title, "", choices, free_text=free),))


def _is_input(screen: Screen) -> bool:
    return bool((asked := display.dialog(screen)) and not asked.options)


def settle(
    asked: display.Dialog,
    reply: Reply,
    is_up: Callable[[Screen], bool],
    menu: Callable[[Callable[[Screen], bool]], Menu],
    key: Callable[[str], bytes],
) -> None:
    if isinstance(reply, Verdict):
        wanted = YES if reply.allow else NO
        text, number = (
            None,
            next(at for at, one in enumerate(asked.options) if wanted.fullmatch(one)),
        )
    elif isinstance(reply, Answers):
        (pick,) = reply.picks
        text, number = pick.text, pick.options[0] if pick.options else len(asked.options) - 1
    else:
        return menu(is_up).close(key("cancel"))
    if asked.options:
        menu(is_up).go_to(number)
        menu(is_up).close(key("confirm"))
    if text:
        menu(_is_input).write(" ".join(text.splitlines()))
        menu(_is_input).press(key("confirm"))
    return None
