"""Terminals inside terminals, and which of them our keys reach.

A relay, such as `script`, gives its child a new terminal and copies every byte both ways. An
editor, a multiplexer or an agent's tool makes terminals too, but keeps the keyboard for itself.
"""

from __future__ import annotations

import os
import re
import termios
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from lazy_llm.lazy import regex
from lazy_llm.system.processes import Process, one_table
from lazy_llm.values import frozen

# Kiro, Amazon Q and Fig take the shell's name, as in "zsh (kiro-cli-term)".
KNOWN = regex(r"script|(.* \()?(figterm|cwterm|qterm|kiro-cli-term)\)?")
EDITORS = regex(r"[gn]?vim?(\..*|diff)?|view|nano|emacs.*|hx|kak|micro", re.IGNORECASE)
MULTIPLEXERS = regex(r"tmux.*|tmate|screen.*|zellij|dvtm|mtm|mc", re.IGNORECASE)


@frozen
class Hop:
    relay: Process
    leader: Process  # the first process in the terminal that it made


@frozen
class Route:
    """The way from an outer terminal to one process."""

    process: Process
    tty: str  # the terminal that the process is in
    hops: tuple[Hop, ...] = ()

    def open(self) -> bool:
        """Whether keys would get there now: each on the way has its own terminal's foreground."""
        return all(hop.relay.in_foreground() for hop in self.hops) and self.process.in_foreground()

    def onward(self) -> Route:
        """To the innermost terminal's first process, where this process is or runs a relay."""
        if not _raw(self.tty):
            return self
        for route in reversed(_walk(self, _relays)):
            if route.hops and route.process == route.hops[-1].leader and route.open():
                return route
        return self


@contextmanager
def device(tty: str) -> Iterator[int]:
    handle = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        yield handle
    finally:
        os.close(handle)


def _raw(tty: str) -> bool:
    """Whether bytes pass untouched both ways, as a relay needs."""
    with suppress(OSError, termios.error), device(tty) as handle:
        _, output, _, local, *_ = termios.tcgetattr(handle)
        return not (
            output & termios.OPOST or local & (termios.ICANON | termios.ECHO | termios.ISIG)
        )
    return False


def _fills(inner: str, outer: str) -> bool:
    """Whether the inner terminal has the outer one's size, or was given none."""
    with suppress(OSError), device(inner) as inside, device(outer) as outside:
        return os.get_terminal_size(inside) in (os.get_terminal_size(outside), (0, 0))
    return False


def _name(argv: Sequence[str]) -> str:
    return Path(argv[0]).name if argv else ""


def is_known(argv: Sequence[str]) -> bool:
    return bool(KNOWN.fullmatch(_name(argv)))


def _relays(host: Route, inner: str) -> bool:
    """Whether the maker of the inner terminal passes keys to it. A stranger must act the part."""
    argv = host.process.argv()
    if not host.process.reads_from(host.tty):
        return False
    if is_known(argv):
        return True
    if EDITORS.fullmatch(_name(argv)) or MULTIPLEXERS.fullmatch(_name(argv)):
        return False
    return _raw(host.tty) and _fills(inner, host.tty) and host.process.in_foreground()


def _walk(start: Route, enters: Callable[[Route, str], bool]) -> list[Route]:
    """Breadth first, and into only those inner terminals that `enters` accepts."""
    routes = [start]
    with one_table():
        for route in routes:
            for child in route.process.children():
                if child.pid == start.process.pid:  # a loop, from ids reused as they were listed
                    continue
                if not (child.leads_session() and child.leads_terminal()):
                    routes.append(Route(child, route.tty, route.hops))
                elif enters(route, tty := child.input()):
                    routes.append(Route(child, tty, (*route.hops, Hop(route.process, child))))
    return routes


def reachable(root: Process, tty: str) -> list[Route]:
    """To each process in this terminal or behind its relays, outermost first."""
    return _walk(Route(root, tty), _relays) if root.alive() else []


def route_to(process: Process, root: Process, tty: str) -> Route:
    """For a process that is known to be the terminal's agent, whatever stands between."""
    routes = [] if process == root else _walk(Route(root, tty), lambda *_: True)
    return next((route for route in routes if route.process == process), Route(process, tty))


def reads_lines(tty: str) -> bool:
    """Whether the kernel collects input by the line, as for a program without a line editor."""
    with suppress(OSError, termios.error), device(tty) as handle:
        return bool(termios.tcgetattr(handle)[3] & termios.ICANON)
    return False
