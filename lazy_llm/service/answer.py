"""Questions and permission requests, from LlmAskUserQuestion, an agent's tools and <tool_use>."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery import text
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError, describe
from lazy_llm.questions import form, preview, proposal, spelling, survey, tool_use
from lazy_llm.questions.proposal import Proposal
from lazy_llm.questions.request import Choice, FileEdit, Permission, Request, Verdict
from lazy_llm.service.amendment import Amendment, Outdated
from lazy_llm.service.caller import Caller, Notice, Notify
from lazy_llm.session import events
from lazy_llm.session.loop import Loop
from lazy_llm.session.session import Session
from lazy_llm.session.steering import NotAsked
from lazy_llm.system import files, log
from lazy_llm.system.clock import Clock
from lazy_llm.system.folders import project_root
from lazy_llm.system.matcher import Matcher

Output = dict[str, object] | None
SendAhead = Callable[[dict[str, Any]], dict[str, Any]]  # gives what is left to send of a preview
RawPicks = list[dict[str, Any]] | None
SEND_BACK = (Choice("Send the error back", "The agent can then ask again"), Choice("Ignore it"))
CONFLICT = "Your version conflicts with what was saved since: open it, and settle the marked lines"
OVERWRITES = "A file has changed since the agent asked, and allowing loses that change"


@dataclass(frozen=True)
class Raised:
    """A dialog of one agent."""

    session: Session
    pages: list[form.Page]
    settle: Callable[[form.Picks | None, bool], Output]  # takes the picks, and whether time ran out
    turn: Turn | None = None  # the response that asked, for <tool_use>


@dataclass
class Approval:
    """A permission request of one agent."""

    session: Session
    request: Permission
    first: Sequence[Proposal] = ()  # its edits, against the files as we first saw them
    shown: Sequence[Proposal] = ()  # and as the user last did
    stale: bool = False  # the agent had read an even earlier version
    turn: None = None

    def drawable(self, amended: Amendment | None, ahead: SendAhead) -> list[dict[str, Any]]:
        page = form.drawable(form.pages(self.request)[0])
        if preview.wanted(self.request):
            with log.swallowing("a preview", Exception):  # the request's own detail stands in
                page |= {"text": "", "preview": self._preview(amended, ahead)}
        return [page]

    def _preview(self, amended: Amendment | None, ahead: SendAhead) -> dict[str, Any]:
        proposals = list(map(proposal.work_out, self.request.edits))
        if not self.first:
            self.first, self.stale = proposals, any(map(_stale, self.request.edits))
        proposals = list(map(Proposal.as_first, proposals, self.first))
        merged, warnings = amended, []
        if amended:
            try:
                merged = amended.rebased(proposals[0])
                warnings += [CONFLICT] * merged.conflicts
            except (LlmError, OSError) as error:
                warnings.append(f"Your version cannot be allowed: {describe(error)}")
        elif self.stale or any(map(Proposal.overwrites, proposals, self.first)):
            warnings.append(OVERWRITES)
        root = project_root(self.session.cwd)
        lines = merged.lines if merged else None
        shown = preview.build(self.request, root, lines, proposals, warnings).drawable()
        if merged != amended:
            shown["rebased"] = {"old": vars(amended), "new": vars(merged)}
        shown = ahead(shown)
        self.shown = proposals  # only now, as until then an answer is to the earlier preview
        return shown

    def verdict(
        self, picks: form.Picks | None, amended: Amendment | None, comments: str
    ) -> Verdict:
        verdict = form.reply(self.request, picks)
        assert isinstance(verdict, Verdict)
        if not verdict.allow:
            reason = "\n\n".join(filter(None, [verdict.reason, spelling.prose(comments)]))
            return replace(verdict, reason=reason)
        now = list(map(proposal.work_out, self.request.edits))
        if amended is None:
            if any(map(Proposal.overwrites, now, self.shown)):
                raise Outdated("nothing was sent: the file has changed on disk, so look again")
            return verdict
        if (merged := amended.rebased(now[0])).conflicts:
            raise Outdated("nothing was sent: your version conflicts with the file on disk")
        return replace(verdict, content=now[0].amended(merged.lines).raw)


def _stale(edit: FileEdit) -> bool:
    return edit.read_at is not None and files.modified(Path(edit.path)) > edit.read_at


class Desk:
    """The dialogs that are up. `draw` takes a function of lua/lazy_llm/questions, and its input."""

    def __init__(
        self, draw: Callable[[str, object], None], notify: Notify, ahead: SendAhead = dict
    ) -> None:
        self._draw, self._notify, self._ahead = draw, notify, ahead
        self._raised: dict[str, Raised | Approval] = {}
        self._comments: dict[Session, str] = {}  # sent, but perhaps not yet taken
        self._previews = Loop("previews", Clock())  # a session's loop must not wait for files
        self._drawing = threading.Lock()  # or a dialog could be raised after its withdrawal

    def hear(self, session: Session, event: events.Event) -> None:
        match event:
            case events.Asked(request):
                self._asked(session, request)
            case events.Responded(turn):
                self._responded(session, turn)
            case events.Warned() if comments := self._comments.pop(session, ""):
                self._draw("keep", comments)
            case events.Status() | events.TurnEnded():
                if isinstance(event, events.TurnEnded):
                    self._comments.pop(session, None)
                self._withdraw(
                    session, lambda one: one.turn is not None and _moved_on(session, one.turn)
                )

    def settle(
        self,
        key: str,
        picks: RawPicks,
        timed_out: bool,
        amended: Amendment | None = None,
        comments: str = "",
    ) -> Output:
        picked, one = form.read_picks(picks) if picks else None, self._raised.get(key)
        if not isinstance(one, Approval):
            self._take(key)
            assert one
            return one.settle(picked, timed_out)
        verdict = one.verdict(picked, amended, comments)  # if this fails, the request stays up
        self._take(key)
        if not timed_out:  # else the agent's own dialog stays up
            self._comments[one.session] = comments
            one.session.answer(one.request.id, verdict)
        return None

    def refresh(self, key: str, amended: Amendment | None) -> None:
        """After the user has changed the file or the proposal."""
        if isinstance(one := self._raised.get(key), Approval):
            self._previews.post(
                lambda: self._raise(key, one, one.drawable(amended, self._ahead), "redraw")
            )
        else:
            self._draw("withdraw", key)

    def reopen(self, session: Session) -> None:
        """A request that is still open, after a timeout or an answer that did not get through."""
        if (request := session.request) and f"{session.name}/{request.id}" not in self._raised:
            self._asked(session, request)
        self._previews.ask(lambda: None)  # the caller expects it to be drawn

    def _take(self, key: str) -> None:
        if self._raised.pop(key, None) is None:
            raise NotAsked("the agent")

    def _show(self, key: str, one: Raised | Approval) -> None:
        self._raised[key] = one
        if isinstance(one, Raised):
            self._raise(key, one, [form.drawable(page) for page in one.pages])
        elif preview.wanted(one.request):
            self._previews.post(lambda: self._raise(key, one, one.drawable(None, self._ahead)))
        else:
            self._raise(key, one, one.drawable(None, self._ahead))

    def _raise(
        self, key: str, one: Raised | Approval, pages: list[dict[str, Any]], how: str = "raise"
    ) -> None:
        with self._drawing:
            if self._raised.get(key) is one:
                self._draw(how, {"key": key, "agent": one.session.name, "pages": pages})

    def _withdraw(self, session: Session, stale: Callable[[Raised | Approval], bool]) -> None:
        for key, one in list(self._raised.items()):
            if one.session is session and stale(one) and self._raised.pop(key, None) is not None:
                with self._drawing:
                    self._draw("withdraw", key)
                if one.turn:
                    session.pause(None)

    def _asked(self, session: Session, request: Request | None) -> None:
        self._withdraw(session, lambda one: one.turn is None)
        if request is None or not (pages := form.pages(request)):
            return
        key = f"{session.name}/{request.id}"
        self._comments.pop(session, None)
        if isinstance(request, Permission):
            self._show(key, Approval(session, request))
            return

        def settle(picks: form.Picks | None, timed_out: bool) -> Output:
            if not timed_out:  # else the agent's own dialog stays up
                session.answer(request.id, form.reply(request, picks))
            return form.output(
                [asdict(item) for item in request.items], request.items, picks, timed_out
            )

        self._show(key, Raised(session, pages, settle))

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
