"""Responses for the editor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lazy_llm.conversation import selectors
from lazy_llm.conversation.turns import NotUnderstood, Turn, Unrecorded
from lazy_llm.delivery.events import State
from lazy_llm.editor.reporter import shortened
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError
from lazy_llm.link.link import Link
from lazy_llm.link.lookout import drift

SCRAPE_LINES = 2000


def unfinished(link: Link) -> Turn | None:
    newest = link.conversation().newest() if link.state in (State.BUSY, State.WAITING) else None
    return newest if newest and not newest.done else None


@contextmanager
def reading(link: Link) -> Iterator[None]:
    """Name the agent in an error, and the way out where its history is not understood."""
    try:
        yield
    except Unrecorded as error:
        raise LlmError(f"{link.name}: {error}; :Llm scrape pulls its screen") from None
    except NotUnderstood as error:
        raise LlmError(f"{link.name}: {drift(link.agent, str(error)) if link.agent else error}") from None
    except LlmError as error:
        absent = "" if link.agent else f"; it is not running in {shortened(link.cwd)}"
        more = "; it is still writing one" if unfinished(link) else absent
        raise LlmError(f"{link.name}: {error}{more}") from None


@route("pull", lane="read")
def pull(context: Context, selector: str) -> dict[str, object]:
    link = context.engine.roster.target(context.cwd)
    with reading(link):
        turns = selectors.select(link.conversation(), selector)
        writing = unfinished(link)
    notes = [f"response {number}: {turn.caveat}" for number, turn in turns.items() if turn.caveat]
    if writing and not writing.response:
        notes.append("a newer response is still being written")
    elif writing and 1 in turns:
        notes.append("response 1 is still being written, so this is only its beginning")
    elif (
        not writing and 1 in turns and (link.unanswered or turns[1].id != (link.conversation().newest() or turns[1]).id)
    ):
        notes.append("the latest prompt got no response, so response 1 answers an earlier one")
    return {"text": selectors.render(turns), "notes": [f"{link.name}: {note}" for note in notes]}


@route("scrape", lane="read")
def scrape(context: Context) -> dict[str, object]:
    link = context.engine.roster.target(context.cwd)
    lines, _ = link.terminal.scrollback(SCRAPE_LINES)
    body = "\n".join(line.rstrip() for line in lines).strip("\n")
    return {
        "text": f"--- Scraped from the screen of {link.name}: not the model's exact text ---\n\n{body}",
        "notes": [],
    }
