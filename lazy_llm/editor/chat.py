"""The chats that are open, and what their keys ask for. Drawing is loaded with the first."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lazy_llm.agents.observation import Observation
from lazy_llm.conversation import code, step_data
from lazy_llm.conversation.steps import Outcome
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.events import State
from lazy_llm.editor.bridge import Bridge
from lazy_llm.editor.context import Context
from lazy_llm.errors import LlmError
from lazy_llm.service.changed import Changes
from lazy_llm.service.pull import caveats
from lazy_llm.session import events
from lazy_llm.session.session import Session
from lazy_llm.system.clock import Clock

if TYPE_CHECKING:
    from lazy_llm.editor.chat_feed import Feed
    from lazy_llm.editor.routes import Lane

EVENT_CHARS = 64 * 1024  # of one text: more would stall the editor
PAGE_CHARS = 64 * 1024


class Chats:
    def __init__(self, bridge: Bridge, clock: Clock) -> None:
        self._bridge, self._clock = bridge, clock
        self._feeds: dict[int, Feed] = {}
        self._seen: dict[Session, Observation] = {}
        self._stopped: dict[Session, str | None] = {}
        self._running: set[Session] = set()

    def hear(self, session: Session, event: events.Event) -> None:
        match event:
            case events.Stepped(steps):
                for step in steps:
                    data = step_data.of(session.name, step, EVENT_CHARS)
                    self._bridge.tell("chat.events", "step", data)
            case events.Looked(seen):
                self._seen[session] = seen
            case events.TurnEnded(ending=ending, turn=turn) if (
                ending.outcome is Outcome.INTERRUPTED
            ):
                self._stopped[session] = turn
            case events.Status(state=State.CLOSED):
                self._running.discard(session)
            case events.Status() if session not in self._running:
                self._running.add(session)
                if session.config.view == "chat" and not session.attaching:
                    self._bridge.tell("chat", "launched", session.name)
        for feed in list(self._feeds.values()):
            if feed.chat.session is session:
                self._wake(feed)

    def open(self, id: int, session: Session) -> None:
        from lazy_llm.editor.chat_feed import Feed

        feed = self._feeds[id] = Feed(id, session, self._bridge, self._clock)
        self._wake(feed)

    def close(self, id: int) -> None:
        if feed := self._feeds.pop(id, None):
            feed.close()

    def feed(self, id: int) -> Feed:
        if (feed := self._feeds.get(id)) is None:
            raise LlmError("this chat is out of date; open `:Llm chat` again")
        return feed

    def _wake(self, feed: Feed) -> None:
        feed.chat.seen = self._seen.get(feed.chat.session)
        feed.chat.stopped = self._stopped.get(feed.chat.session)
        feed.wake()


def _conversation(context: Context, id: int) -> Conversation:
    return context.listener(Chats).feed(id).chat.session.conversation()


def find(context: Context, name: str | None = None) -> str:
    return context.target(name).name


def open_chat(context: Context, id: int, name: str) -> None:
    session = context.sessions.named.get(name) or context.target(name)
    context.listener(Chats).open(id, session)


def close(context: Context, id: int) -> None:
    context.listener(Chats).close(id)


def older(context: Context, id: int) -> None:
    context.listener(Chats).feed(id).wake(older=True)


def text(context: Context, id: int, turn: str, step: str | None = None, row: int = 0) -> str:
    """The code block at this row of the step, or else the turn's response."""
    from lazy_llm.chat import pieces, reading

    conversation = _conversation(context, id)
    if step:
        words, _ = pieces.whole(reading.find(conversation, turn, step))
        if found := code.blocks(words.strip("\n"), row):
            return found[0].code
    for number, response in enumerate(conversation.responses(), 1):
        if response.id == turn:
            context.tell(caveats({number: response}))
            return response.response
    raise LlmError("that turn has no response")


def whole(context: Context, id: int, turn: str, step: str, buffer: int) -> None:
    """Fills the buffer page by page, so that the editor breathes between."""
    from lazy_llm.chat import markdown, pieces, reading

    words, filetype = pieces.whole(reading.find(_conversation(context, id), turn, step))
    at = 0
    while at < len(words) or not at:
        end = words.find("\n", at + PAGE_CHARS) + 1 or len(words) + 1
        lines = markdown.shown(words[at:end]).removesuffix("\n").split("\n")
        if not context.bridge.ask("chat.whole", "extend", buffer, lines, None if at else filetype):
            return
        at = end


def number(context: Context, id: int, turn: str) -> dict[str, object]:
    """The turn's number among those that changed files, and the folder that counts so."""
    chat = context.listener(Chats).feed(id).chat
    prompt = next((one.prompt for one in chat.reading.turns if one.id == turn), "")
    context.settle(chat.session.cwd)
    changes = Changes(chat.session.cwd)
    return {"number": changes.number((turn, prompt)), "root": str(changes.root)}


LANES: dict[Lane, dict[str, Any]] = {
    "read": {"chat.find": find, "chat.open": open_chat, "chat.close": close, "chat.older": older},
    "own": {"chat.text": text, "chat.whole": whole, "chat.number": number},
}
