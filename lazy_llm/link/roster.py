"""The agents that one editor follows, and which of them is the target."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from lazy_llm.agents import registry
from lazy_llm.agents.registry import Spec
from lazy_llm.config import Config
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.link import discovery
from lazy_llm.link.discovery import Found, Nearness
from lazy_llm.link.link import Link
from lazy_llm.link.listener import Listener
from lazy_llm.terminals.base import Backend


class Ambiguous(LlmError):
    def __init__(self, links: Sequence[Link]) -> None:
        super().__init__(f"several agents are equally near: {', '.join(link.name for link in links)}")
        self.links = links


def _active(link: Link) -> bool:
    return link.state is not State.CLOSED or link.pending


class Roster:
    """`backends` are searched for running agents; `opener` gives the one in which new agents start."""

    def __init__(
        self, config: Config, backends: Sequence[Backend], opener: Callable[[], Backend], listener: Listener
    ) -> None:
        self.config = config
        self.links: dict[str, Link] = {}
        self.current: Link | None = None
        self._chosen: Link | None = None
        self._backends, self._opener, self._listener = backends, opener, listener
        self._lock = threading.RLock()

    def running(self) -> list[Link]:
        return list(filter(_active, list(self.links.values())))

    def target(self, cwd: Path) -> Link:
        """The current agent if it runs, else the nearest that does, else one that a send will open.

        An agent that is already followed never stands in for one that has exited: their conversations would cross.
        """
        with self._lock:
            gone = self.current
            if gone and _active(gone):
                return gone
            chosen = gone.spec.name if gone and gone is self._chosen else None
            found = [one for one in self.search(cwd) if not (gone and gone.agent and self.following(one))]
            found = [one for one in found if chosen in (None, one.spec.name)]
            running = self._only(discovery.nearest(found, chosen or self.config.agent))
            self.current = running or self._closed(cwd, gone.spec.name if gone else None, gone)
            return self.current

    def choose(self, link: Link) -> Link:
        """The user's own choice, which no other kind of agent replaces."""
        self.current = self._chosen = link
        return link

    def find(self, cwd: Path, name: str) -> Link:
        """By a link's name, a pane's id or an agent's name."""
        with self._lock:
            known = self.links.get(name)
            if known and _active(known):
                return known
            found = self.search(cwd)
            if one := next((one for one in found if one.terminal.label == name), None):
                return self.adopt(one)
            if name.startswith("%"):
                raise LlmError(f"no agent runs in pane {name}")
            name = known.spec.name if known else name
            kin = [one for one in found if one.spec.name == name and not (known and self.following(one))]
            return self._only(discovery.nearest(kin, name)) or self._closed(cwd, name, known)

    def another(self, cwd: Path, name: str | None) -> Link:
        """One more, even if one of its kind runs."""
        with self._lock:
            return self._closed(cwd, name or (self.current.spec.name if self.current else None))

    def nearby(self, cwd: Path) -> list[Link]:
        """Attach to every agent of this window and this project."""
        with self._lock:
            for one in sorted(self.search(cwd), key=lambda one: one.process.start):  # so names last
                if one.nearness < Nearness.ELSEWHERE:
                    self.adopt(one)
            return self.running()

    def search(self, cwd: Path) -> list[Found]:
        return discovery.search(self._backends, self.config, cwd)

    def following(self, found: Found) -> Link | None:
        attached = ((link, link.attachment) for link in list(self.links.values()))
        return next((link for link, held in attached if held and held.terminal.key == found.terminal.key), None)

    def adopt(self, found: Found) -> Link:
        with self._lock:
            for link in self.running():
                link.sync()  # one that is just starting has no terminal yet, and one may just have exited
            if not (follower := self.following(found)):
                follower = self._vacant(found.spec, found.cwd)
                follower.attach(found.terminal)
            return follower

    def _only(self, ties: Sequence[Found]) -> Link | None:
        links = [self.adopt(one) for one in ties]
        if len(links) > 1:
            raise Ambiguous(links)
        return links[0] if links else None

    def _closed(self, cwd: Path, name: str | None, link: Link | None = None) -> Link:
        if link and link.spec.name not in registry.specs(self.config):
            return link  # its history can be pulled, though there is no command to start it with
        spec = registry.named(self.config, name) if name else registry.default(self.config)
        return self._vacant(spec, cwd, link)

    def _vacant(self, spec: Spec, cwd: Path, link: Link | None = None) -> Link:
        """A link with no agent in it: the one given, else `claude`, `claude-2` and so on."""
        names = itertools.chain([spec.name], (f"{spec.name}-{number}" for number in itertools.count(2)))
        name = link.name if link else next(n for n in names if n not in self.links or not _active(self.links[n]))
        link = self.links.get(name) or Link(name, spec, cwd, self.config, self._opener, self._listener)
        link.spec, link.cwd, self.links[name] = spec, cwd, link
        return link
