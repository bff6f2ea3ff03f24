"""Tells the editor what sessions do."""

from __future__ import annotations

import threading

from lazy_llm.delivery.reasons import Why, why
from lazy_llm.editor.bridge import Bridge
from lazy_llm.editor.screens.watch import with_way_in
from lazy_llm.service.caller import Notice, kind, notice, shortened
from lazy_llm.service.target import summary
from lazy_llm.session import events
from lazy_llm.session.session import Session
from lazy_llm.session.sessions import Sessions


def _ended(name: str, prompt: str, text: str, ending: events.Ending) -> dict[str, str | None]:
    outcome, error = ending.outcome.value, ending.error or None
    return {"agent": name, "prompt": prompt, "text": text, "outcome": outcome, "error": error}


class Reporter:
    def __init__(self, bridge: Bridge, sessions: Sessions) -> None:
        self._bridge, self._sessions = bridge, sessions
        self._said: set[Notice] = set()
        self._held: dict[str, str] = {}  # each agent's last prompt that was said to be held
        self._lock = threading.Lock()

    def publish(self) -> None:
        with self._lock:  # so that an older picture never overtakes a newer one
            agents = list(map(summary, self._sessions.all()))
            self._bridge.tell("state", "update", agents, self._sessions.projects.names())

    def notify(self, one: Notice, agent: str | None = None) -> None:
        if one not in self._said:
            self._said |= {one} if one.once else set()
            self._bridge.tell("notify", one.level, one.text, one.kind, agent)

    def _doubles_dialog(self, session: Session, reason: str) -> bool:
        """The user knows that the prompt is held, and our dialog shows by what."""
        newest = session.status.queue[-1].id if session.status.queue else ""
        told, self._held[session.name] = self._held.get(session.name), newest
        return told == newest and (session.request is not None or why(reason) is Why.ANSWER)

    def hear(self, session: Session, event: events.Event) -> None:
        name, tell = session.name, self._bridge.tell
        if isinstance(event, events.Held) and self._doubles_dialog(session, event.reason):
            return
        match event:
            case events.Status():
                self.publish()
            case events.Held(reason) if why(reason) is Why.STARTING:
                place = (
                    f" in {shortened(session.cwd)}"
                    if self._sessions.projects.moved(session.cwd)
                    else ""
                )
                words = f"{name} is starting{place}; the prompt goes once it is ready"
                self.notify(Notice(kind("held", reason), words, "info"), name)
            case events.Unsent(prompts, reason):
                count = "1 prompt is" if len(prompts) == 1 else f"{len(prompts)} prompts are"
                self.notify(
                    Notice(
                        kind("unsent", reason),
                        f"{name}: {count} unsent and kept in :Llm queue: {reason}",
                    ),
                    name,
                )
            case events.TurnStarted(prompt):
                tell("state", "turn", "Start", {"agent": name, "prompt": prompt})
            case events.TurnEnded(prompt, response, ending):
                tell("state", "turn", "End", _ended(name, prompt, response, ending))
            case events.Responded(turn, ending, goes_on):
                tell(
                    "state", "responded", _ended(name, turn.prompt, turn.response, ending), goes_on
                )
        if common := notice(session, event):
            self.notify(with_way_in(common, event), name)
        if isinstance(event, events.Adjusted):
            tell("steer", "settle", event.adjustment.ticket.id)
        if isinstance(event, events.Unsent | events.TurnedUp):
            self.publish()  # so that an open list of the queue is drawn again
