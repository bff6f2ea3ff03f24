"""Whether keys typed at a terminal reach its agent, which relays may stand before."""

from __future__ import annotations

from lazy_llm.agents.observation import Observation
from lazy_llm.delivery.reasons import Why
from lazy_llm.delivery.state import State
from lazy_llm.system import relays
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Terminal, TerminalGone


class Keyboard:
    def __init__(self, process: Process, terminal: Terminal) -> None:
        self._process, self._terminal = process, terminal
        self._bound = relays.route_to(process, terminal.root, terminal.tty)
        self._take(self._bound)

    def _take(self, route: relays.Route) -> None:
        self._route = route if route.hops else relays.Route(self._process, route.tty)
        self._terminal.inner_tty = route.tty if route.hops else None

    def _leaders(self) -> list[Process]:
        """The first process of each terminal on the way to the agent."""
        return [self._terminal.root, *(hop.leader for hop in self._route.hops)]

    def follow_relay(self) -> None:
        self._take(self._bound.onward())

    def reaches(self) -> bool:
        """Not once the agent, or a relay before it, is suspended."""
        return self._route.open()

    def resume(self) -> None:
        self._process.resume_without_shell(self._leaders()[-1])

    def out_of_reach(self) -> Observation | None:
        if self.reaches():
            return None
        if not self._process.alive():
            raise TerminalGone(Why.EXITED())
        if not all(leader.leads_terminal() for leader in self._leaders()):
            return Observation(None, Why.NO_TERMINAL())  # a later look tells if it starts or exits
        # It may have got its terminal since we first asked.
        return None if self.reaches() else Observation(State.WAITING, Why.SUSPENDED())
