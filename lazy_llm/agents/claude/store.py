"""Where Claude Code keeps its settings and its transcripts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lazy_llm.agents.base import home
from lazy_llm.agents.claude.transcript import Transcript


def config_dir(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home(env) / ".claude")


def project_dir(env: Mapping[str, str], project: Path | str) -> Path:
    """A long name is cut and given a hash, so look for its beginning."""
    projects, name = config_dir(env) / "projects", re.sub(r"[^A-Za-z0-9]", "-", str(project))
    return projects / name if len(name) <= 200 else next(projects.glob(f"{name[:200]}*"), projects / name[:200])


def transcript_path(env: Mapping[str, str], project: Path | str, name: str) -> Path:
    path = project_dir(env, project) / f"{name}.jsonl"
    if path.exists():
        return path
    return next((config_dir(env) / "projects").glob(f"*/{name}.jsonl"), path)  # resumed elsewhere, or not begun


def transcripts(project: Path, env: Mapping[str, str]) -> Iterator[Transcript]:
    """Newest first."""
    paths = project_dir(env, project).glob("*.jsonl")
    return map(Transcript, sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True))
