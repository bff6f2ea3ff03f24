"""Codex's settings: its config files and its command line, each laid over the one before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lazy_llm.agents.codex import invocation
from lazy_llm.api import Table, dig, folders, formats

SYSTEM = Path("/etc/codex")
FILE = "config.toml"


def _merged(under: Table, over: Table) -> Table:
    result = dict(under)
    for name, value in over.items():
        both = isinstance(value, dict) and isinstance(result.get(name), dict)
        result[name] = _merged(result[name], value) if both else value
    return result


def _override(assignment: str) -> Table:
    """The value of a `-c a.b=value` is TOML, or else a bare string."""
    path, _, text = assignment.partition("=")
    value: Any
    try:
        value = formats.toml(f"value = {text}")["value"]
    except ValueError:
        value = text.strip().strip("\"'")
    for name in reversed(path.strip().split(".")):
        value = {name: value}
    return dict(value)


def _repository(folder: Path) -> Path:
    """The main checkout, whose trust its worktrees share."""
    root = folders.project_root(folder)
    try:
        link = (root / ".git").read_text(encoding="utf-8", errors="replace")
    except OSError:  # only in a worktree or a submodule is it a file
        return root
    store = (root / link.removeprefix("gitdir:").strip()).resolve()
    return store.parent.parent.parent if store.parent.name == "worktrees" else root


def _project_files(folder: Path, known: Table) -> Iterator[Path]:
    """From the project's root down to the folder, where the user trusts them."""
    markers = known.get("project_root_markers")
    chain = folders.up_to_root(
        folder, list(map(str, markers)) if isinstance(markers, list) else [".git"]
    )
    for one in reversed(chain):
        places = (one, chain[-1], _repository(folder))
        levels = (dig(known, "projects", str(place), "trust_level") for place in places)
        if next(filter(None, levels), None) == "trusted":
            yield one / ".codex" / FILE


class Settings:
    """As the files stand now. Codex itself reads them at start and for each new conversation."""

    def __init__(self, home: Path, argv: Sequence[str], cwd: Path | None = None) -> None:
        self.files: list[Path] = []
        self._table: Table = {}
        overrides: Table = {}
        for assignment in invocation.values(argv, "-c", "--config"):
            overrides = _merged(overrides, _override(assignment))

        self._read(SYSTEM / FILE)
        self._read(home / FILE)
        for profile in invocation.values(argv, "-p", "--profile")[-1:]:
            self._read(home / f"{profile}.{FILE}")
        if cwd:
            folder = cwd.joinpath(*invocation.values(argv, "-C", "--cd")[-1:]).resolve()
            for path in _project_files(folder, _merged(self._table, overrides)):
                self._read(path)
        self._table = _merged(self._table, overrides | invocation.options(argv))
        self._read(SYSTEM / f"managed_{FILE}")

    def _read(self, path: Path) -> None:
        if path not in self.files:
            self.files.append(path)
            self._table = _merged(self._table, formats.table(path, formats.toml))

    def value(self, name: str) -> Any:
        return self._table.get(name)

    def tui(self, *names: str) -> Any:
        return dig(self._table, "tui", *names)
