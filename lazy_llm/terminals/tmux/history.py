"""Enough scrollback for an agent's pane.

A marker agent's response is read from it, and tmux keeps 2,000 lines.

Only a session has the limit. Before tmux 3.7 a pane takes it when it is made, so it is raised for
that moment. From 3.7 on every pane follows it, so it stays raised while a pane that needs it is in
that session.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lazy_llm.terminals.tmux.server import Server

LINES = 50_000
LIMIT = "history-limit"
# On a session whose limit we raised: the format's version, ":", and its own limit if any.
BEFORE = "@lazy_llm_history"
NEEDS = "@lazy_llm_scrollback"  # on a pane for which it was raised


def _restore(server: Server, target: list[str], own: str) -> None:
    server.run(["set-option", *target, LIMIT, own] if own else ["set-option", "-u", *target, LIMIT])


@contextmanager
def for_new_pane(server: Server, target: list[str]) -> Iterator[None]:
    """`target` holds the flags that name the session."""
    limit, *own = server.run(
        ["display-message", "-p", *target, f"#{{{LIMIT}}}"], ["show-options", "-qv", *target, LIMIT]
    )
    if int(limit) >= LINES or server.is_recent():
        yield
        return
    server.run(["set-option", *target, LIMIT, str(LINES)])
    try:
        yield
    finally:
        _restore(server, target, "".join(own))


def keep(server: Server, pane: str) -> None:
    """Where panes follow their session's limit."""
    if not server.is_recent():
        return
    target = ["-t", pane]
    limit, *own = server.run(
        ["set-option", "-p", *target, NEEDS, "1"],
        ["display-message", "-p", *target, f"#{{{LIMIT}}}"],
        ["show-options", "-qv", *target, LIMIT],
    )
    if int(limit) < LINES:
        server.run(
            ["set-option", *target, BEFORE, f"1:{''.join(own)}"],
            ["set-option", *target, LIMIT, str(LINES)],
        )


def give_back(server: Server) -> None:
    """In each session that no longer needs it. A limit that the user has set meanwhile stays."""
    needed = f"#{{?pane_dead,,#{{{NEEDS}}}}}"
    listing = server.run(
        ["list-panes", "-aF", f"#{{session_id}} #{{{LIMIT}}} #{{{BEFORE}}} {needed}"]
    )
    rows = [row.split(" ") for row in listing]
    in_use = {row[0] for row in rows if row[3:] == ["1"]}
    raised = {row[0]: (row[1], row[2]) for row in rows if row[2:] and row[2].startswith("1:")}
    for session in raised.keys() - in_use:
        limit, before = raised[session]
        if int(limit) == LINES:
            _restore(server, ["-t", session], before.removeprefix("1:"))
        server.run(["set-option", "-u", "-t", session, BEFORE])
