"""Records what each turn of each session changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

from lazy_llm.agents import registry
from lazy_llm.agents.contract import Adapter
from lazy_llm.changes import snapshot
from lazy_llm.changes.baseline import Account
from lazy_llm.changes.project import Off, Project, root_of
from lazy_llm.changes.recording import SAME_TURN_SECONDS, Recording
from lazy_llm.changes.store import Store
from lazy_llm.conversation import steps
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.errors import describe
from lazy_llm.service import accounts
from lazy_llm.service.caller import Notice, Notify, shortened
from lazy_llm.session import events
from lazy_llm.session.loop import Loop
from lazy_llm.session.session import Session
from lazy_llm.system import log
from lazy_llm.system.clock import Clock

RECENT_TURNS = 3


def store_for(root: Path) -> Store:
    own = [pattern for manifest in registry.MANIFESTS.values() for pattern in manifest.own_files]
    return Store(Project(root, own))


@dataclass
class _Followed:
    recording: Recording
    adapter: Adapter
    prompt: str | None = None  # from its start: until then, it may come to nothing
    over: bool = False  # but for a subagent that works on


class Recorder:
    """A listener. `announce` takes the data of `User LazyLlmChanges`."""

    def __init__(self, notify: Notify, announce: Callable[[object], None] = lambda _: None) -> None:
        self._tell = notify, announce
        self._desks: dict[Path, _Desk] = {}
        self._met: dict[Session, tuple[Adapter, _Desk]] = {}

    def hear(self, session: Session, event: events.Event) -> None:
        if (adapter := session.adapter) is None:
            return
        known, desk = self._met.get(session, (None, None))
        if desk is None or known is not adapter:
            if not session.config.changes:
                return
            root = root_of(session.cwd)
            desk = self._desks.get(root) or self._desks.setdefault(root, _Desk(root, *self._tell))
            self._met[session] = adapter, desk
            desk.post(desk.refresh)  # the first snapshot reads every file, so it starts early
        match event:
            case events.Sending(time, awaited):
                awaited.append(desk.post(partial(desk.begin, session, adapter, time)))
            case events.TurnStarted(prompt, time):
                desk.post(partial(desk.begin, session, adapter, time, prompt))
            case events.TurnEnded(prompt):
                desk.post(partial(desk.end, session, prompt, _is_left(session, adapter)))
            case events.Background(working):
                desk.post(partial(desk.linger, session, working))
            case events.Status(state=State.CLOSED):
                desk.post(partial(desk.close, session, _is_left(session, adapter)))
            case events.Status(state, hold, sending=False):
                drafted = why(hold) is Why.DRAFT
                if state is State.READY:
                    desk.post(partial(desk.rest, session, drafted))
                if state is State.BUSY or drafted:
                    desk.post(partial(desk.watch, session, adapter, Clock().wall()))

    def settle(self, folder: Path) -> None:
        """Wait until the turns that have ended there are on record."""
        for root, desk in list(self._desks.items()):
            if folder.resolve().is_relative_to(root):
                desk.post(lambda: None).wait()


class _Desk:
    """The work for one project, in order, on a thread of its own."""

    def __init__(self, root: Path, notify: Notify, announce: Callable[[object], None]) -> None:
        self._store = store_for(root)
        self._notify, self._announce = notify, announce
        self._followed: dict[Session, _Followed] = {}
        self._lingering: set[Session] = set()
        self._off = False
        self._loop = Loop("changes", Clock())

    def post(self, job: Callable[[], None]) -> Event:
        done = Event()
        self._loop.post(partial(self._attempt, job))
        self._loop.post(done.set)
        return done

    def refresh(self) -> None:
        self._store.project.check()
        with self._store.locked():
            snapshot.take(self._store)

    def watch(self, session: Session, adapter: Adapter, around: float) -> None:
        """A prompt that is typed at the agent shows as a turn too late for a quick edit."""
        if session not in self._followed and session.config.changes:
            key = f"{adapter.seat.process.pid}-{adapter.seat.process.start}"
            recording = Recording(self._store, key, session.name, around)
            self._followed[session] = _Followed(recording, adapter)

    def begin(
        self, session: Session, adapter: Adapter, time: float | None, prompt: str | None = None
    ) -> None:
        self._finish_if_over(session)
        self.watch(session, adapter, time or Clock().wall())
        if followed := self._followed.get(session):
            followed.prompt = followed.prompt if prompt is None else prompt
            if followed.recording.started is None:
                followed.recording.start(time)

    def rest(self, session: Session, drafted: bool = False) -> None:
        """No turn has come of it. A draft may still become one."""
        followed = self._followed.get(session)
        if followed and followed.prompt is None and (followed.recording.started or not drafted):
            self._followed.pop(session).recording.abandon()

    def end(self, session: Session, prompt: str, cut_short: bool) -> None:
        if followed := self._followed.get(session):
            followed.prompt, followed.over = prompt, True
            if cut_short or session not in self._lingering:
                self._finish_if_over(session, cut_short)

    def linger(self, session: Session, working: bool) -> None:
        (self._lingering.add if working else self._lingering.discard)(session)
        if not working:
            self._finish_if_over(session)

    def close(self, session: Session, cut_short: bool) -> None:
        self._lingering.discard(session)
        self._finish_if_over(session, cut_short)
        self.rest(session)

    def _finish_if_over(self, session: Session, cut_short: bool = False) -> None:
        if not ((followed := self._followed.get(session)) and followed.over):
            return
        del self._followed[session]
        recording, adapter = followed.recording, followed.adapter
        edited = _edited(adapter, recording.started or 0)
        prompt = followed.prompt or ""
        account = Account(prompt, edited, _history(adapter), cut_short, turn=_turn(adapter, prompt))
        if (record := recording.finish(account)) is None:
            return
        with self._store.locked():
            files = accounts.files(self._store, [record])
        self._notify(accounts.turn_notice(session.name, record, files))
        if files:
            self._announce({"agent": session.name, "root": str(self._store.root), "files": files})
            self.refresh()

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            if not self._off:
                job()
        except Exception as error:
            self._off = isinstance(error, Off)
            if not self._off:
                log.failure("recording changes", error)
            words = f"changes are not recorded in {shortened(self._store.root)}: {describe(error)}"
            kind = "changes.off" if self._off else "changes.failed"
            self._notify(Notice(kind, words, "info" if self._off else "warn"))


def _is_left(session: Session, adapter: Adapter) -> bool:
    return session.state is State.CLOSED and adapter.seat.process.alive()


def _turn(adapter: Adapter, prompt: str) -> str:
    """The id of the turn that has ended. The next may have begun, even with the same words."""
    with log.swallowing("finding a turn", Exception):
        recent = islice(adapter.conversation().turns(), RECENT_TURNS)
        alike = [turn for turn in recent if turn.prompt == prompt]
        return max(alike, key=lambda turn: turn.done).id if alike else ""
    return ""


def _history(adapter: Adapter) -> Iterator[Path]:
    with log.swallowing("finding an agent's history", Exception):
        yield from adapter.conversation().files()


def _edited(adapter: Adapter, started: float) -> Iterator[Path]:
    """The files that its record says it has edited since then."""
    edits: list[Path] = []
    with log.swallowing("reading a turn's edits", Exception):
        for step in adapter.conversation().steps():
            if isinstance(step, steps.Edit):
                edits.append(adapter.seat.cwd / step.path)
            elif isinstance(step, steps.Prompt):
                if step.time is None or step.time >= started - SAME_TURN_SECONDS:
                    yield from edits
                return
