"""The history of a tmux pane in which no agent is known to run, from its markers."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from lazy_llm.agents import marker
from lazy_llm.config import AgentOptions
from lazy_llm.conversation import markers, patterns
from lazy_llm.conversation.cache import PaneCache, PaneFile
from lazy_llm.conversation.turns import Conversation
from lazy_llm.service.panes import StoredPane, stored
from lazy_llm.system import storage
from lazy_llm.system.processes import Process
from lazy_llm.terminals.tmux.pane import Pane
from lazy_llm.terminals.tmux.server import Server

DEAD_NOTICE = "Pane is dead"


def _file(pane: Pane) -> Path:
    folder = storage.state_dir() / "panes"
    if pane.root.start:
        return folder / f"{pane.key}.json"
    # A dead pane's start time went with its process.
    earlier = folder.glob(f"{pane.key.removesuffix('0')}*.json")
    return max(earlier, key=lambda path: path.stat().st_mtime, default=folder / f"{pane.key}.json")


def _file_of_markers(label: str, lines: list[str]) -> Path | None:
    """For a dead pane whose process id tmux 3.8 no longer gives.

    Pane ids are reused, so a stamp must match.
    """
    stamps = {exchange.stamp for exchange in markers.parse(lines, {})}
    for file, conversation in stored():
        if file.target_pane == label and any(
            entry.timestamp in stamps for entry in file.conversations
        ):
            return conversation.source
    return None


def _complete(path: Path, lines: list[str]) -> bool:
    """Whether we saw the last turn end. What follows, like a shell's output, is no part of it."""
    with suppress(storage.NewerFormat):
        if (file := storage.read(path, PaneFile)) and file.conversations:
            last, known = file.conversations[-1], {entry.timestamp for entry in file.conversations}
            exchanges = markers.parse(
                lines, {e.timestamp: e.prompt for e in file.conversations if e.recorded}
            )
            return (
                last.recorded
                and last.done
                and all(exchange.stamp in known for exchange in exchanges)
            )
    return False


def read(server: Server, label: str) -> Conversation:
    """It shares the pane's stored history of what has left the scrollback. The pane may be dead."""
    head, *lines = server.run(
        ["display-message", "-p", "-t", label, "#{pid} #{pane_pid} #{pane_dead}"],
        ["capture-pane", "-pJ", "-S", "-", "-t", label],
    )
    server_pid, pid, dead = head.split(" ")
    if dead == "1" and lines and lines[-1].startswith(DEAD_NOTICE):
        lines.pop()
    root = None if dead == "1" else Process.find(int(pid))
    pane = Pane(server, label, root or Process(int(pid or server_pid), 0), "", None)
    pane.hint = ""
    path = (None if pid else _file_of_markers(label, lines)) or _file(pane)
    if _complete(path, lines):
        return StoredPane(path)
    project = str(root.cwd() or "") if root else ""
    cache = PaneCache(
        path.stem, label, lambda _: (lines, True), patterns.DEFAULT_READY, project, marker.NAME
    )
    at_prompt = patterns.input_line(patterns.DEFAULT_READY, patterns.tail(lines))
    cache.settled = bool(at_prompt) or root is None or marker.locate(pane, AgentOptions()) is None
    return cache
