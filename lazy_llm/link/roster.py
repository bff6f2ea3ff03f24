"""The agents that one editor follows, and which of them is each project's target."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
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
from lazy_llm.link.projects import Projects
from lazy_llm.terminals.base import Backend


class Ambiguous(LlmError):
    def __init__(self, links: Sequence[Link], cwd: Path) -> None:
        super().__init__(f"several agents are equally near: {', '.join(link.name for link in links)}")
        self.links, self.cwd = links, cwd


def _active(link: Link) -> bool:
    return link.state is not State.CLOSED or link.pending


class Roster:
    """`backends` are searched for running agents; `opener` gives the one in which new agents start."""

    def __init__(
        self, config: Config, backends: Sequence[Backend], opener: Callable[[], Backend], listener: Listener
    ) -> None:
        self.config = config
        self.links: dict[str, Link] = {}
        self.projects = Projects()
        self._backends, self._opener, self._listener = backends, opener, listener
        self._lock = threading.RLock()

    def running(self) -> list[Link]:
        return list(filter(_active, list(self.links.values())))

    def target(self, cwd: Path) -> Link:
        """The project's agent if it runs, else the nearest that does, else one that a send will open.

        An agent that is already followed never stands in for one that has exited: their conversations would cross.
        """
        with self._lock:
            gone = self.projects.target(cwd)
            if gone and _active(gone):
                return gone
            kind = gone.spec.name if gone else None
            chosen = kind if self.projects.chosen(cwd) else None
            found = [one for one in self.search(cwd) if not (gone and gone.agent and self.following(one))]
            found = [one for one in found if chosen in (None, one.spec.name)]
            running = self._only(cwd, discovery.nearest(found, chosen or self.config.agent))
            link = running or self._closed(cwd, kind, gone)
            self.projects.aim(cwd, link)
            return link

    def choose(self, cwd: Path, link: Link) -> Link:
        """The user's own choice for this project, which may be an agent of another."""
        self.projects.aim(cwd, link, chosen=True)
        return link

    def find(self, cwd: Path, name: str) -> Link:
        """By a link's name, a pane's id or an agent's name. The last means one of this project."""
        with self._lock:
            known = self.links.get(name)
            if known and not self._within_reach(cwd, known):
                if name != known.spec.name:
                    return known
                known = None
            if known and _active(known):
                return known
            found = self.search(cwd)
            if one := next((one for one in found if one.terminal.label == name), None):
                return self.adopt(cwd, one)
            if name.startswith("%"):
                raise LlmError(f"no agent runs in pane {name}")
            name = known.spec.name if known else name
            target = self.projects.target(cwd)
            if not known and target and target.spec.name == name and _active(target):
                return target
            kin = [one for one in found if one.spec.name == name and not (known and self.following(one))]
            return self._only(cwd, discovery.nearest(kin, name)) or self._closed(cwd, name, known)

    def another(self, cwd: Path, name: str | None) -> Link:
        """One more, even if one of its kind runs."""
        with self._lock:
            self.search(cwd)  # for the space that it will share
            target = self.projects.target(cwd)
            return self._closed(cwd, name or (target.spec.name if target else None))

    def nearby(self, cwd: Path) -> list[Link]:
        """Attach to every agent of this window and this project. The target is among them, wherever it is."""
        with self._lock:
            found = sorted(self.search(cwd), key=lambda one: one.process.start)  # so that names last
            near = [self.adopt(cwd, one) for one in found if one.nearness < Nearness.ELSEWHERE]
            return [link for link in self.running() if link in near or self._is_own(cwd, link)]

    def search(self, cwd: Path) -> list[Found]:
        """An agent that the editor has left behind in another project is elsewhere, even in this window."""
        found = [self._judge(cwd, one) for one in discovery.search(self._backends, self.config, cwd)]
        has_own = any(not one.foreign and one.nearness < Nearness.ELSEWHERE for one in found)
        if has_own and self.projects.moved(cwd):
            return [replace(one, nearness=Nearness.ELSEWHERE) if one.foreign else one for one in found]
        return found

    def following(self, found: Found) -> Link | None:
        attached = ((link, link.attachment) for link in list(self.links.values()))
        return next((link for link, held in attached if held and held.terminal.key == found.terminal.key), None)

    def adopt(self, cwd: Path, found: Found) -> Link:
        with self._lock:
            for link in self.running():
                link.sync()  # one that is just starting has no terminal yet, and one may just have exited
            if not (follower := self.following(found)):
                follower = self._vacant(found.spec, found.cwd if found.nearness is Nearness.ELSEWHERE else cwd)
                follower.cwd = found.cwd
                follower.attach(found.terminal)
            return follower

    def _judge(self, cwd: Path, found: Found) -> Found:
        link = self.following(found)
        folder = link.cwd if link else found.cwd
        if self.projects.includes(cwd, folder):
            nearness = min(found.nearness, Nearness.PROJECT) if link else found.nearness
            return replace(found, nearness=nearness, foreign=False)
        far = self._is_anothers(cwd, folder, link)
        return replace(found, nearness=Nearness.ELSEWHERE if far else found.nearness, foreign=True)

    def _is_own(self, cwd: Path, link: Link) -> bool:
        return link is self.projects.target(cwd) or self.projects.includes(cwd, link.cwd)

    def _is_anothers(self, cwd: Path, folder: Path, link: Link | None) -> bool:
        return self.projects.left_behind(cwd, folder) or bool(link and self.projects.serves_another(cwd, link))

    def _within_reach(self, cwd: Path, link: Link) -> bool:
        return self._is_own(cwd, link) or not self._is_anothers(cwd, link.cwd, link)

    def _only(self, cwd: Path, ties: Sequence[Found]) -> Link | None:
        links = [self.adopt(cwd, one) for one in ties]
        if len(links) > 1:
            raise Ambiguous(links, cwd)
        return links[0] if links else None

    def _closed(self, cwd: Path, name: str | None, link: Link | None = None) -> Link:
        if link and link.spec.name not in registry.specs(self.config):
            return link  # its history can be pulled, though there is no command to start it with
        spec = registry.named(self.config, name) if name else registry.default(self.config)
        link = self._vacant(spec, cwd, link)
        link.cwd = cwd if discovery.repository(cwd) else self.projects.of(cwd)
        return link

    def _vacant(self, spec: Spec, cwd: Path, link: Link | None = None) -> Link:
        """A link with no agent in it: the one given, else `claude`, `claude-2` and so on."""
        numbered = (f"{spec.name}-{number}" for number in itertools.count(2))
        names = itertools.chain([link.name] if link else [], [spec.name], numbered)
        name = next(name for name in names if name not in self.links or self._is_free(cwd, self.links[name]))
        link = self.links.get(name) or Link(name, spec, cwd, self.config, self._opener, self._listener)
        link.spec, self.links[name] = spec, link
        return link

    def _is_free(self, cwd: Path, link: Link) -> bool:
        """A closed link keeps its conversation, which no other project may pull or take over."""
        if _active(link):
            return False
        return self.projects.includes(cwd, link.cwd) or not self._is_anothers(cwd, link.cwd, link)
