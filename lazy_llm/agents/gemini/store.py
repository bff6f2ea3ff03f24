"""Where Gemini CLI keeps a project's session files."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.base import home
from lazy_llm.agents.gemini.transcript import Transcript


def user_dir(env: Mapping[str, str]) -> Path:
    """$GEMINI_CLI_HOME stands in for the home folder, not for `.gemini`."""
    return Path(env.get("GEMINI_CLI_HOME") or home(env))


class Store:
    def __init__(self, project: Path, env: Mapping[str, str]) -> None:
        self._project, self._root = project, project / user_dir(env) / ".gemini"
        self._chats: Path | None = None
        self._transcripts: dict[Path, Transcript] = {}

    def _find(self) -> Path | None:
        if self._chats is None:
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                slugs = json.loads((self._root / "projects.json").read_bytes())["projects"]
                slug = slugs.get(str(self._project)) or slugs[str(self._project.resolve())]
                self._chats = self._root / "tmp" / slug / "chats"
        return self._chats

    def watched(self) -> Path:
        """The folder of sessions, or until the project has one, the file that will name it."""
        return self._find() or self._root / "projects.json"

    def sessions(self, since: float = 0.0) -> list[Transcript]:
        """Those written to since then, the latest first. Subagents' files are in folders below."""
        stamped = []
        for path in chats.glob("session-*.jsonl") if (chats := self._find()) else ():
            with suppress(OSError):
                stamped.append((path.stat().st_mtime, path))
        recent = (path for stamp, path in sorted(stamped, reverse=True) if stamp >= since)
        return [self._transcripts.get(path) or self._transcripts.setdefault(path, Transcript(path)) for path in recent]
