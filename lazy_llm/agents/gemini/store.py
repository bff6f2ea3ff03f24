"""Where Gemini CLI keeps a project's session files."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.gemini.transcript import Transcript
from lazy_llm.api import home, modified, newest_first

FORMATS = (".json", ".jsonl")  # the older first


def user_dir(env: Mapping[str, str]) -> Path:
    """$GEMINI_CLI_HOME stands in for the home folder, not for `.gemini`."""
    return Path(env.get("GEMINI_CLI_HOME") or home(env))


def _owner(folder: Path) -> str | None:
    with suppress(OSError):
        return os.fsdecode((folder / ".project_root").read_bytes()).strip()
    return None


class Root:
    """One folder of its runtime files. A project's name there is a slug; in old releases a hash."""

    def __init__(self, path: Path, project: Path) -> None:
        self.registry, self._tmp = path / "projects.json", path / "tmp"
        self._names = {str(project), os.path.realpath(project)}
        self._found: tuple[object, list[Path]] | None = None

    def chats(self) -> list[Path]:
        stamps = modified(self.registry), modified(self._tmp)
        if self._found is None or self._found[0] != stamps:
            self._found = stamps, [folder / "chats" for folder in self._folders()]
        return self._found[1]

    def _folders(self) -> list[Path]:
        """A folder's own marker overrules the registry, which can be stale or have been reset."""
        listed = {hashlib.sha256(os.fsencode(name)).hexdigest() for name in self._names}
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            slugs = json.loads(self.registry.read_bytes())["projects"]
            listed |= {slugs.get(name) for name in self._names}
        with suppress(OSError):
            owners = {folder: _owner(folder) for folder in self._tmp.iterdir()}
            return [
                one
                for one, owner in owners.items()
                if (owner in self._names if owner else one.name in listed)
            ]
        return []


class Store:
    """Under the macOS sandbox its files are in `.cache`.

    Only a child of the process we follow knows, so both count.
    """

    def __init__(self, project: Path, env: Mapping[str, str]) -> None:
        user = project / user_dir(env)
        self._roots = [Root(folder / ".gemini", project) for folder in (user, user / ".cache")]
        self._transcripts: dict[Path, Transcript] = {}

    def watched(self) -> list[Path]:
        """The folders of sessions, or until the project has one, the file that will name it."""
        roots = [root for root in self._roots if root.registry.parent.is_dir()] or self._roots[:1]
        return [path for root in roots for path in root.chats() or [root.registry]]

    def chats(self) -> list[Path]:
        return [folder for root in self._roots for folder in root.chats()]

    def sessions(self, since: float = 0.0) -> list[Transcript]:
        """Those written to since then, the latest first. Subagents' files are in folders below."""
        stamps = newest_first(path for folder in self.chats() for path in folder.glob("session-*"))
        # Moving to a newer folder or format leaves the old file behind, under the same name.
        latest = {
            path.stem: path
            for suffix in FORMATS
            for path in reversed(stamps)
            if path.suffix == suffix
        }
        recent = (
            path for path in stamps if stamps[path] >= since and latest.get(path.stem) == path
        )
        return [
            self._transcripts.get(path) or self._transcripts.setdefault(path, Transcript(path))
            for path in recent
        ]
