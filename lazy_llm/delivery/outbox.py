"""Prompts on disk, one file each, from the moment they are asked for until they have arrived."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from lazy_llm.errors import LlmError
from lazy_llm.system import storage
from lazy_llm.system.processes import Process

Kind = Literal["text", "command", "insert"]  # an insert is pasted and left for the user to submit
ORPHANED = {
    "waiting": "lazy-llm stopped before it was sent",
    "sending": "lazy-llm stopped while sending it, so it may have arrived",
}


class Typed(BaseModel):
    """Where and when a prompt was pasted, so that it can be looked for in the transcript."""

    terminal: str  # its key
    time: float
    after: str | None  # the id of the newest turn by then


class Prompt(storage.Stored):
    id: str = Field(
        default_factory=lambda: f"{time.time_ns()}-{secrets.token_hex(3)}", pattern=r"^[\w-]+$"
    )
    text: str
    kind: Kind = "text"
    agent: str = ""
    project: str = ""
    created: float = Field(default_factory=time.time)
    status: Literal["waiting", "sending", "unsent"] = "waiting"
    reason: str = ""  # why it is unsent
    owner: Process | None = None  # the process whose queue holds it
    typed: Typed | None = None
    images: list[str] = Field(default_factory=list)  # whose markers in the text are to be attached

    @property
    def can_join(self) -> bool:
        """Whether a running turn could take it."""
        return self.kind == "text" and not self.images


_unwritten: dict[str, Prompt] = {}  # unsent prompts that a full or read-only disk would not take


def _path(prompt_id: str) -> Path:
    return storage.state_dir() / "outbox" / f"{prompt_id}.json"


def save(prompt: Prompt, durable: bool = True) -> None:
    """It need not be `durable` where it only refines a file on the way to the agent."""
    prompt.owner = Process.current()
    storage.write(_path(prompt.id), prompt, durable=durable)
    _unwritten.pop(prompt.id, None)
    with suppress(OSError):
        for late in list(_unwritten.values()):  # the disk takes files again
            storage.write(_path(late.id), late)
            _unwritten.pop(late.id, None)


def shelve(prompt: Prompt, reason: str) -> None:
    prompt.status, prompt.reason = "unsent", str(reason)
    try:
        save(prompt)
    except OSError:
        _unwritten[prompt.id] = prompt


def remove(prompt: Prompt) -> None:
    _unwritten.pop(prompt.id, None)
    _path(prompt.id).unlink(missing_ok=True)


def _load(path: Path) -> Prompt | None:
    prompt = storage.read(path, Prompt)
    if prompt and prompt.status != "unsent" and not (prompt.owner and prompt.owner.alive()):
        prompt.status, prompt.reason = "unsent", ORPHANED[prompt.status]
    return prompt


def unsent() -> list[Prompt]:
    """Oldest first, from every editor, including what a killed one left waiting."""
    prompts = {}
    for path in (storage.state_dir() / "outbox").glob("*.json"):
        with suppress(storage.NewerFormat):
            prompts[path.stem] = _load(path)
    return sorted(
        (p for p in (prompts | _unwritten).values() if p and p.status == "unsent"),
        key=lambda p: (p.created, p.id),
    )


def corrupt() -> list[Path]:
    """Files that `unsent` has set aside. They stay until the user removes them."""
    return sorted((storage.state_dir() / "outbox").glob("*.corrupt-*"))


class Taken(LlmError):
    """The prompt is no longer where it was listed."""


def _find(prompt_id: str) -> Prompt | None:
    return _unwritten.get(prompt_id) or _load(_path(prompt_id))


def _still_unsent(prompt: Prompt | None) -> Prompt:
    if prompt is None or prompt.status != "unsent":
        raise Taken("that prompt has left the queue, or is being sent")
    return prompt


def claim(prompt_id: str, listed: Prompt | None = None) -> Prompt:
    """Take an unsent prompt back as waiting. Of two that try, one gets it.

    With `listed`, only if nobody has edited it or tried to send it since.
    """
    with storage.locked("outbox"):
        prompt = _still_unsent(_find(prompt_id))
        if listed and prompt != listed:
            raise Taken("that prompt has just been edited or resent elsewhere")
        prompt = prompt.model_copy(update={"status": "waiting", "reason": ""})
        save(prompt)
        return prompt


@contextmanager
def claiming(prompt_id: str) -> Iterator[None]:
    """Around the first change to what our Lua has written. No other editor may have had it."""
    with storage.locked("outbox"):
        prompt = _load(_path(prompt_id))
        if prompt is None or prompt.owner not in (None, Process.current()):
            raise Taken("another editor has taken this prompt from :Llm queue")
        _still_unsent(prompt)
        yield


def retire(prompt: Prompt) -> bool:
    """Remove an unsent prompt that has arrived after all, unless it has changed since."""
    with storage.locked("outbox"):
        unchanged = _find(prompt.id) == prompt
        if unchanged:
            remove(prompt)
        return unchanged
