"""Questions and permission requests, from LlmAskUserQuestion, an agent's tools and <tool_use>."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery import text
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.questions import form, survey, tool_use
from lazy_llm.questions.request import Choice, Permission, Request
from lazy_llm.service.caller import Caller, Notice, Notify
from lazy_llm.session import events
from lazy_llm.session.session import Session
from lazy_llm.session.steering import NotAsked
from lazy_llm.system.matcher import Matcher

Output = dict[str, object] | None
RawPicks = list[dict[str, Any]] | None
SEND_BACK = (Choice("Send the error back", "The agent can then ask again"), Choice("Ignore it"))


@dataclass(frozen=True)
class Raised:
    """A dialog of one agent."""

    session: Session
    pages: list[form.Page]
    settle: Callable[[form.Picks | None, bool], Output]  # takes the picks, and whether time ran out
    turn: Turn | None = None  # the response that asked, for <tool_use>


class Desk:
    """The dialogs that are up. `draw` takes "raise" or "withdraw", and what that needs."""

    def __init__(self, draw: Callable[[str, object], None], notify: Notify) -> None:
        self._draw, self._notify = draw, notify
        self._raised: dict[str, Raised] = {}

    def hear(self, session: Session, event: events.Event) -> None:
        match event:
            case events.Asked(request):
                self._asked(session, request)
            case events.Responded(turn):
                self._responded(session, turn)
            case events.Status() | events.TurnEnded():
                self._withdraw(
                    session, lambda one: one.turn is not None and _moved_on(session, one.turn)
                )

    def settle(self, key: str, picks: RawPicks, timed_out: bool) -> Output:
        if (one := self._raised.pop(key, None)) is None:
            raise NotAsked("the agent")
        return one.settle(form.read_picks(picks) if picks else None, timed_out)

    def reopen(self, session: Session) -> None:
        """A request that is still open, after a timeout or an answer that did not get through."""
        if (request := session.request) and f"{session.name}/{request.id}" not in self._raised:
            self._asked(session, request)

    def _show(self, key: str, one: Raised) -> None:
        self._raised[key] = one
        pages = [form.drawable(page) for page in one.pages]
        self._draw("raise", {"key": key, "agent": one.session.name, "pages": pages})

    def _withdraw(self, session: Session, stale: Callable[[Raised], bool]) -> None:
        for key, one in list(self._raised.items()):
            if one.session is session and stale(one) and self._raised.pop(key, None) is not None:
                self._draw("withdraw", key)
                if one.turn:
                    session.pause(None)

    def _asked(self, session: Session, request: Request | None) -> None:
        self._withdraw(session, lambda one: one.turn is None)
        if request is None or not (pages := form.pages(request)):
            return

        def settle(picks: form.Picks | None, timed_out: bool) -> Output:
            if not timed_out:  # else the agent's own dialog stays up
                session.answer(request.id, form.reply(request, picks))
            if isinstance(request, Permission):
                return None
            return form.output(
                [asdict(item) for item in request.items], request.items, picks, timed_out
            )

        self._show(f"{session.name}/{request.id}", Raised(session, pages, settle))

    def _responded(self, session: Session, turn: Turn) -> None:
        self._withdraw(session, lambda one: one.turn is not None)
        if (parameters := tool_use.find(turn.response)) is None:
            return
        try:
            one = _question(session, turn, survey.parse(parameters))
            session.pause(Why.ANSWER())
        except LlmError as error:
            one = _complaint(session, turn, str(error))
            self._notify(
                Notice("question.invalid", f"{session.name}: its question is not valid: {error}")
            )
        self._show(f"{session.name}/{turn.id}", one)


def _moved_on(session: Session, turn: Turn) -> bool:
    try:
        newest = None if session.state is State.CLOSED else session.conversation().newest()
    except LlmError:
        return True
    # What is typed in a marker agent's pane starts no turn, but lengthens the last.
    return (
        newest is None
        or newest.id != turn.id
        or text.essence(newest.response) != text.essence(turn.response)
    )


def _respond(session: Session, turn: Turn, words: str) -> None:
    try:
        if _moved_on(session, turn):
            raise NotAsked(f"{session.name}: it")
        session.send(Prompt(text=text.clean(words)[0]), first=True)
    finally:
        session.pause(None)


def _question(session: Session, turn: Turn, asked: survey.Survey) -> Raised:
    def settle(picks: form.Picks | None, timed_out: bool) -> Output:
        output = asked.output(picks, timed_out)
        _respond(session, turn, json.dumps(output, ensure_ascii=False))
        return output

    return Raised(session, asked.pages, settle, turn)


def _complaint(session: Session, turn: Turn, problem: str) -> Raised:
    def settle(picks: form.Picks | None, timed_out: bool) -> None:
        if picks and picks[0] and picks[0].options == (0,):
            _respond(session, turn, tool_use.complaint(problem))

    page = form.Page(
        "single", "Bad question", f"Its question is not valid: {problem}", SEND_BACK, other=None
    )
    return Raised(session, [page], settle, turn)


def teach(caller: Caller) -> None:
    caller.target().send(Prompt(text=tool_use.LESSON))


def pages(caller: Caller, input: object = None) -> list[dict[str, Any]]:
    return [form.drawable(page) for page in survey.parse(input).pages]


def output(
    caller: Caller, input: object, picks: RawPicks = None, timed_out: bool = False
) -> Output:
    """It keeps no state, so a dialog outlives a crash of the host."""
    return survey.parse(input).output(form.read_picks(picks) if picks else None, timed_out)


def matches(caller: Caller, pattern: str, words: str) -> bool:
    with closing(Matcher(re.compile(pattern), "fullmatch")) as matcher:
        return bool(matcher.starts([words]))
