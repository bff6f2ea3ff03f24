"""Where Claude Code keeps its settings and its transcripts."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.api import Conversation, LlmError, NotUnderstood, files, folders, home, jsonl

NAME_CHARS = 200  # a longer name is cut here and given a hash
LOOK_LINES = 200  # how far from either end a record of the folder is looked for
LINE_BYTES = 256 * 1024  # a longer line is passed over in pieces
SESSION_ID = re.compile(r"[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}")
USABLE_PATH = re.compile(r"/[^\0\ud800-\udfff]*")


def config_dir(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home(env) / ".claude")


def _spell(project: Path | str) -> str:
    """A dash for each UTF-16 unit that is no ASCII letter or digit, so projects may share one."""
    return re.sub(
        r"[^A-Za-z0-9]", lambda sign: "--" if ord(sign[0]) > 0xFFFF else "-", str(project)
    )


def _real(folder: Path | str) -> str:
    return unicodedata.normalize("NFC", os.path.realpath(folder))


def project_dir(env: Mapping[str, str], project: Path | str) -> Path:
    projects, name = config_dir(env) / "projects", _spell(_real(project))
    if len(name) <= NAME_CHARS:
        return projects / name
    return next(projects.glob(f"{name[:NAME_CHARS]}*"), projects / name[:NAME_CHARS])


def transcript_path(env: Mapping[str, str], project: Path | str, name: str) -> Path:
    path = project_dir(env, project) / f"{name}.jsonl"
    if path.exists():
        return path
    # Resumed elsewhere, or not begun.
    return next((config_dir(env) / "projects").glob(f"*/{name}.jsonl"), path)


def session_id(conversation: Conversation) -> str:
    """Anything but a UUID would be taken for words to search for."""
    if not SESSION_ID.fullmatch(conversation.id):
        raise LlmError(
            f"{conversation.source} is not named by a session id, so it cannot be resumed"
        )
    return conversation.id


def _cwd(record: jsonl.Record | None, _: object = None) -> str:
    folder = record and (record.get("relocatedCwd") or record.get("cwd"))
    return folder if isinstance(folder, str) and USABLE_PATH.fullmatch(folder) else ""


def _first_cwd(path: Path) -> str | None:
    with suppress(OSError), open(path, "rb") as file:
        lines = islice(iter(partial(file.readline, LINE_BYTES), b""), LOOK_LINES)
        records = (jsonl.decode(line) for line in lines if b'"cwd"' in line)
        return next(filter(None, map(_cwd, records)), None)
    return None


def _last_cwd(path: Path) -> str | None:
    with suppress(OSError, NotUnderstood):
        return next(filter(None, islice(jsonl.Log(path, _cwd).newest_first(), LOOK_LINES)), None)
    return None


def _sessions(folder: Path) -> Iterator[Path]:
    """Some releases kept subagents' files beside them."""
    with suppress(OSError):
        yield from (path for path in folder.glob("*.jsonl") if not path.name.startswith("agent-"))


class _Project:
    def __init__(self, folder: Path) -> None:
        self._real = Path(_real(folder))
        self._is_repository = folders.repository(folder) == folder
        spellings = (folder, os.path.realpath(folder), self._real)
        self._names = {_spell(one)[:NAME_CHARS] for one in spellings}

    def _holds(self, cwd: str | None) -> bool:
        """A repository holds its folders too, but not another repository among them."""
        if cwd is None or not (folder := Path(_real(cwd))).is_relative_to(self._real):
            return False
        root = folders.repository(folder)
        nested = root is not None and self._real in root.parents
        return folder == self._real or (self._is_repository and not nested)

    def _claims(self, path: Path) -> bool:
        """Whether a transcript under the project's name is its own."""
        began = _first_cwd(path)
        if began is None or self._holds(began) or self._holds(_last_cwd(path)):
            return True
        namesake = _spell(began)[:NAME_CHARS] in self._names
        return not (namesake or os.path.exists(began))  # it came along when the project moved

    def sessions(self, folder: Path) -> list[Path]:
        if folder.name[:NAME_CHARS] in self._names:
            return list(filter(self._claims, _sessions(folder)))
        # One transcript speaks for a folder of another name, or every project's would be opened.
        if self._holds(next(filter(None, map(_first_cwd, _sessions(folder))), None)):
            return [path for path in _sessions(folder) if self._holds(_first_cwd(path))]
        return []


def transcripts(project: Path, env: Mapping[str, str]) -> Iterator[Transcript]:
    """Newest first. A folder's name is only a hint: the records say where each was held."""
    found = map(_Project(project).sessions, (config_dir(env) / "projects").glob("*"))
    return map(Transcript, files.newest_first(chain.from_iterable(found)))
