"""The Terminal and Backend contracts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import field
from pathlib import Path

from lazy_llm.config import Split
from lazy_llm.errors import LlmError
from lazy_llm.system import relays, storage
from lazy_llm.system.processes import Process
from lazy_llm.values import frozen

LAST_WORDS_SECONDS = 3.0  # by how long a program's exit may overtake its output
USUAL_COLUMNS, MOST_COLUMNS = 80, 120


class TerminalGone(LlmError):
    pass


@frozen
class Screen:
    """The visible rows, top to bottom. Trailing spaces and trailing blank rows may be missing."""

    lines: list[str]
    # The same rows with dim text blanked; in a :terminal, which hides styles, just `lines`.
    typed: list[str]
    title: str = ""
    cursor: tuple[int, int] | None = None  # row and column from 0; unknown in a :terminal
    attended: bool = field(default=False, compare=False)  # a person's keys may be going to it

    @staticmethod
    def of(text: str, title: str = "") -> Screen:
        lines = text.split("\n")
        return Screen(lines, lines, title)

    @property
    def text(self) -> str:
        return "\n".join(line.rstrip() for line in self.lines).strip("\n")


@frozen
class Picture:
    """A screen for a person to look at."""

    # Each stands alone, and has no escape sequence but for colours and line drawing.
    rows: list[str]
    columns: int
    height: int
    cursor: tuple[int, int] | None = None  # as in Screen; None where it is hidden too
    buffer: int | None = None  # a :terminal's, which alone has its colours


@frozen
class Launch:
    argv: Sequence[str]
    # Added to the editor's; shows in no command line.
    env: Mapping[str, str] = field(default_factory=dict)
    # Its responses come from there, so there must be room for a long one.
    reads_scrollback: bool = False
    hidden: bool = False  # it starts out of sight, as after `Terminal.hide`


def hidden_size(columns: int, rows: int) -> tuple[int, int]:
    """For an agent that starts out of sight: what a float can show in an editor of this size."""
    framed = min(columns - 2, MOST_COLUMNS)
    return max(framed, min(columns, USUAL_COLUMNS)), max(rows - 4, 1)


class Terminal(ABC):
    """Methods block, may be called from any thread, and raise TerminalGone once it is gone."""

    label: str  # "%3" or "buffer 7"
    root: Process  # the first process in it
    tty: str
    inner_tty: str | None = None  # the agent's own, where a relay such as `script` stands between
    tag: str = ""  # what `Backend.start` was given; empty where the user opened the terminal
    # Set where the user's tmux options name this pane: the agent's name, or "".
    hint: str | None = None
    here: bool = False  # in the user's tmux window or Neovim, when it was listed

    @property
    def key(self) -> str:
        """Safe in a file name, and never the same for two terminals."""
        return f"{''.join(filter(str.isalnum, self.label))}-{self.root.pid}-{self.root.start}"

    @property
    def ways_in(self) -> str:
        """For a message that sends the user there."""
        return f"{self.label} or :Llm peek"

    def lock(self) -> AbstractContextManager[None]:
        """Held while typing into it. Every editor and shell command shares it."""
        return storage.locked(self.key)

    @abstractmethod
    def watch(self, output: Callable[[bytes], None]) -> None:
        """Call `output` when the screen may have changed, and at the terminal's end.

        The bytes include every OSC sequence, perhaps split across calls. They may lack all else.
        """

    @abstractmethod
    def unwatch(self) -> None: ...

    @abstractmethod
    def screen(self) -> Screen: ...

    @abstractmethod
    def scrollback(self, count: int) -> tuple[list[str], bool]:
        """About the last `count` lines, with wrapped ones joined, and whether that is all."""

    @abstractmethod
    def paste(self, text: str, then: bytes = b"") -> None:
        """One paste, bracketed if the program asked, and in the same step the keys `then`."""

    @abstractmethod
    def press(self, keys: bytes) -> None: ...

    @abstractmethod
    def visible(self) -> bool: ...

    @abstractmethod
    def show(self, split: Split, focus: bool) -> None: ...

    @abstractmethod
    def hide(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def out_of_reach(self) -> str | None:
        """Why it cannot be brought beside the editor, if it cannot."""
        return None

    def picture(self, history: int = 0) -> Picture:
        """Its rows begin with up to `history` rows of scrollback."""
        rows = self.screen().lines
        return Picture(rows, USUAL_COLUMNS, len(rows))

    def fit(self, room: tuple[int, int] | None) -> None:  # noqa: B027 - optional
        """Make do with an editor of these columns and rows. None puts every size back."""

    def attend(self, drawn: Callable[[], None] | None) -> None:  # noqa: B027 - optional
        """A person types in it through a float, until None. `drawn` may be told of its output."""

    def mark(self, has_agent: bool) -> None:  # noqa: B027 - optional
        """What a search has found in it. A new agent shares the space of one that has an agent."""

    def last_words(self) -> str:
        """The end of the output, for saying why a program exited."""
        return ""

    def _device(self) -> AbstractContextManager[int]:
        return relays.device(self.tty)

    def reads_lines(self) -> bool:
        """Whether the kernel collects input by the line, as for a program without a line editor."""
        return relays.reads_lines(self.inner_tty or self.tty)


class Backend(ABC):
    shows_styles: bool  # whether Screen.typed can tell dim text from typed text

    @abstractmethod
    def terminals(self) -> list[Terminal]:
        """Every live terminal but the editor's own."""

    @abstractmethod
    def start(
        self, launch: Launch, cwd: Path, split: Split, tag: str, output: Callable[[bytes], None]
    ) -> Terminal:
        """Open a split, unless hidden, without moving focus. It is watched from its first byte."""
