"""Which session a running OpenCode shows.

It records that nowhere, so its title and its screen are the evidence.
"""

from __future__ import annotations

import time
from itertools import islice
from pathlib import Path

from lazy_llm.agents.opencode import likeness
from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Session
from lazy_llm.api import Conversation, Fixed, NotUnderstood, Unrecorded, choosing

TITLED, UNTITLED = "OC | ", "OpenCode"  # terminal titles
RIVALS = 50  # sessions compared with the screen, and
TURNS = 20  # the turns of each
RETITLE_SECONDS = 10  # the terminal's title follows the database's
HIDING = (Kind.UNKNOWN, Kind.OVERLAY, Kind.SUBAGENT, Kind.COVERED, Kind.DIFFS)
ORDER = "ORDER BY directory = ? DESC, time_updated DESC LIMIT ?"
AMBIGUOUS = "its screen fits several conversations; scroll it to the end, or /rename this one"


class Binding:
    """`server` is the address that it is attached to, which may or may not use this database.

    `asked` is the session that its arguments name. Only the screen can overrule that.
    """

    def __init__(
        self, database: Database, server: str | None = None, asked: str | None = None
    ) -> None:
        self.session: Session | None = None
        self._database, self._server = database, server
        self._problem: NotUnderstood | None = None
        # Whether it has beaten all others, so that it stays while the screen is scrolled away.
        self._sure = False
        self._title: str | None = None
        self._asked = asked

    def conversation(self) -> Conversation:
        if problem := self._problem:
            raise type(problem)(str(problem))
        return self.session or Fixed()

    def update(self, view: View, title: str, folder: Path) -> None:
        if view.home:
            self._asked = None
            self.session, self._problem, self._sure = None, None, False
            return
        hidden = view.kind in HIDING or bool(view.menu)
        if hidden and (self.session or not title.startswith(TITLED)):
            return
        if view.busy and self._sure and title == self._title:
            return  # text is stored only once it is whole, so the screen is ahead of the database
        try:
            chosen, self._problem = self._choose(view, title, folder), None
            if self.session is None or chosen.id != self.session.id:  # it keeps what it has read
                self.session = chosen
            self._asked = self._asked if chosen.id == self._asked else None
        except NotUnderstood as error:
            self.session, self._problem, self._sure = None, error, False
        self._title = title

    def _candidates(self, title: str, folder: Path) -> list[str]:
        if title.startswith(TITLED):
            name = title.removeprefix(TITLED)
            cut = name[:-1] if name.endswith("…") else None
            where, values = "title = ? OR instr(title, ?) = 1", [name, cut]
        elif title == UNTITLED:
            where = "directory = ? AND (title LIKE 'New session - %' OR time_updated > ?)"
            values = [str(folder), str(int((time.time() - RETITLE_SECONDS) * 1000))]
        else:
            return []
        return self._find(where, values, folder)

    def _parents(self, title: str, folder: Path) -> list[str]:
        """Of the subagent in view."""
        name = title.removeprefix(TITLED).removesuffix("…")
        where = "id IN (SELECT parent_id FROM session WHERE instr(title, ?) = 1)"
        return self._find(where, [name], folder)

    def _find(self, where: str, values: list[str | None], folder: Path) -> list[str]:
        query = f"SELECT id FROM session WHERE parent_id IS NULL AND ({where}) {ORDER}"
        return [name for (name,) in self._database.rows(query, *values, str(folder), RIVALS)]

    def _choose(self, view: View, title: str, folder: Path) -> Session:
        kept = self.session.id if self.session and self._sure else None
        names = (self._parents if view.kind is Kind.SUBAGENT else self._candidates)(title, folder)
        named = bool(names)
        names = names or self._find("directory = ?", [str(folder)], folder)
        if self._asked and not kept and not self._server:
            asked = self._find("id = ?", [self._asked], folder)
            if asked and (self._asked in names or not title.startswith(TITLED)):
                kept = self._asked
        if kept and kept not in names and (title == self._title or not named or not self._sure):
            names.append(kept)
        # A session on another machine may have the title of one here.
        if named and len(names) == 1 and title != UNTITLED and not self._server:
            self._sure = True
            return Session(self._database, names[0])
        recent = {
            name: list(islice(Session(self._database, name).exchanges(), TURNS)) for name in names
        }
        scores = {name: likeness.measure(view, exchanges) for name, exchanges in recent.items()}
        top = max(scores.values(), default=likeness.Likeness(0, 0, False))
        if kept and scores[kept][:2] == top[:2]:
            return Session(self._database, kept)
        best = choosing.leaders(scores)
        convincing = likeness.convinces(view, top)
        if self._server and not convincing:
            raise Unrecorded(f"its conversation is kept by the server at {self._server}")
        if not names and self._database.not_yet_used():
            raise Unrecorded("this older release has no database; :Llm search! reads its files")
        if not named and not convincing:
            raise NotUnderstood(f"the conversation on its screen is not in {self._database.path}")
        rivals = best if convincing else sorted(names, key=scores.__getitem__, reverse=True)
        sessions = [Session(self._database, name) for name in rivals]
        chosen = choosing.choose(sessions, AMBIGUOUS, choosing.twins)
        self._sure = len(best) == 1 and convincing and not view.busy
        return chosen
