"""An agent's own question or permission request, and the user's reply: all adapters' one model."""

from __future__ import annotations

from dataclasses import field

from lazy_llm.values import frozen


@frozen
class Choice:
    label: str
    description: str = ""


@frozen
class Item:
    """One question. An agent's header or option list may be any length, and the list empty."""

    question: str
    header: str
    options: tuple[Choice, ...]
    multi_select: bool = False
    free_text: bool = True  # whether the agent takes an answer that is none of the options


@frozen
class Questions:
    id: str  # differs for each request, even one with the same words
    items: tuple[Item, ...]


@frozen
class Replacement:
    old: str
    new: str
    everywhere: bool = False


@frozen
class FileEdit:
    """What a request would do to one file, in whichever of these forms the agent has it."""

    path: str  # absolute
    content: str | None = None  # its whole new text
    replacements: tuple[Replacement, ...] = ()  # made in order
    patch: str | None = None  # a unified diff, perhaps without its header or line numbers
    deleted: bool = False
    moved_to: str | None = None  # absolute
    # For an agent that works the result out before it asks, and so overwrites any later change.
    read_at: float | None = field(default=None, compare=False)


@frozen
class ShellCommand:
    line: str
    folder: str  # absolute


@frozen
class Offer:
    """A further way to allow: for the rest of the agent's run, or for a plan the mode to go on in.

    It never writes to the agent's settings.
    """

    id: str
    label: str
    description: str = ""  # exactly what it covers


@frozen
class Permission:
    """With `edits`, `command` or `plan`, they and `notes` are shown in place of `detail`."""

    id: str
    title: str  # what kind of thing is asked for, such as "Run a command"
    detail: str  # the full command, or the file and its change
    takes_reason: bool = False  # whether a denial can carry the user's words to the model
    edits: tuple[FileEdit, ...] = ()
    command: ShellCommand | None = None
    plan: str | None = None  # Markdown
    notes: tuple[str, ...] = ()  # all else that the request says
    offers: tuple[Offer, ...] = ()
    once: Choice | None = None  # in place of "Allow once", where a plain yes does more than that
    amendable: bool = False  # whether the user may change what its one edit writes


@frozen
class Pick:
    """The answer to one Item."""

    options: tuple[int, ...] = ()  # indexes, in option order
    text: str | None = None  # typed under "Other"

    def labels(self, item: Item) -> list[str]:
        return [item.options[at].label for at in self.options] + ([self.text] if self.text else [])


@frozen
class Answers:
    picks: tuple[Pick, ...] = field(default=())  # one for each Item


@frozen
class Cancel:
    """The user declined to answer the Questions."""


@frozen
class Verdict:
    allow: bool  # once only, but for an offer
    reason: str = ""  # for a plan it may have several lines
    offer: str | None = None  # the id of one of the request's
    content: str | None = None  # the file's whole text, as the user changed the proposal


Request = Questions | Permission
Reply = Answers | Cancel | Verdict
