"""Every conversation on record for a project, whether or not its agent runs, and their search."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents import registry
from lazy_llm.agents.contract import Adapter
from lazy_llm.conversation import search, skimming
from lazy_llm.conversation.prefilter import Prefilter
from lazy_llm.conversation.turns import Conversation
from lazy_llm.errors import LlmError, describe
from lazy_llm.service import panes
from lazy_llm.system import log
from lazy_llm.system.folders import project_root, up_to
from lazy_llm.system.matcher import Runaway

STOP_SECONDS = 0.05  # how long a stop may go unnoticed in a long skim

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Past:
    agent: str
    conversation: Conversation
    folder: Path | None = None  # where its agent worked, if the agent's own records say


class Match(NamedTuple):
    """It names its conversation by id, so that the conversation's index can be let go."""

    agent: str
    id: str
    passage: search.Passage


def conversations(cwd: Path, running: Sequence[tuple[str, Adapter]], warn: Warn) -> list[Past]:
    """By agent, and then newest first.

    A running agent may keep its records where only its own variables say.
    """
    root = project_root(cwd)
    folders = up_to(cwd, root)
    seats = [(name, agent.seat) for name, agent in running if project_root(agent.seat.cwd) == root]
    found: dict[tuple[str, str, Path | None], Past] = {}
    for name, manifest in registry.MANIFESTS.items():
        places: list[tuple[Path, Mapping[str, str]]] = [(folder, os.environ) for folder in folders]
        for folder, env in places + [
            (seat.cwd, seat.env) for agent, seat in seats if agent == name
        ]:
            try:
                for conversation in manifest.load().archive(folder, env):
                    found.setdefault(
                        (name, conversation.id, conversation.source),
                        Past(name, conversation, folder),
                    )
            except Exception as error:  # one agent's damaged records must not hide the others'
                log.failure(f"{name}: listing conversations", error)
                warn(f"{name}: {describe(error)}")
    for name, agent in running:  # its own copy may hold an index already
        with log.swallowing("reading a running agent", LlmError, OSError):
            live = agent.conversation()
            if live.source and (key := (name, live.id, live.source)) in found:
                found[key] = Past(name, live, found[key].folder)
    marked = (
        Past(file.agent or "marker", conversation)
        for file, conversation in panes.stored()
        if file.project and project_root(Path(file.project)) == root
    )
    return [*found.values(), *marked]


def drain(pasts: list[Past]) -> Iterator[Past]:
    """Empties the list as it goes, as a conversation that has been read holds on to an index."""
    pasts.reverse()
    while pasts:
        yield pasts.pop()


def find(
    pasts: Iterable[Past],
    pattern: re.Pattern[str],
    warn: Warn,
    stopped: Callable[[], bool] = lambda: False,
    reached: Callable[[int], None] = lambda number: None,
) -> Iterator[Match]:
    """`reached` is told the number of each conversation, from 1, as its turn comes."""
    prefilter = Prefilter(pattern, stopped)
    with closing(skimming.ahead(pasts, lambda past: past.conversation, pattern)) as skimmed:
        for number, (past, may_match) in enumerate(skimmed, 1):
            reached(number)
            while not stopped() and not wait([may_match], STOP_SECONDS).done:
                pass  # `stopped` may report progress, so only this thread asks it
            if stopped():
                return
            try:
                if may_match.result():
                    for passage in search.passages(past.conversation, pattern, stopped, prefilter):
                        yield Match(past.agent, past.conversation.id, passage)
            except FileNotFoundError:
                continue  # its agent has removed it since it was listed
            except Runaway:
                raise
            except Exception as error:
                log.failure(f"{past.agent}: a search", error)
                warn(f"{past.agent}: {describe(error)}")


def summary(problems: Sequence[str]) -> str:
    unique = list(dict.fromkeys(problems))
    return f"not searched: {unique[0]}" + (
        f" (and {len(unique) - 1} more)" if len(unique) > 1 else ""
    )
