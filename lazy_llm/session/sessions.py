"""The agents that one editor follows, and which of them is each project's target."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents import registry
from lazy_llm.agents.registry import Spec
from lazy_llm.config import BadOption, Config
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.session import discovery
from lazy_llm.session.adjustments import Ticket
from lazy_llm.session.discovery import Found, Nearness
from lazy_llm.session.projects import Projects
from lazy_llm.session.session import Listener, Session
from lazy_llm.session.steering import NotRunning
from lazy_llm.system.clock import Clock
from lazy_llm.system.folders import repository
from lazy_llm.terminals.base import Backend


class Ambiguous(LlmError):
    def __init__(self, sessions: Sequence[Session], cwd: Path) -> None:
        super().__init__(
            f"several agents are equally near: {', '.join(one.name for one in sessions)}"
        )
        self.sessions, self.cwd = sessions, cwd


class Sessions:
    """`backends` are searched for running agents; `opener` gives the one to start new ones in."""

    def __init__(
        self,
        backends: Sequence[Backend],
        opener: Callable[[], Backend],
        listeners: Sequence[Listener],
        clock: Clock,
    ) -> None:
        self.config = Config()
        self.bad_option: str | None = None
        self.named: dict[str, Session] = {}
        self.projects = Projects()
        self.tickets: dict[str, Ticket] = {}
        self._backends, self._opener, self._listeners, self._clock = (
            backends,
            opener,
            listeners,
            clock,
        )
        self._lock = threading.RLock()  # for giving out names and terminals; never held in a wait

    def configure(self, config: Config) -> None:
        if config.agent != self.config.agent:
            self.projects.targets.clear()
        self.config, self.bad_option = config, None
        for session in self.all():
            session.config = config

    def all(self) -> list[Session]:
        return list(self.named.values())

    def running(self) -> list[Session]:
        return [session for session in self.all() if session.active]

    def target(self, cwd: Path) -> Session:
        """The project's agent if it runs, else the nearest that does, else one a send will open.

        One that is already followed never stands in for one that has exited: their turns would
        cross.
        """
        self._check_options()
        gone = self.projects.target(cwd)
        if gone and gone.active:
            return gone
        kind = gone.spec.name if gone else None
        chosen = kind if self.projects.chosen(cwd) else None
        found = [
            one for one in self.search(cwd) if not (gone and gone.adapter and self.following(one))
        ]
        found = [one for one in found if chosen in (None, one.spec.name)]
        running = self._only(cwd, discovery.nearest(found, chosen or self.config.agent))
        with self._lock:
            if (meanwhile := self.projects.target(cwd)) and meanwhile.active:
                return meanwhile
            session = running or self._closed(cwd, kind, gone)
            self.projects.aim(cwd, session)
            return session

    def choose(self, cwd: Path, session: Session) -> Session:
        """The user's own choice for this project, which may be an agent of another."""
        with self._lock:
            self.projects.aim(cwd, session, chosen=True)
        return session

    def find(self, cwd: Path, name: str | None) -> Session:
        """By a session's name, a pane's id, or an agent's name in this project; else the target."""
        if not name:
            return self.target(cwd)
        self._check_options()
        known = self.named.get(name)
        if known and not self._within_reach(cwd, known):
            if name != known.spec.name:
                return known
            known = None
        if known and known.active:
            return known
        found = self.search(cwd)
        if one := next((one for one in found if one.terminal.label == name), None):
            return self.adopt(cwd, one)
        if name.startswith("%"):
            raise NotRunning(f"no agent runs in pane {name}")
        name = known.spec.name if known else name
        target = self.projects.target(cwd)
        if not known and target and target.spec.name == name and target.active:
            return target
        kin = [
            one for one in found if one.spec.name == name and not (known and self.following(one))
        ]
        return self._only(cwd, discovery.nearest(kin, name)) or self._closed(cwd, name, known)

    def another(self, cwd: Path, name: str | None) -> Session:
        """One more, even if one of its kind runs."""
        self.search(cwd)  # for the space that it will share
        target = self.projects.target(cwd)
        return self._closed(cwd, name or (target.spec.name if target else None))

    def nearby(self, cwd: Path) -> list[Session]:
        """Attach to every agent of this window and this project. The target is among them too."""
        # The oldest is `claude`.
        found = sorted(self.search(cwd), key=lambda one: one.process.start)
        near = [self.adopt(cwd, one) for one in found if one.nearness < Nearness.ELSEWHERE]
        return [
            session for session in self.running() if session in near or self._is_own(cwd, session)
        ]

    def search(self, cwd: Path) -> list[Found]:
        """An agent that the editor left in another project is elsewhere, even in this window."""
        self._check_options()
        found = [
            self._judge(cwd, one) for one in discovery.search(self._backends, self.config, cwd)
        ]
        has_own = any(not one.foreign and one.nearness < Nearness.ELSEWHERE for one in found)
        if has_own and self.projects.moved(cwd):
            return [
                replace(one, nearness=Nearness.ELSEWHERE) if one.foreign else one for one in found
            ]
        return found

    def following(self, found: Found) -> Session | None:
        held = ((session, session.attaching or session.status.terminal) for session in self.all())
        return next(
            (session for session, one in held if one and one.key == found.terminal.key), None
        )

    def adopt(self, cwd: Path, found: Found) -> Session:
        for session in self.running():
            session.placed()  # one that is just starting has no terminal yet
        with self._lock:
            if not (follower := self.following(found)):
                home = found.cwd if found.nearness is Nearness.ELSEWHERE else cwd
                follower = self._leaving(found) or self._vacant(found.spec, home)
                follower.cwd = found.cwd
                follower.attach(found.terminal)
        follower.placed()
        return follower

    def _leaving(self, found: Found) -> Session | None:
        """One that was closed in mid-send, and would let go of a new follower's terminal."""
        for session in self.running():
            closed = session.state is State.CLOSED and session.status.sending
            if (
                closed
                and session.adapter
                and session.adapter.seat.terminal.key == found.terminal.key
            ):
                return session
        return None

    def _check_options(self) -> None:
        """Going on with the defaults might send a prompt to another agent."""
        if self.bad_option:
            raise BadOption(f"{self.bad_option}. No agent can be used until it is corrected")

    def _judge(self, cwd: Path, found: Found) -> Found:
        session = self.following(found)
        folder = session.cwd if session else found.cwd
        if self.projects.includes(cwd, folder):
            nearness = min(found.nearness, Nearness.PROJECT) if session else found.nearness
            return replace(found, nearness=nearness, foreign=False)
        far = self._is_anothers(cwd, folder, session)
        return replace(found, nearness=Nearness.ELSEWHERE if far else found.nearness, foreign=True)

    def _is_own(self, cwd: Path, session: Session) -> bool:
        return session is self.projects.target(cwd) or self.projects.includes(cwd, session.cwd)

    def _is_anothers(self, cwd: Path, folder: Path, session: Session | None) -> bool:
        return self.projects.left_behind(cwd, folder) or bool(
            session and self.projects.serves_another(cwd, session)
        )

    def _within_reach(self, cwd: Path, session: Session) -> bool:
        return self._is_own(cwd, session) or not self._is_anothers(cwd, session.cwd, session)

    def _only(self, cwd: Path, ties: Sequence[Found]) -> Session | None:
        sessions = [self.adopt(cwd, one) for one in ties]
        if len(sessions) > 1:
            raise Ambiguous(sessions, cwd)
        return sessions[0] if sessions else None

    def _closed(self, cwd: Path, name: str | None, session: Session | None = None) -> Session:
        if session and session.spec.name not in registry.specs(self.config):
            return session  # its history can be pulled, though there is no command to start it with
        spec = registry.named(self.config, name) if name else registry.default(self.config)
        with self._lock:
            session = self._vacant(spec, cwd, session)
            session.cwd = cwd if repository(cwd) else self.projects.of(cwd)
        return session

    def _vacant(self, spec: Spec, cwd: Path, session: Session | None = None) -> Session:
        """A session with no agent in it: the one given, else `claude`, `claude-2` and so on."""
        numbered = (f"{spec.name}-{number}" for number in itertools.count(2))
        names = itertools.chain([session.name] if session else [], [spec.name], numbered)
        name = next(
            name for name in names if name not in self.named or self._is_free(cwd, self.named[name])
        )
        session = self.named.get(name) or Session(
            name, spec, cwd, self.config, self._opener, self._listeners, self._clock
        )
        session.spec, self.named[name] = spec, session
        return session

    def _is_free(self, cwd: Path, session: Session) -> bool:
        """A closed session keeps its conversation, which no other project may pull or take over."""
        if session.active:
            return False
        return self.projects.includes(cwd, session.cwd) or not self._is_anothers(
            cwd, session.cwd, session
        )
