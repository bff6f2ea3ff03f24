"""Questions and permission requests: from LlmAskUserQuestion, from an agent's own tools, and from <tool_use>."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery import text
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.editor.routes import LISTENERS, Context, route
from lazy_llm.errors import LlmError
from lazy_llm.link.link import Link
from lazy_llm.link.listener import Listener
from lazy_llm.questions import form, survey, tool_use
from lazy_llm.questions.request import Choice, Permission, Request
from lazy_llm.system.matcher import Matcher

if TYPE_CHECKING:
    from lazy_llm.editor.engine import Engine

Output = dict[str, object] | None
RawPicks = list[dict[str, Any]] | None
AWAITS_ANSWER = "it waits for your answer (:Llm answer)"
SEND_BACK = (Choice("Send the error back", "The agent can then ask again"), Choice("Ignore it"))


@dataclass(frozen=True)
class Raised:
    """A dialog of one agent."""

    link: Link
    pages: list[form.Page]
    settle: Callable[[form.Picks | None, bool], Output]  # takes the picks, and whether time ran out
    turn: Turn | None = None  # the response that asked, for <tool_use>


class Desk(Listener):
    """There is one engine in a process, so one desk."""

    engine: Engine

    def __init__(self) -> None:
        self.raised: dict[str, Raised] = {}

    def serve(self, engine: Engine) -> Desk:
        self.engine = engine
        return self

    def show(self, key: str, one: Raised) -> None:
        self.raised[key] = one
        pages = [form.drawable(page) for page in one.pages]
        self.engine.bridge.tell("questions", "raise", {"key": key, "agent": one.link.name, "pages": pages})

    def _withdraw(self, link: Link, stale: Callable[[Raised], bool]) -> None:
        for key, one in list(self.raised.items()):
            if one.link is link and stale(one) and self.raised.pop(key, None) is not None:
                self.engine.bridge.tell("questions", "withdraw", key)
                if one.turn:
                    link.pause(None)

    def asked(self, link: Link, request: Request | None) -> None:
        self._withdraw(link, lambda one: one.turn is None)
        if request is None or not (pages := form.pages(request)):
            return

        def settle(picks: form.Picks | None, timed_out: bool) -> Output:
            if not timed_out:  # else the agent's own dialog stays up
                link.answer(request.id, form.reply(request, picks))
            if isinstance(request, Permission):
                return None
            return form.output([asdict(item) for item in request.items], request.items, picks, timed_out)

        self.show(f"{link.name}/{request.id}", Raised(link, pages, settle))

    def changed(self, link: Link) -> None:
        self._withdraw(link, lambda one: one.turn is not None and _moved_on(link, one.turn))

    def responded(self, link: Link, turn: Turn) -> None:
        self._withdraw(link, lambda one: one.turn is not None)
        if (parameters := tool_use.find(turn.response)) is None:
            return
        try:
            one = _question(link, turn, survey.parse(parameters))
            link.pause(AWAITS_ANSWER)
        except LlmError as error:
            one = _complaint(link, turn, str(error))
            self.engine.bridge.notify(f"{link.name}: its question is not valid: {error}", "WARN")
        self.show(f"{link.name}/{turn.id}", one)


def _moved_on(link: Link, turn: Turn) -> bool:
    try:
        newest = None if link.state is State.CLOSED else link.conversation().newest()
    except LlmError:
        return True
    # What is typed in a marker agent's pane starts no turn, but lengthens the last.
    return newest is None or newest.id != turn.id or text.essence(newest.response) != text.essence(turn.response)


def _respond(link: Link, turn: Turn, words: str) -> None:
    try:
        if _moved_on(link, turn):
            raise LlmError(f"{link.name}: it no longer asks that, so the answer was not sent")
        link.send(Prompt(text=text.clean(words)[0]), first=True)
    finally:
        link.pause(None)


def _question(link: Link, turn: Turn, asked: survey.Survey) -> Raised:
    def settle(picks: form.Picks | None, timed_out: bool) -> Output:
        output = asked.output(picks, timed_out)
        _respond(link, turn, json.dumps(output, ensure_ascii=False))
        return output

    return Raised(link, asked.pages, settle, turn)


def _complaint(link: Link, turn: Turn, problem: str) -> Raised:
    def settle(picks: form.Picks | None, timed_out: bool) -> None:
        if picks and picks[0] and picks[0].options == (0,):
            _respond(link, turn, tool_use.complaint(problem))

    page = form.Page("single", "Bad question", f"Its question is not valid: {problem}", SEND_BACK, other=None)
    return Raised(link, [page], settle, turn)


DESK = Desk()
LISTENERS.append(DESK.serve)


@route("questions.settle")
def settle(context: Context, key: str, picks: RawPicks = None, timed_out: bool = False) -> Output:
    if (one := DESK.raised.pop(key, None)) is None:
        raise LlmError("the agent no longer asks that, so the answer was not sent")
    return one.settle(form.read_picks(picks) if picks else None, timed_out)


@route("questions.reopen")
def reopen(context: Context) -> None:
    """Requests that are still open in their agent, after a timeout or an answer that did not get through."""
    roster = context.engine.roster
    for link in roster.nearby(context.cwd) + roster.running():  # an agent of another project may ask too
        if (request := link.request) and f"{link.name}/{request.id}" not in DESK.raised:
            DESK.asked(link, request)


@route("questions.teach")
def teach(context: Context) -> None:
    context.engine.roster.target(context.cwd).send(Prompt(text=tool_use.LESSON))


@route("questions.pages", lane="read")
def pages(context: Context, input: object = None) -> list[dict[str, Any]]:
    return [form.drawable(page) for page in survey.parse(input).pages]


@route("questions.output", lane="read")
def output(context: Context, input: object, picks: RawPicks = None, timed_out: bool = False) -> Output:
    """It keeps no state, so a dialog outlives a crash of the host."""
    return survey.parse(input).output(form.read_picks(picks) if picks else None, timed_out)


@route("questions.matches", lane="own")
def matches(context: Context, pattern: str, words: str) -> bool:
    with closing(Matcher(re.compile(pattern), "fullmatch")) as matcher:
        return bool(matcher.starts([words]))
