"""Where Copilot CLI keeps its sessions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.api import commands, formats, home

EVENTS = "events.jsonl"


def folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("COPILOT_HOME") or home(env) / ".copilot")


def described(session: Path, name: str) -> str:
    """A field of its workspace.yaml. Parsing each of those whole would slow a search."""
    found = re.search(rf"(?m)^{name}: (.*(\n+ .*)*)", commands.read(session / "workspace.yaml"))
    if found and found[1].startswith(("'", '"', "|", ">")):
        with suppress(ValueError):
            return str(formats.yaml(found[0])[name])
    return re.sub(r"\n +", " ", found[1]) if found else ""


def of_project(project: Path, env: Mapping[str, str]) -> Iterator[Path]:
    for log in folder(env).glob(f"session-state/*/{EVENTS}"):
        if any(described(log.parent, name) == str(project) for name in ("cwd", "git_root")):
            yield log
