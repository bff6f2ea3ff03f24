"""The setting that puts the thread's id in the terminal title: for one launch, or for good."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lazy_llm.agents.codex import invocation
from lazy_llm.agents.codex.settings import FILE, Settings
from lazy_llm.api import LlmError, formats

SETTING = "terminal_title"
DEFAULT_ITEMS = ["activity", "thread-title", "project-name"]
ID_ITEMS = ("thread-id", "session-id")


def _has_id(items: Any) -> bool:
    return isinstance(items, list) and any(item in ID_ITEMS for item in items)


def _with_id(items: Any) -> list[Any]:
    return [*(items if isinstance(items, list) else DEFAULT_ITEMS), ID_ITEMS[0]]


def arguments(command: Sequence[str], home: Path) -> list[str]:
    """Any `-c` keeps Codex from its shared daemon, so the user's own setting is preferred."""
    items = Settings(home, command).tui(SETTING)
    if _has_id(items) or not invocation.takes_override(command):
        return []
    value = json.dumps(_with_id(items), separators=(",", ":"), default=str)
    return ["-c", f"tui.{SETTING}={value}"]


def files(home: Path) -> dict[Path, str]:
    """The config, and each profile that has a title of its own."""
    profiles = [
        path
        for path in sorted(home.glob(f"*.{FILE}"))
        if formats.dig(formats.table(path, formats.toml), "tui", SETTING) is not None
    ]
    return {path: _edited(path) for path in (home / FILE, *profiles)}


def _edited(path: Path) -> str:
    try:
        return with_thread_id(formats.verbatim(path))
    except (OSError, ValueError, RecursionError) as error:
        raise LlmError(f"{path} cannot be edited, so it is left alone: {error}") from None


def with_thread_id(config: str) -> str:
    """The same TOML, byte for byte but for the title. Raises ValueError where it is not valid."""
    text = config.removeprefix(formats.BOM)
    wanted = formats.toml(text)
    tui = wanted.setdefault("tui", {})
    if not (isinstance(tui, dict) and isinstance(tui.get(SETTING, []), list)):
        raise ValueError(f"tui is not a table, or tui.{SETTING} is not a list")
    if _has_id(tui.get(SETTING)):
        return config
    tui[SETTING] = _with_id(tui.get(SETTING))
    for candidate in _patched(text, *_rendered(text)):
        with suppress(ValueError):
            if _canonical(formats.toml(candidate)) == _canonical(wanted):
                return config.removesuffix(text) + candidate
    raise ValueError('add "thread-id" to its title with Codex\'s own /title')


def _canonical(table: Any) -> str:
    return json.dumps(table, sort_keys=True, default=str)


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def _rendered(text: str) -> tuple[list[str], list[str]]:
    """As tomlkit writes it, before the edit and after."""
    import tomlkit

    document: Any = tomlkit.parse(text)
    before = document.as_string()
    if "tui" not in document:
        document["tui"] = tomlkit.table()
    if SETTING in document["tui"]:
        document["tui"][SETTING].append(ID_ITEMS[0])
    else:
        document["tui"][SETTING] = _with_id(None)
    return _lines(before), _lines(document.as_string())


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _patched(text: str, before: list[str], after: list[str]) -> Iterator[str]:
    """The text with only the edit's lines changed, at each place that fits, likeliest first.

    tomlkit's whole output will not do: it gathers the scattered parts of an array of tables.
    """
    start = _shared(before, after)
    tail = _shared(before[start:][::-1], after[start:][::-1])
    old, new = before[start : len(before) - tail], "".join(after[start : len(after) - tail])
    new = formats.line_ends_like(text, new)
    if tail and not old:  # the comments above a table belong to it
        while start and before[start - 1].strip()[:1] in ("", "#") and not new.startswith("["):
            start -= 1
    lines = _lines(text)
    for at in sorted(range(len(lines) + 1), key=lambda at: abs(at - start)):
        if lines[at : at + len(old)] == old:
            yield "".join([*lines[:at], new, *lines[at + len(old) :]])
