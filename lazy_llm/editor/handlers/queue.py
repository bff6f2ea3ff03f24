"""`:Llm queue`: waiting and unsent prompts."""

from __future__ import annotations

from pathlib import Path

from lazy_llm.delivery import outbox, text
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.editor.reporter import shortened
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError, describe
from lazy_llm.link.link import Link

PREVIEW_CHARS = 200


def _holder(context: Context, id: str) -> Link | None:
    links = context.engine.roster.running()
    return next((link for link in links if any(prompt.id == id for prompt in link.waiting())), None)


def _take(context: Context, id: str) -> tuple[Prompt, Link | None]:
    link = _holder(context, id)
    return link.withdraw(id) if link else outbox.claim(id), link


def _row(prompt: Prompt, status: str, reason: str | None) -> dict[str, object]:
    preview = " ".join(prompt.text[:PREVIEW_CHARS].split())
    fields = prompt.model_dump(include={"id", "agent", "project", "created"})
    return fields | {"status": status, "reason": reason or "", "preview": preview}


@route("queue.list", lane="read")
def list_prompts(context: Context) -> list[dict[str, object]]:
    links = context.engine.roster.running()
    waiting = [_row(prompt, "waiting", link.machine.hold) for link in links for prompt in link.waiting()]
    return waiting + [_row(prompt, "unsent", prompt.reason) for prompt in outbox.unsent()]


@route("queue.edit")
def edit(context: Context, id: str) -> dict[str, object]:
    """It leaves the queue meanwhile, so that it cannot go half edited."""
    link = _holder(context, id)
    place = link.machine.queue.index(id) if link else None
    prompt, _ = _take(context, id)
    outbox.shelve(prompt, "it was taken out to be edited")
    context.engine.reporter.publish()
    return {"text": prompt.text, "place": place}


@route("queue.save")
def save(context: Context, id: str, words: str, place: int | None = None) -> None:
    words, _ = text.clean(words)
    prompt, link = _take(context, id)
    prompt.text = words
    if place is None and link is None:
        outbox.shelve(prompt, "it was edited")
        context.engine.reporter.publish()
    else:
        link = _send(context, prompt, link, force=False)
        link.sync()
        link.move(id, (place or 0) - len(link.machine.queue) + 1)


@route("queue.drop")
def drop(context: Context, id: str) -> str:
    prompt, _ = _take(context, id)
    outbox.remove(prompt)
    return prompt.text


@route("queue.move")
def move(context: Context, id: str, by: int) -> None:
    if not (link := _holder(context, id)):
        raise LlmError("an unsent prompt has no place in the queue; resend it first")
    link.move(id, by)


def _recipient(context: Context, prompt: Prompt) -> Link:
    """The agent that it was meant for, or the target of its project, if this editor knows them; else the target."""
    roster, folder = context.engine.roster, Path(prompt.project)
    meant = roster.links.get(prompt.agent)
    meant = meant if meant and meant.cwd == folder else None
    if meant and meant in roster.running():
        return meant
    cwd = folder if roster.projects.knows(folder) and folder.is_dir() else context.cwd
    link = roster.find(cwd, meant.name) if meant else roster.target(cwd)
    if prompt.project and not roster.projects.includes(folder, link.cwd):
        context.engine.bridge.notify(f"the prompt was written for {shortened(folder)}, and goes to {link.name}", "WARN")
    return link


def _send(context: Context, prompt: Prompt, link: Link | None, force: bool) -> Link:
    try:
        link = link or _recipient(context, prompt)
        prompt.text, _ = text.clean(prompt.text)
        link.send(prompt, force=force)
    except (LlmError, OSError) as error:
        outbox.shelve(prompt, describe(error))
        raise
    context.engine.reporter.sent(link, context.cwd)
    return link


@route("queue.resend")
def resend(context: Context, id: str, force: bool = False) -> None:
    if not force and _holder(context, id):
        raise LlmError("that prompt is already waiting")
    _send(context, *_take(context, id), force=force)
