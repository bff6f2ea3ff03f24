"""What is kept of a turn."""

from __future__ import annotations

import stat
from enum import Enum

from pydantic import BaseModel, ConfigDict

from lazy_llm.system.storage import StoredPaths


class Version(BaseModel):
    """A file or a symlink. None stands for there being neither."""

    model_config = ConfigDict(frozen=True)

    blob: str
    mode: int  # as in st_mode

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def git_mode(self) -> str:
        return "120000" if self.is_link else "100755" if self.mode & stat.S_IXUSR else "100644"


class Doubt(str, Enum):
    """Why taking a change back might cost the user's work."""

    MIXED = "mixed"
    LATE = "late"
    MOVED = "moved"
    UNENDED = "unended"


class Change(BaseModel):
    """`before` has the edits that the user saved in the turn, so the difference is the agent's."""

    path: str  # from the project's root
    before: Version | None = None
    after: Version | None = None
    doubt: Doubt | None = None

    @property
    def status(self) -> str:
        return "added" if self.before is None else "deleted" if self.after is None else "modified"


class Move(BaseModel):
    """What an undo does to a file. It is on record before the file is touched."""

    before: Version | None
    after: Version | None
    batch: float  # when that undo began: a redo reverses the latest batch
    done: bool = False  # false too while a redo is under way


class Record(StoredPaths):
    id: str  # they sort by age
    agent: str
    key: str  # tells that agent from all others
    prompt: str
    turn: str = ""  # its id in the agent's conversation
    started: float
    ended: float
    changes: list[Change]
    folders: list[str] = []  # that the turn made, with all that lies in them
    uncovered: list[str] = []
    overlapped: list[str] = []  # other agents
    late: bool = False
    committed: bool = False
    cut_short: bool = False  # we stopped following it before its end
    moves: dict[str, Move] = {}

    @property
    def unfinished(self) -> bool:
        """An undo or a redo of it was cut short."""
        return not all(move.done for move in self.moves.values())

    @property
    def undone(self) -> bool:
        settled = {path for path, move in self.moves.items() if move.done}
        return bool(settled) and all(one.doubt or one.path in settled for one in self.changes)
