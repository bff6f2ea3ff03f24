"""`:Llm setup`: the config that a hand-started agent needs, shown before it is written."""

from __future__ import annotations

import difflib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents import registry
from lazy_llm.agents.contract import Setup
from lazy_llm.errors import LlmError
from lazy_llm.service.caller import Caller
from lazy_llm.system import storage


def setup_files(spec: registry.Spec, env: Mapping[str, str]) -> dict[Path, str]:
    adapter = spec.adapter
    return adapter.setup(env) if issubclass(adapter, Setup) else {}


def _old(path: Path) -> str:
    """With its BOM and its line endings."""
    return path.read_bytes().decode("utf-8", "replace") if path.exists() else ""


def _changes(caller: Caller, name: str | None) -> tuple[str, dict[Path, str]]:
    """A running copy's own environment says where its config is."""
    sessions = caller.sessions
    session = sessions.named.get(name) if name else sessions.projects.target(caller.cwd)
    spec = (
        session.spec
        if session
        else registry.named(sessions.config, name)
        if name
        else registry.default(sessions.config)
    )
    files = setup_files(
        spec, session.adapter.seat.env if session and session.adapter else os.environ
    )
    return spec.name, {path: text for path, text in files.items() if text != _old(path)}


def _diff(files: dict[Path, str]) -> list[str]:
    return [
        line
        for path, text in files.items()
        for line in difflib.unified_diff(
            _old(path).splitlines(), text.splitlines(), str(path), str(path), lineterm=""
        )
    ]


def _replace(path: Path, text: str) -> None:
    """Atomically, through a link into the user's dotfiles, and keeping the file's mode."""
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise LlmError(f"{path} is read-only, so it is left alone")
    storage.private_dir(path.parent)
    with storage.replacing(path) as file:
        with suppress(FileNotFoundError):
            os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
        file.write(text)


def plan(caller: Caller, name: str | None = None) -> dict[str, object]:
    agent, files = _changes(caller, name)
    return {"agent": agent, "diff": _diff(files)}


def write(caller: Caller, shown: list[str], name: str | None = None) -> list[str]:
    _, files = _changes(caller, name)
    if _diff(files) != shown:
        raise LlmError(
            "the config has changed since it was shown, so nothing was written; "
            "run :Llm setup again"
        )
    for path, text in files.items():
        _replace(path, text)
    return [str(path) for path in files]
