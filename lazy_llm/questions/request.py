"""An agent's own question or permission request, and the user's reply: all adapters' one model."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Choice:
    label: str
    description: str = ""


@dataclass(frozen=True)
class Item:
    """One question. An agent's header or option list may be any length, and the list empty."""

    question: str
    header: str
    options: tuple[Choice, ...]
    multi_select: bool = False
    free_text: bool = True  # whether the agent takes an answer that is none of the options


@dataclass(frozen=True)
class Questions:
    id: str  # differs for each request, even one with the same words
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Permission:
    id: str
    title: str  # what kind of thing is asked for, such as "Run a command"
    detail: str  # the full command, or the file and its change
    takes_reason: bool = False  # whether a denial can carry the user's words to the model


@dataclass(frozen=True)
class Pick:
    """The answer to one Item."""

    options: tuple[int, ...] = ()  # indexes, in option order
    text: str | None = None  # typed under "Other"

    def labels(self, item: Item) -> list[str]:
        return [item.options[at].label for at in self.options] + ([self.text] if self.text else [])


@dataclass(frozen=True)
class Answers:
    picks: tuple[Pick, ...] = field(default=())  # one for each Item


@dataclass(frozen=True)
class Cancel:
    """The user declined to answer the Questions."""


@dataclass(frozen=True)
class Verdict:
    allow: bool  # once only
    reason: str = ""


Request = Questions | Permission
Reply = Answers | Cancel | Verdict
