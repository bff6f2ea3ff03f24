"""The terminal title."""

from __future__ import annotations

import re

THREAD = re.compile(r"(?:^|\| |[⠀-⣿] )([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5})\.\.\.(?= |$)")
ACTIVITY = re.compile(r"\[ . \] Action Required|(?<!\S)[⠀-⣿](?!\S)")


def thread(title: str) -> str | None:
    """The start of the thread's id."""
    found: list[str] = THREAD.findall(title)
    return found[-1] if found else None


def is_active(title: str) -> bool:
    """No proof of a turn: a thread or a folder may have any name."""
    return bool(ACTIVITY.search(title))


def shows(title: str, name: str) -> bool:
    """Whether it has this thread name, which may be cut."""
    parts = [part.strip() for part in [*title.split(" | "), *ACTIVITY.sub("|", title).split("|")]]
    cut = (part[:-3] for part in parts if part.endswith("..."))
    return bool(name) and (name in parts or any(map(name.startswith, cut)))
