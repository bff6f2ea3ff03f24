"""The terminal title, and the setting that puts the thread's id in it."""

from __future__ import annotations

import re
from pathlib import Path

from lazy_llm.errors import LlmError

SETTING = 'terminal_title=["activity","thread-title","project-name","thread-id"]'
ITEMS = re.compile(r"^([ \t]*(?:tui\.)?terminal_title[ \t]*=[ \t]*\[)([^\]]*)\]", re.MULTILINE)
ID_ITEM = re.compile(r"""^[^#\n]*["'](thread|session)-id["']""", re.MULTILINE)
THREAD = re.compile(r"(?:^|\| |[⠀-⣿] )([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5})\.\.\.(?= \||$)")
ACTIVITY = re.compile(r"[⠀-⣿] ?|\[ . \] Action Required( \| )?")


def thread(title: str) -> str | None:
    """The start of the thread's id."""
    found: list[str] = THREAD.findall(title)
    return found[-1] if found else None


def spins(title: str) -> bool:
    return bool(re.search(r"(^| )[⠀-⣿]( |$)", title))


def shows(title: str, name: str) -> bool:
    """Whether it has this thread name, which may be cut."""
    parts = ACTIVITY.sub("", title).split(" | ")
    return bool(name) and any(part == name or (part.endswith("...") and name.startswith(part[:-3])) for part in parts)


def read_config(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise LlmError(f"{path} cannot be read: {error}") from error


def configured(config: str) -> bool:
    items = ITEMS.search(config)
    return bool(items and ID_ITEM.search(items[2]))


def with_thread_id(config: str) -> str:
    """The same TOML, comments and all, with the id in the title."""
    if configured(config):
        return config
    if items := ITEMS.search(config):
        if "#" in items[2]:
            return f'{config[: items.end(1)]}"thread-id", {config[items.end(1) :]}'
        kept = items[2].rstrip().removesuffix(",")
        return f'{config[: items.end(1)]}{kept}{", " if kept else ""}"thread-id"{config[items.end(2) :]}'
    line = SETTING.replace("=", " = ").replace(",", ", ") + ("\r\n" if "\r\n" in config else "\n")
    if table := re.search(r"^[ \t]*\[[ \t]*tui[ \t]*\].*\n?", config, re.MULTILINE):
        return config[: table.end()] + ("" if table[0].endswith("\n") else "\n") + line + config[table.end() :]
    if re.search(r"""^[ \t]*(tui[ \t]*=|\[?["']tui["'])""", config, re.MULTILINE):
        raise LlmError('add "thread-id" to tui.terminal_title with Codex\'s own /title: its config has an unusual form')
    return f"tui.{line}{config}"
