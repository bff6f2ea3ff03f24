"""`llm-state show --steps` and `llm-state follow`. JSON is one object to a line, so it streams."""

from __future__ import annotations

import json
import queue
from argparse import Namespace
from collections.abc import Iterable
from textwrap import indent

from lazy_llm.chat import diffs, markdown
from lazy_llm.cli.main import notify
from lazy_llm.conversation import following, step_data
from lazy_llm.conversation import steps as s
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.service import locate
from lazy_llm.session import events
from lazy_llm.session.follower import Follower
from lazy_llm.session.session import Session
from lazy_llm.system.clock import Clock
from lazy_llm.terminals.tmux.backend import Tmux

RESULTS = {True: "ok", False: "failed", None: "status unknown"}


def _words(step: s.Step) -> str:
    match step:
        case s.ToolCall(tool=tool, subject=subject):
            return f"{tool}: {subject}" if subject else tool
        case s.ToolResult(ok=ok, output=output):
            return f"{RESULTS[ok]}\n{output}"
        case s.Edit(path=path):
            diff = diffs.of(step)
            return f"{path} +{diff.added} -{diff.removed}\n{diff.text}"
        case s.Plan(items=items, text=text):
            return text + "".join(f"\n[{item.status}] {item.text}" for item in items)
        case s.Notice(kind=kind, text=text):
            return f"{kind.value}\n{text}"
        case s.End(outcome=outcome):
            return outcome.value
    return step.text


def _print(agent: str, steps: Iterable[s.Step], in_json: bool) -> None:
    for step in steps:
        if in_json:
            print(json.dumps(step_data.of(agent, step)))
        else:
            first, newline, rest = markdown.shown(_words(step).rstrip()).partition("\n")
            print(f"{step_data.TYPES[type(step)]}: {first}".rstrip() + newline + indent(rest, "  "))


def show(agent: str, conversation: Conversation, in_json: bool) -> None:
    """Turn by turn, so that a long conversation's outputs are never all in memory."""
    if not (turns := list(conversation.unloaded())):
        raise LlmError("its conversation has no step yet")
    for turn in reversed(turns):
        _print(agent, reversed(list(following.newest_first([turn]))), in_json)


def follow(options: Namespace) -> None:
    """Until the agent exits."""
    tmux = Tmux()
    if (found := locate.named(tmux, options.target, notify)) is None:
        raise LlmError(f"no {options.target or 'agent'} runs for this project")
    news: queue.SimpleQueue[events.Stepped | None] = queue.SimpleQueue()

    def hear(session: Session, event: events.Event) -> None:
        if isinstance(event, events.Status) and event.state is State.CLOSED:
            news.put(None)
        elif isinstance(event, events.Looked | events.Stepped):
            follower.poke(idle=session.state is State.READY)

    name, clock = found.spec.name, Clock()
    session = Session(name, found.spec, found.cwd, locate.CONFIG, lambda: tmux, [hear], clock)
    follower = Follower(name, clock, lambda: session.adapter, lambda new, _: news.put(new), True)
    try:
        session.attach(found.terminal)
        session.placed()
        session.conversation().newest()  # it says why, where there is no record to follow
        while stepped := news.get():
            _print(name, stepped.steps, options.json)
            print(end="", flush=True)
        follower.finish()
        while not news.empty() and (stepped := news.get()):
            _print(name, stepped.steps, options.json)
    finally:
        session.close(Why.DETACHED("llm-state ended"), patiently=True)
