"""Plan mode and the choices of /permissions, as one list. Plan mode hides the choice under it."""

from __future__ import annotations

import re

from lazy_llm.agents.codex import display, sidebar
from lazy_llm.agents.codex.settings import Settings
from lazy_llm.api import Mode, Record, Screen, dig

PLAN, READ_ONLY, DEFAULT, AUTO, FULL = "plan", "read-only", "default", "auto", "full-access"
MODES = (
    Mode(PLAN, "Plan mode: it only plans", 0),
    Mode(READ_ONLY, "Read Only: it asks before any edit", 1),
    Mode(DEFAULT, "Ask for approval: it edits and runs commands within the workspace", 2),
    Mode(AUTO, "Approve for me: it asks only about what seems unsafe", 3),
    Mode(FULL, "Full Access: any file and the network, with no sandbox and no approval", 4),
)
LABELS = {
    READ_ONLY: "Read Only",
    DEFAULT: "Ask for approval",
    AUTO: "Approve for me",
    FULL: "Full Access",
}
YOLO = re.compile(r"^  permissions: YOLO mode", re.MULTILINE)  # under the banner
CHOSEN = re.compile(r"^• Permission selection requested:\s+(\S.*(?:\n\w.*)?)", re.MULTILINE)


def _named(sandbox: object, reviewer: object) -> str:
    if sandbox in ("danger-full-access", "read-only"):
        return READ_ONLY if sandbox == "read-only" else FULL
    return DEFAULT if reviewer in (None, "user") else AUTO


def recorded(settings: Record) -> str:
    """The permissions in a thread's settings. A profile of the user's own counts as the nearest."""
    files = dig(settings, "permission_profile", "file_system") or {}
    if files.get("type") != "restricted":
        return FULL
    writes = any(entry["access"] == "write" for entry in files["entries"])
    return _named(None if writes else "read-only", settings.get("approvals_reviewer"))


def configured(settings: Settings) -> str | None:
    """The permissions that it starts with. None for a profile of the user's own."""
    profile = str(settings.value("default_permissions") or ":")
    if not (sandbox := settings.value("sandbox_mode")) and not profile.startswith(":"):
        return None
    return _named(sandbox or profile[1:], settings.value("approvals_reviewer"))


def announced(screen: Screen) -> str | None:
    """The permissions that it last said were chosen."""
    text = sidebar.without(screen).text
    said = [" ".join(one.split()) for one in CHOSEN.findall(text)]
    if not said and YOLO.search(text):
        return FULL
    return next((mode for mode, label in LABELS.items() if said[-1:] == [label]), None)


def shows_plan(screen: Screen) -> bool:
    return "Plan mode" in display.footer(screen).rpartition("\n")[2]
