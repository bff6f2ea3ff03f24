"""New prompts. Each is queued, kept as unsent with the reason, or refused while the user has it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from lazy_llm.delivery import outbox, text
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError, describe
from lazy_llm.service.caller import Caller, Notice, shortened
from lazy_llm.service.compose import commands_of
from lazy_llm.service.parts import Part, images_of, spell, with_diffs
from lazy_llm.session import attaching
from lazy_llm.session.session import Session
from lazy_llm.session.sessions import Ambiguous
from lazy_llm.session.steering import NotRunning
from lazy_llm.system import log

Kind = outbox.Kind | Literal["auto"]  # auto: a command if the first word is one, else text


class UnknownCommand(LlmError):
    pass


class NotSent(LlmError):
    """Its message says what has become of the prompt."""

    def __init__(self, cause: Exception, kept: bool) -> None:
        lead = "the prompt is unsent and kept in :Llm queue" if kept else "nothing was sent"
        super().__init__(f"{lead}: {describe(cause)}")
        self.cause = cause


def _prompt(session: Session, id: str, parts: list[Part], kind: Kind, lookup: bool) -> Prompt:
    words, _ = text.clean("".join(spell(part, session.cwd, session.spec.adapter) for part in parts))
    if kind != "auto" and not lookup:
        return Prompt(id=id, text=words, kind=kind)
    first, *rest = words.split(None, 1)
    names = {command.name for command in commands_of(session)}
    name = next(
        (s + first for s in (("", "/", "$") if lookup else ("",)) if s + first in names), None
    )
    if name:
        return Prompt(
            id=id, text=" ".join([name, *rest]), kind="command" if kind == "auto" else kind
        )
    if lookup and (spaced := next((n for n in names if " " in n and words.startswith(n)), None)):
        problem = "has a space in its name, so it cannot be typed as a command; rename its file"
        raise UnknownCommand(f"{spaced} {problem}")
    if lookup:
        problem = f"is neither a command of {session.name} nor a library prompt"
        raise UnknownCommand(f"{first} {problem}; `:Llm command!` runs it anyway")
    return Prompt(id=id, text=words)


def warn_if_foreign(caller: Caller, session: Session, cwd: Path) -> None:
    """Say so if a prompt leaves the project: once for the target, each time for another agent."""
    projects = caller.sessions.projects
    if not projects.includes(cwd, session.cwd):
        there, here = shortened(session.cwd), shortened(projects.of(cwd))
        words = (
            f"the prompt goes to {session.name}, which works in {there}, "
            f"not in this project ({here})"
        )
        usual = session is projects.target(cwd)
        caller.notify(
            Notice("prompt.foreign", words + "; `:Llm open!` starts one here" * usual, once=usual)
        )


def send(
    caller: Caller,
    id: str,
    parts: list[Part],
    kind: Kind = "text",
    everyone: bool = False,
    lookup: bool = False,
    held: bool = False,
    kept: bool = False,
    seen_from: str | None = None,
    now: bool = False,
    after: Sequence[str] = (),
) -> str:
    """With `held` the editor still has the text; with `kept` it has put it in the outbox as unsent.

    `seen_from` is where the user works, if the prompt is the draft of another folder.
    With `now` it joins a running turn. `after` has the tickets of what it is meant to follow.
    The result names the agent.
    """
    prompt = Prompt(
        id=id, text="", kind="text" if kind == "auto" else kind, project=str(caller.cwd)
    )
    prompt.images = images_of(parts)
    claiming = outbox.claiming if kept else nullcontext
    tickets = list(filter(None, map(caller.sessions.tickets.get, after)))
    try:
        parts = with_diffs(caller, parts)
        prompt.text, caveat = text.clean("".join(spell(part, caller.cwd) for part in parts))
        sessions = caller.sessions.nearby(caller.cwd) if everyone else [caller.target()]
        if not sessions:
            raise NotRunning("no agent is running")
        prompts = [
            _prompt(session, f"{id}-{number}" if number else id, parts, kind, lookup)
            for number, session in enumerate(sessions)
        ]
        for session, spelled in zip(sessions, prompts, strict=True):  # all get it, or none
            spelled.images = prompt.images
            attaching.check(spelled, session.spec.adapter, session.name)
        for number, (session, spelled) in enumerate(zip(sessions, prompts, strict=True)):
            with nullcontext() if number else claiming(id):
                session.send(spelled, now=now, after=tickets)
            warn_if_foreign(caller, session, Path(seen_from or caller.cwd))
    except Exception as error:
        elsewhere = held or isinstance(error, UnknownCommand | outbox.Taken)
        worth_keeping = bool(prompt.text) and not elsewhere
        with log.swallowing("putting a prompt away", OSError, outbox.Taken), claiming(id):
            outbox.shelve(prompt, describe(error)) if worth_keeping else outbox.remove(prompt)
        if isinstance(error, Ambiguous):
            raise
        raise NotSent(error, worth_keeping) from error
    if caveat:
        caller.notify(Notice("prompt.altered", caveat, once=True))
    config = caller.sessions.config
    if config.focus_on_send and config.view != "chat" and not everyone:
        session.placed()
        with log.swallowing("showing the agent", LlmError):  # the prompt is queued all the same
            session.terminal.show(session.config.split, focus=True)
    return session.name
