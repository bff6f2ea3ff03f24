"""Working an agent's dialog by keys. Each key follows a look that shows the same dialog."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lazy_llm.agents.contract import Console
from lazy_llm.delivery.text import clean, essence
from lazy_llm.errors import LlmError
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Screen, Terminal

ENDING_CHARS = 8


class Focus(NamedTuple):
    """The highlighted entry of a list."""

    label: str
    number: int | None = None
    ticked: bool = False


class Menu:
    """`is_up` tells the dialog that is meant from any other. `focus` reads its list."""

    def __init__(
        self,
        terminal: Terminal,
        console: Console,
        is_up: Callable[[Screen], bool],
        focus: Callable[[Screen], Focus | None],
        down: bytes = keys.DOWN,
        up: bytes = keys.UP,
    ) -> None:
        self._terminal, self._console, self._is_up = terminal, console, is_up
        self._focus, self._down, self._up = focus, down, up

    def until(self, test: Callable[[Screen], object] = bool) -> Screen:
        return self._console.until(lambda screen: self._is_up(screen) and bool(test(screen)))

    def focused(self, test: Callable[[Focus], bool] = bool) -> Focus:
        focus = self._focus(self.until(lambda screen: (now := self._focus(screen)) and test(now)))
        assert focus
        return focus

    def press(self, key: bytes) -> None:
        self.until()
        self._terminal.press(key)

    def move(self, wanted: Callable[[Focus], bool], upward: bool = False) -> Focus:
        """One row at a time, until the highlight is on such an entry or has gone round."""
        focus, passed = self.focused(), list[Focus]()
        while not wanted(focus):
            if focus in passed:
                raise LlmError("its dialog does not offer that choice, so answer it there")
            passed.append(focus)
            self._terminal.press(self._up if upward else self._down)
            focus = self.focused(lambda now: now != passed[-1])
        return focus

    def go_to(self, number: int) -> Focus:
        upward = (self.focused().number or number) > number
        return self.move(lambda focus: focus.number == number, upward)

    def tick(self, number: int, ticked: bool = True, key: bytes = b" ") -> None:
        if self.go_to(number).ticked != ticked:
            self._terminal.press(key)
            self.focused(lambda focus: focus.ticked == ticked)

    def write(self, text: str, folded: str | None = None) -> None:
        """Paste into the field that has the keyboard. `folded` is in its label for a long text."""
        text, before = clean(text)[0], self.until().text
        self._terminal.paste(text)
        signs = [essence(text)[-ENDING_CHARS:], *([essence(folded)] if folded else [])]
        self.until(lambda now: now.text != before and any(s in essence(now.text) for s in signs))

    def close(self, key: bytes) -> None:
        """Press the key that settles it, and see it go."""
        self.press(key)
        self._console.until(lambda screen: not self._is_up(screen))
