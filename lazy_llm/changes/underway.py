"""The turns that are under way, in any project, for any editor or shell.

Each process that follows a turn has a symlink to the project in `open/`. Neovim looks there too.
"""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lazy_llm.changes import saves
from lazy_llm.changes.store import home
from lazy_llm.system import storage
from lazy_llm.system.processes import Process

NAME = re.compile(
    r"(?P<turn>\d+)\.(?P<pid>\d+)-(?P<start>\d+)\.(?P<agent>.*)"
)  # no agent: see `join`
ORPHAN_SECONDS = 24 * 60 * 60  # for so long, another editor may take up the turn of one that quit
SLACK_SECONDS = 60


@dataclass(frozen=True)
class Follower:
    link: Path
    turn: str
    process: Process
    agent: str
    root: Path
    since: float


def followers() -> list[Follower]:
    found = []
    for link in home().glob("open/*"):
        with suppress(OSError):
            if name := NAME.fullmatch(link.name):
                process = Process(int(name["pid"]), int(name["start"]))
                root, since = link.readlink(), link.lstat().st_mtime
                found.append(Follower(link, name["turn"], process, name["agent"], root, since))
    return found


def near(root: Path) -> list[Follower]:
    """Those of a turn in this project, in one that lies in it, or in one that holds it."""
    return [one for one in _alive() if one.agent and overlap(one.root, root)]


def is_followed(turn: str) -> bool:
    return any(one.turn == turn for one in _alive())


def _alive() -> list[Follower]:
    return [one for one in followers() if one.process.alive()]


def overlap(folder: Path, other: Path) -> bool:
    return folder.is_relative_to(other) or other.is_relative_to(folder)


def join(turn: str, agent: str, root: Path) -> None:
    """With no agent it is no turn yet, as while the user types: saves are logged, and no more."""
    me = Process.current()
    name = f"{turn}.{me.pid}-{me.start}.{agent.replace('/', '-')}"
    with suppress(FileExistsError):
        os.symlink(root, storage.private_dir(home() / "open") / name)


def leave(turn: str) -> bool:
    """Whether anyone else still follows it."""
    theirs = [one for one in _alive() if one.turn == turn]
    for one in theirs:
        if one.process == Process.current():
            one.link.unlink(missing_ok=True)
    return any(one.process != Process.current() for one in theirs)


def close(turn: str | None = None) -> None:
    """Forget this turn, those long abandoned, and the saves that no other turn needs."""
    needed = now = time.time()
    for one in followers():
        if one.turn == turn or (now - one.since > ORPHAN_SECONDS and not one.process.alive()):
            one.link.unlink(missing_ok=True)
        else:
            needed = min(needed, one.since - SLACK_SECONDS)
    saves.forget(needed)
