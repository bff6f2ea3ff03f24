"""One for each Neovim: takes requests off the RPC loop, and owns the roster."""

from __future__ import annotations

import importlib
import os
import pkgutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pynvim

from lazy_llm.config import Config
from lazy_llm.editor import handlers
from lazy_llm.editor.bridge import Bridge
from lazy_llm.editor.reporter import Reporter, summary
from lazy_llm.editor.routes import LISTENERS, ROUTES, Context
from lazy_llm.errors import LlmError, describe
from lazy_llm.link.listener import Audience
from lazy_llm.link.roster import Ambiguous, Roster
from lazy_llm.link.worker import Worker
from lazy_llm.terminals.base import Backend
from lazy_llm.terminals.neovim import Neovim
from lazy_llm.terminals.tmux.backend import Tmux

for _module in pkgutil.iter_modules(handlers.__path__):
    importlib.import_module(f"{handlers.__name__}.{_module.name}")


class Engine:
    def __init__(self, nvim: pynvim.Nvim) -> None:
        self.bridge = Bridge(nvim)
        self.terminals = Neovim(partial(self.bridge.ask, "terminal"))
        self.tmux: Tmux | None = None
        if os.environ.get("TMUX"):
            with suppress(LlmError):
                self.tmux = Tmux()
        self.reporter = Reporter(self.bridge, lambda: self.roster)
        backends: list[Backend] = [self.terminals, *([self.tmux] if self.tmux else [])]
        audience = Audience([self.reporter, *(make(self) for make in LISTENERS)])
        self.roster: Roster = Roster(Config(), backends, self._opener, audience)
        self.bad_option: str | None = None
        self._lanes = {lane: Worker(lane, self._failed) for lane in ("write", "read")}

    def _failed(self, error: Exception) -> None:
        self.bridge.notify(describe(error), "ERROR")

    def _opener(self) -> Backend:
        if self.roster.config.backend == "tmux" and not self.tmux:
            raise LlmError('option backend is "tmux", but Neovim is not running inside tmux')
        return self.tmux if self.tmux and self.roster.config.backend != "terminal" else self.terminals

    def check_options(self) -> None:
        """Going on with the defaults might send a prompt to another agent."""
        if self.bad_option:
            raise LlmError(f"{self.bad_option}. No agent can be used until it is corrected")

    def receive(
        self, number: int, method: str, parameters: dict[str, Any], cwd: str, visited: Sequence[str] = ()
    ) -> None:
        """Runs on the RPC loop, so it only hands work on."""
        if method == "output":
            self.terminals.heard(parameters["buffer"], parameters["data"].encode("utf-8", "surrogateescape"))
            return
        self.roster.projects.visited = list(map(Path, visited))
        job = partial(self._handle, number, method, parameters or {}, cwd)
        if method == "configure":
            job()  # no I/O, and every later request depends on it
        elif ROUTES[method].lane == "own":
            threading.Thread(target=job, name=method, daemon=True).start()
        else:
            self._lanes[ROUTES[method].lane].post(job)

    def _handle(self, number: int, method: str, parameters: dict[str, Any], cwd: str) -> None:
        reply: dict[str, object]
        targets = self.roster.projects.names()
        try:
            if method not in ("configure", "health", "queue.list", "send"):  # a send checks, to record the reason
                self.check_options()
            reply = {"result": ROUTES[method].handler(Context(self, Path(cwd)), **parameters)}
        except Ambiguous as error:
            choices = [summary(link) for link in error.links]
            reply = {"error": str(error), "choices": choices, "cwd": str(error.cwd)}
        except Exception as error:
            reply = {"error": describe(error)}
        if self.roster.projects.names() != targets:
            self.reporter.publish()
        self.bridge.tell("host", "reply", number, reply)
