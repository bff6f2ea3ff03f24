"""Responses, and what the user should know of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lazy_llm.agents import versions
from lazy_llm.conversation import code, selectors, sides
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, Unrecorded
from lazy_llm.errors import LlmError
from lazy_llm.service.notices import Notice, shortened
from lazy_llm.values import frozen

if TYPE_CHECKING:
    from lazy_llm.session.session import Session

SCRAPE_LINES = 2000


@frozen
class Source:
    """Something to read: a running agent, a pane with markers, or a conversation on record."""

    name: str
    conversation: Callable[[], Conversation]
    working: bool = False
    unanswered: bool = False  # its latest prompt got no response, though no record may say so
    absent_from: Path | None = None  # where it would run, if it never has
    drift: Callable[[str], str] = str  # adds the way out to a problem of understanding
    closed_in: Path | None = None  # its folder, if it is not running

    @staticmethod
    def of(session: Session) -> Source:
        adapter, manifest = session.adapter, session.spec.manifest
        drift = (lambda problem: versions.drift(manifest, adapter, problem)) if adapter else str
        working, absent = session.status.at_work, None if adapter else session.cwd
        closed = None if session.active else session.cwd
        return Source(
            session.name, session.conversation, working, session.unanswered, absent, drift, closed
        )

    def unfinished(self) -> Turn | None:
        newest = self.conversation().newest() if self.working else None
        return newest if newest and not newest.done else None

    @contextmanager
    def reading(self) -> Iterator[Conversation]:
        """An error keeps its class, and gains the agent's name and any way out."""
        try:
            yield self.conversation()
        except LlmError as error:
            if isinstance(error, Unrecorded):
                words = f"{error}; :Llm scrape pulls its screen"
            elif isinstance(error, NotUnderstood):
                words = self.drift(str(error))
            elif self.absent_from:
                words = f"{error}; it is not running in {shortened(self.absent_from)}"
            else:
                words = f"{error}; it is still writing one" if self.unfinished() else str(error)
            if self.closed_in:
                from lazy_llm.service import resume  # with all of a session, which the shell spares

                words = "; ".join(filter(None, (words, resume.hint(self.closed_in))))
            error.args = (f"{self.name}: {words}",)
            raise


def caveats(turns: Mapping[int, Turn], lead: str = "") -> list[Notice]:
    notes = (
        f"{lead}response {number}: {turn.caveat}" for number, turn in turns.items() if turn.caveat
    )
    return [Notice("pull.inexact", note) for note in notes]


def pull(source: Source, selector: str) -> tuple[dict[int, Turn], list[Notice]]:
    with source.reading() as conversation:
        turns, writing = selectors.select(conversation, selector), source.unfinished()
        earlier = (
            1 in turns and not writing and turns[1].id != (conversation.newest() or turns[1]).id
        )
    notes, lead = caveats(turns, f"{source.name}: "), f"{source.name}: "
    if writing and not writing.response:
        notes.append(Notice("pull.newer", f"{lead}a newer response is still being written"))
    elif writing and 1 in turns:
        notes.append(
            Notice(
                "pull.partial",
                f"{lead}response 1 is still being written, so this is only its beginning",
            )
        )
    elif earlier or (source.unanswered and 1 in turns):
        words = "the latest prompt got no response, so response 1 answers an earlier one"
        notes.append(Notice("pull.earlier", lead + words))
    return turns, notes


def code_blocks(source: Source, selector: str) -> tuple[list[code.Block], list[Notice]]:
    turns, notes = pull(source, selector)
    with source.reading():
        return code.of_responses({number: turn.response for number, turn in turns.items()}), notes


def pair(words: Sequence[str], find: Callable[[str | None], Source]) -> list[tuple[str, str]]:
    """The name and the text of each of two responses to compare."""
    wanted = sides.pair(words)
    sources, found = {name: find(name) for name in dict(wanted)}, []
    for name, number in wanted:
        with sources[name].reading() as conversation:
            (turn,) = selectors.select(conversation, number).values()
        found.append((f"{sources[name].name}:{number}", turn.response))
    return found


def scrape(session: Session) -> str:
    lines, _ = session.terminal.scrollback(SCRAPE_LINES)
    body = "\n".join(line.rstrip() for line in lines).strip("\n")
    return (
        f"--- Scraped from the screen of {session.name}: not the model's exact text ---\n\n{body}"
    )
