"""`:Llm queue`: waiting and unsent prompts."""

from __future__ import annotations

from pathlib import Path

from lazy_llm.delivery import outbox, text
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError, describe
from lazy_llm.service.caller import Caller, Notice, shortened
from lazy_llm.service.send import warn_if_foreign
from lazy_llm.session.session import Session

PREVIEW_CHARS = 200
SENDING = "it is being sent, and the agent has yet to record it"


def _ids(session: Session) -> list[str]:
    return [prompt.id for prompt in session.waiting().queue]


def _holder(caller: Caller, id: str) -> Session | None:
    return next((session for session in caller.sessions.running() if id in _ids(session)), None)


def _take(caller: Caller, id: str) -> tuple[Prompt, Session | None]:
    session = _holder(caller, id)
    return session.withdraw(id) if session else outbox.claim(id), session


def _row(prompt: Prompt, status: str, reason: str | None) -> dict[str, object]:
    preview = " ".join(prompt.text[:PREVIEW_CHARS].split())
    fields = prompt.model_dump(include={"id", "agent", "project", "created"})
    return fields | {"status": status, "reason": reason or "", "preview": preview}


def list_prompts(caller: Caller) -> list[dict[str, object]]:
    rows = []
    for status in (session.waiting() for session in caller.sessions.running()):
        for at, prompt in enumerate(status.queue):
            rows.append(
                _row(prompt, "waiting", SENDING if status.sending and not at else status.hold)
            )
    return rows + [_row(prompt, "unsent", prompt.reason) for prompt in outbox.unsent()]


def edit(caller: Caller, id: str) -> dict[str, object]:
    """It leaves the queue meanwhile, so that it cannot go half edited."""
    session = _holder(caller, id)
    place = _ids(session).index(id) if session else None
    prompt, _ = _take(caller, id)
    outbox.shelve(prompt, "it was taken out to be edited")
    return {"text": prompt.text, "place": place}


def save(caller: Caller, id: str, words: str, place: int | None = None) -> None:
    words, _ = text.clean(words)
    prompt, session = _take(caller, id)
    prompt.text = words
    if place is None and session is None:
        outbox.shelve(prompt, "it was edited")
    else:
        session = _send(caller, prompt, session, force=False)
        session.move(id, (place or 0) - len(_ids(session)) + 1)


def drop(caller: Caller, id: str) -> str:
    prompt, _ = _take(caller, id)
    outbox.remove(prompt)
    return prompt.text


def move(caller: Caller, id: str, by: int) -> None:
    if not (session := _holder(caller, id)):
        raise LlmError("an unsent prompt has no place in the queue; resend it first")
    session.move(id, by)


def _recipient(caller: Caller, prompt: Prompt) -> Session:
    """The agent that it was meant for, or its project's target, if this editor knows them.

    Otherwise the target.
    """
    sessions, folder = caller.sessions, Path(prompt.project)
    meant = sessions.named.get(prompt.agent)
    meant = meant if meant and meant.cwd == folder else None
    if meant and meant in sessions.running():
        return meant
    cwd = folder if sessions.projects.knows(folder) and folder.is_dir() else caller.cwd
    session = sessions.find(cwd, meant.name) if meant else sessions.target(cwd)
    if prompt.project and not sessions.projects.includes(folder, session.cwd):
        caller.notify(
            Notice(
                "prompt.redirected",
                f"the prompt was written for {shortened(folder)}, and goes to {session.name}",
            )
        )
    return session


def _send(caller: Caller, prompt: Prompt, session: Session | None, force: bool) -> Session:
    try:
        session = session or _recipient(caller, prompt)
        prompt.text, _ = text.clean(prompt.text)
        session.send(prompt, force=force)
    except (LlmError, OSError) as error:
        outbox.shelve(prompt, describe(error))
        raise
    warn_if_foreign(caller, session, caller.cwd)
    return session


def resend(caller: Caller, id: str, force: bool = False) -> None:
    if not force and _holder(caller, id):
        raise LlmError("that prompt is already waiting")
    _send(caller, *_take(caller, id), force=force)
