"""Spelling the parts of a prompt that depend on the agent, or that Neovim must not wait for."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path
from typing import Any

from lazy_llm.agents.contract import Adapter
from lazy_llm.changes.project import Off
from lazy_llm.delivery import images
from lazy_llm.errors import LlmError, describe
from lazy_llm.service.caller import Caller
from lazy_llm.service.review import NoChanges, Review

Part = str | dict[str, Any]  # lazy_llm.Part in lua/lazy_llm/source.lua
GIT_SECONDS = 20


def _git(folder: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    argv = ["git", "--no-optional-locks", "-c", "core.quotePath=false", "-C", folder, *arguments]
    try:
        return subprocess.run(
            argv, capture_output=True, stdin=subprocess.DEVNULL, timeout=GIT_SECONDS
        )
    except OSError as error:
        raise LlmError(f"{{diff}} failed: {describe(error)}") from None
    except subprocess.TimeoutExpired:
        raise LlmError(f"{{diff}} failed: git took over {GIT_SECONDS} s") from None


def diff(folder: str) -> str:
    """Staged and unstaged changes of the folder's repository, fenced."""
    folder = str(next(path for path in (Path(folder), *Path(folder).parents) if path.is_dir()))
    base = _git(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    if base.returncode == 1:  # no commit yet
        base = _git(folder, "hash-object", "-t", "tree", "--stdin")
    options = ["--no-color", "--no-ext-diff", "--no-relative"]
    done = (
        base
        if base.returncode
        else _git(folder, "diff", *options, base.stdout.decode().strip(), "--")
    )
    if done.returncode:
        raise LlmError(
            "{diff} failed: " + done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
        )
    if not done.stdout:
        raise LlmError("{diff} is empty: no tracked file has uncommitted changes")
    return _fenced(done.stdout)


def changes(caller: Caller) -> str:
    """The newest turn that changed files, fenced."""
    caller.settle(caller.cwd)
    try:
        with Review.of(caller.cwd) as review:
            return _fenced(review.patch(None, binary=False))
    except (NoChanges, Off) as error:
        raise NoChanges(f"{{changes}} is empty: {error}") from None


def _fenced(patch: bytes) -> str:
    text = patch.decode("utf-8", "surrogateescape").removesuffix("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}diff\n{text}\n{fence}"


def with_diffs(caller: Caller, parts: list[Part]) -> list[Part]:
    def filled(part: Part) -> Part:
        match part:
            case {"diff": str(folder)}:
                return diff(folder)
            case {"changes": True}:
                return changes(caller)
        return part

    return list(map(filled, parts))


def images_of(parts: list[Part]) -> list[str]:
    return [part["image"] for part in parts if isinstance(part, dict) and "image" in part]


def _seen_from(cwd: Path, path: Path) -> str:
    """A picker may have reached the folder through a link."""
    for spelling in (path, Path(os.path.realpath(path))):
        if spelling.is_relative_to(cwd):
            return str(spelling.relative_to(cwd))
    return str(path)


def spell(part: Part, cwd: Path, adapter: type[Adapter] | None = None) -> str:
    """Paths are given from the agent's folder, which need not be the editor's."""
    if isinstance(part, str):
        return part
    if "image" in part:
        return images.marker(part["image"])
    name = _seen_from(cwd, Path(part["path"])) + "/" * part["path"].endswith("/")
    lines = part.get("lines")
    return (
        (adapter or Adapter).reference(name, (lines[0], lines[1]) if lines else None)
        if part.get("reference")
        else name
    )
