"""One for each Neovim: takes requests off the RPC loop, and owns the sessions."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pynvim

from lazy_llm.config import BadOption
from lazy_llm.editor import routes
from lazy_llm.editor.bridge import Bridge
from lazy_llm.editor.chat import Chats
from lazy_llm.editor.completion import Listings
from lazy_llm.editor.context import Context
from lazy_llm.editor.parcels import Parcels
from lazy_llm.editor.peek import Peeks
from lazy_llm.editor.reporter import Reporter
from lazy_llm.errors import LlmError, describe
from lazy_llm.service.answer import Desk
from lazy_llm.service.housekeeping import Housekeeper
from lazy_llm.service.recorder import Recorder
from lazy_llm.service.send import NotSent
from lazy_llm.service.target import summary
from lazy_llm.session.loop import Loop
from lazy_llm.session.session import Listener
from lazy_llm.session.sessions import Ambiguous, Sessions
from lazy_llm.system import log
from lazy_llm.system.clock import Clock
from lazy_llm.terminals.base import Backend
from lazy_llm.terminals.neovim import Neovim
from lazy_llm.terminals.tmux.backend import Tmux


class Engine:
    def __init__(self, nvim: pynvim.Nvim) -> None:
        self._bridge, self._clock = Bridge(nvim), Clock()
        self._terminals = Neovim(partial(self._bridge.ask, "terminal"))
        self._tmux: Tmux | None = None
        log.start()
        with log.swallowing("finding tmux", LlmError):
            # zellij cannot type into a chosen pane, so its users keep their agents in tmux.
            self._tmux = Tmux() if os.environ.get("TMUX") or "ZELLIJ" in os.environ else None
        listeners: list[Listener] = []
        backends: list[Backend] = [self._terminals, *filter(None, [self._tmux])]
        self._sessions = Sessions(backends, self._opener, listeners, self._clock)
        self._reporter = Reporter(self._bridge, self._sessions)
        draw, parcels = partial(self._bridge.tell, "questions"), Parcels(self._bridge)
        self._desk = Desk(draw, self._reporter.notify, parcels.send_ahead)
        announce = partial(self._bridge.tell, "changes", "announce")
        self._recorder = Recorder(self._reporter.notify, announce)
        # The recorder first, so that whoever hears of a turn's end can wait for its record.
        listeners += [self._recorder.hear, self._reporter.hear, self._desk.hear, Housekeeper().hear]
        chats, peeks = Chats(self._bridge, self._clock), Peeks(self._bridge, self._clock)
        listeners += [chats.hear, peeks.hear]
        self._features: dict[type, object] = {Chats: chats, Peeks: peeks, Listings: Listings()}
        self._lanes = {lane: Loop(lane, self._clock) for lane in ("write", "read")}
        gc.freeze()  # or each full collection would stop every thread to look through the imports

    def _opener(self) -> Backend:
        wanted = self._sessions.config.backend
        tmux = self._tmux if os.environ.get("TMUX") else None
        if wanted == "tmux" and not tmux:
            way = ": start the agent in tmux yourself" if self._tmux else ""
            raise BadOption(f'option backend is "tmux", but Neovim is not running inside tmux{way}')
        return tmux if tmux and wanted != "terminal" else self._terminals

    def receive(
        self,
        number: int,
        method: str,
        parameters: dict[str, Any],
        cwd: str,
        visited: Sequence[str] = (),
    ) -> None:
        """Runs on the RPC loop, so it only hands work on."""
        if method == "output":
            self._terminals.heard(
                parameters["buffer"], parameters["data"].encode("utf-8", "surrogateescape")
            )
            return
        self._sessions.projects.visited = list(map(Path, visited))
        job, lane = (
            partial(self._handle, number, method, parameters or {}, cwd),
            routes.ROUTES[method][0],
        )
        if lane == "loop":
            job()
        elif lane == "own":
            self._clock.start(method, job)
        else:
            self._lanes[lane].post(job)

    def _handle(self, number: int, method: str, parameters: dict[str, Any], cwd: str) -> None:
        context = Context(
            self._sessions,
            Path(cwd),
            self._reporter.notify,
            self._bridge,
            self._desk,
            self._features,
            settle=self._recorder.settle,
        )
        targets = self._sessions.projects.names()
        reply: dict[str, object]
        try:
            reply = {"result": routes.checked(method)(context, **parameters)}
        except Exception as error:
            cause = error.cause if isinstance(error, NotSent) else error
            reply = {
                "error": describe(error),
                "kind": f"error.{type(cause).__name__}",
                "kept": cause is not error,
            }
            if isinstance(error, Ambiguous):
                reply |= {"choices": list(map(summary, error.sessions)), "cwd": str(error.cwd)}
            if isinstance(cause, LlmError):
                log.logger.info("request %s: refused (%s)", method, type(cause).__name__)
            else:
                log.failure(f"request {method}", cause)
        if method in ("queue.edit", "queue.save") or self._sessions.projects.names() != targets:
            self._reporter.publish()
        self._bridge.tell("host", "reply", number, reply)
