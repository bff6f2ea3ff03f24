"""For the shell, which follows no sessions: from `-t`, or nothing, to an agent in a tmux pane."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from lazy_llm.agents import registry
from lazy_llm.config import Config
from lazy_llm.errors import LlmError
from lazy_llm.service.notices import Notice, Notify
from lazy_llm.session import discovery
from lazy_llm.session.discovery import Found, Nearness
from lazy_llm.session.identity import identify
from lazy_llm.terminals.tmux.backend import Tmux

CONFIG = Config()  # the shell has no Neovim config; a pane that the editor opened carries its own


def running() -> list[Found]:
    """Nearest first."""
    try:
        return discovery.search([Tmux()], CONFIG, Path.cwd())
    except LlmError:  # no tmux, so nothing runs in it
        return []


def only(ties: Sequence[Found]) -> Found | None:
    if len(ties) > 1:
        names = ", ".join(f"{one.spec.name} in {one.terminal.label}" for one in ties)
        raise LlmError(f"several agents are equally near: {names}; name a pane with -t")
    return ties[0] if ties else None


def nearest(name: str | None, notify: Notify) -> Found | None:
    found = only(
        discovery.nearest([one for one in running() if name in (None, one.spec.name)], name)
    )
    if found and found.foreign:
        words = (
            f"{found.spec.name} in {found.terminal.label} works in {found.cwd}, not in this project"
        )
        notify(Notice("prompt.foreign", words))
    return found


def is_agent(target: str) -> bool:
    """An agent's name wins over a tmux window's, as tmux names windows after their programs."""
    known = target in registry.MANIFESTS or registry.is_outside(target)
    return known or any(one.spec.name == target for one in running())


def in_pane(tmux: Tmux, label: str, any_program: bool) -> Found | None:
    """With `any_program`, as with $AI_PANE, all but a shell or an editor is a marker agent."""
    terminal = next((terminal for terminal in tmux.terminals() if terminal.label == label), None)
    if terminal is None:
        return None
    if any_program:
        terminal.hint = terminal.hint or ""
    identity = identify(terminal, CONFIG, registry.specs(CONFIG))
    if identity is None:
        return None
    spec, process = identity
    return Found(spec, terminal, process, process.cwd() or Path.cwd(), Nearness.NAMED)


def named(tmux: Tmux, target: str | None, notify: Notify) -> Found | None:
    """None where it names an agent, or nothing, and no such agent runs."""
    if not target or (not target.startswith("%") and is_agent(target)):
        return nearest(target or None, notify)
    if (label := tmux.resolve(target)) is None:
        raise LlmError(f"{target!r} names no tmux pane or agent")
    if (found := in_pane(tmux, label, any_program=True)) is None:
        raise LlmError(f"no agent runs in pane {label}")
    return found
