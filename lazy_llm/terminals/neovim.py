"""Agents in Neovim's :terminal. lua/lazy_llm/terminal/ is the other half."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import Any

from lazy_llm.config import Split
from lazy_llm.errors import LlmError
from lazy_llm.system.processes import Process
from lazy_llm.terminals import escapes
from lazy_llm.terminals.base import (
    LAST_WORDS_SECONDS,
    Backend,
    Launch,
    Picture,
    Screen,
    Terminal,
    TerminalGone,
    hidden_size,
)
from lazy_llm.terminals.cells import cells

Call = Callable[..., Any]  # runs a function of the Lua half, by name, and waits for its result
END_CHARS = 16
PAGE_LINES = 2000
DEFAULT_SIZE = os.terminal_size((80, 24))


def flush_ends(output: str, columns: int) -> set[str]:
    """The ends of the lines in this raw output that stop just at the right edge."""
    lines = (
        line.rstrip("\r").rpartition("\r")[2].expandtabs()
        for line in escapes.strip(output).split("\n")
    )
    return {line[-END_CHARS:] for line in lines if line and cells(line) % columns == 0}


def unwrap(rows: list[str], columns: int, ends: Container[str] = ()) -> list[str]:
    """Neovim does not say which rows were wrapped.

    Take each full row for one, but no rule and no known line end.
    """
    lines: list[list[str]] = []
    previous = ""
    for row in rows:
        room = columns - cells(previous)
        full = room == 0 or (room == 1 and cells(row[:1]) == 2)
        rule = len(set(previous)) == 1 and not previous[0].isalnum()
        if lines and row and full and not rule and previous[-END_CHARS:] not in ends:
            lines[-1].append(row)
        else:
            lines.append([row])
        previous = row
    return ["".join(parts) for parts in lines]


class Buffer(Terminal):
    def __init__(self, backend: Neovim, info: dict[str, Any], root: Process) -> None:
        self.number: int = info["buffer"]
        self.label, self.root, self.tty = f"buffer {self.number}", root, info["tty"]
        self.tag, self.here = info["tag"], True
        self._backend = backend
        self._ends: set[str] = set()
        self._attended = False

    def _call(self, name: str, *arguments: object) -> Any:
        result = self._backend.call(name, self.number, *arguments)
        if result is None:
            raise TerminalGone(f"the terminal in {self.label} has closed")
        return result

    def _size(self) -> os.terminal_size:
        with suppress(OSError), self._device() as handle:
            return os.get_terminal_size(handle)
        return DEFAULT_SIZE

    def watch(self, output: Callable[[bytes], None]) -> None:
        self._backend.listeners[self.number] = output
        self._call("watch")

    def unwatch(self) -> None:
        self._backend.listeners.pop(self.number, None)
        self._backend.call("unwatch", self.number)

    def screen(self) -> Screen:
        view = self._call("read", self._size().lines, 0)
        lines = view["text"].split("\n")
        return Screen(
            lines, lines, view["title"], attended=self._attended or bool(view.get("attended"))
        )

    def picture(self, history: int = 0) -> Picture:
        columns, height = self._size()
        text = self._page_through(height + history)[0].encode("utf-8", "replace").decode()
        return Picture(escapes.styled(text.split("\n")), columns, height, buffer=self.number)

    def attend(self, drawn: Callable[[], None] | None) -> None:
        self._attended = drawn is not None

    def scrollback(self, count: int) -> tuple[list[str], bool]:
        (text, whole), columns = self._page_through(count), self._size().columns
        self._ends |= flush_ends(self._call("drain"), columns)
        text = text.encode("utf-8", "replace").decode("utf-8")
        return unwrap(text.split("\n"), columns, self._ends), whole

    def _page_through(self, count: int) -> tuple[str, bool]:
        """One long read would stall the editor.

        It is the last resort, when output keeps moving the lines.
        """
        for size in (PAGE_LINES, PAGE_LINES, PAGE_LINES, count):
            pages = [self._call("read", min(size, count), 0)]
            while (
                len(pages) * size < count
                and not pages[-1]["whole"]
                and pages[-1]["tick"] == pages[0]["tick"]
            ):
                pages.append(self._call("read", size, len(pages) * size))
            if pages[-1]["tick"] == pages[0]["tick"]:
                break
        return "\n".join(page["text"] for page in reversed(pages)), pages[-1]["whole"]

    def last_words(self) -> str:
        heard = threading.Semaphore(0)
        self._backend.listeners[self.number] = lambda _: heard.release()
        while not (words := self._backend.call("last_words", self.number))["whole"]:
            if self.root.alive() or not heard.acquire(timeout=LAST_WORDS_SECONDS):
                break
        return escapes.strip(words["text"]).encode("utf-8", "replace").decode()

    def paste(self, text: str, then: bytes = b"") -> None:
        self._call("paste", text, then, not self.reads_lines())

    def press(self, keys: bytes) -> None:
        self._call("press", keys)

    def visible(self) -> bool:
        return bool(self._call("visible"))

    def show(self, split: Split, focus: bool) -> None:
        self._call("show", split.model_dump(), focus)

    def hide(self) -> None:
        self._call("hide")

    def close(self) -> None:
        self._call("close")


class Neovim(Backend):
    shows_styles = False

    def __init__(self, call: Call) -> None:
        self.call = call
        self.listeners: dict[int, Callable[[bytes], None]] = {}

    def heard(self, buffer: int, data: bytes) -> None:
        if listener := self.listeners.get(buffer):
            listener(data)

    def terminals(self) -> list[Terminal]:
        return [
            Buffer(self, info, root)
            for info in self.call("list")
            if (root := Process.find(info["pid"]))
        ]

    def start(
        self, launch: Launch, cwd: Path, split: Split, tag: str, output: Callable[[bytes], None]
    ) -> Terminal:
        buffer = self.call("create")
        place = split.model_dump()
        if launch.hidden:
            columns, rows = hidden_size(*self.call("editor_size"))
            place = {"columns": columns, "rows": rows}
        order = (buffer, list(launch.argv), dict(launch.env), str(cwd), place, tag)
        woken = threading.Semaphore(0)

        def hear(data: bytes) -> None:
            woken.release()
            output(data)

        self.listeners[buffer] = hear
        while (info := self.call("start", *order)) is None:  # the command-line window is open
            woken.acquire()
        self.listeners[buffer] = output
        if isinstance(info, str):
            del self.listeners[buffer]
            raise LlmError(info)
        return Buffer(self, info, Process.find(info["pid"]) or Process(info["pid"], 0))
