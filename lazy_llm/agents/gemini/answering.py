"""Working Gemini CLI's dialogs by their keys. Each follows a look that shows the same dialog."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lazy_llm.agents.gemini import display, offers, requests
from lazy_llm.agents.gemini.keymap import Keymap
from lazy_llm.api import (
    Answers,
    Item,
    LlmError,
    Look,
    Permission,
    Pick,
    Questions,
    Reply,
    Request,
    Screen,
    Terminal,
    Verdict,
    clean,
    essence,
)

FOCUS = re.compile(r"● +(?:(\d+)\.|Done)(?: +\[(.)\])? *(.*)")
DONE = 0  # the entry that ends a multiple choice has no number
TICK_ATTEMPTS = 3
PASTE_SECONDS = 0.1  # for 30 ms after it reads a paste, Enter is a newline, here as in its box
REVIEW = "Review your answers"


class Focus(NamedTuple):
    number: int
    ticked: bool
    label: str


def _focus(rows: Sequence[str]) -> Focus | None:
    match = next(filter(None, map(FOCUS.match, reversed(rows))), None)
    return Focus(int(match[1] or DONE), match[2] == "x", match[3]) if match else None


class Answerer:
    """`submit` gives the key that takes typed text, which is that of its input box."""

    def __init__(
        self,
        terminal: Terminal,
        look: Look,
        is_up: Callable[[Screen], bool],
        keymap: Keymap,
        submit: Callable[[], bytes],
    ) -> None:
        self._terminal, self._look, self._is_up = terminal, look, is_up
        self._keymap, self._submit = keymap, submit

    def settle(self, request: Request, reply: Reply) -> None:
        is_plan = isinstance(request, Permission) and request.plan is not None
        if isinstance(request, Questions) and isinstance(reply, Answers):
            self._questions(request.items, reply.picks)
        elif isinstance(reply, Verdict) and reply.allow:
            self._take(reply.offer or (offers.MANUAL if is_plan else offers.ONCE))
            self._terminal.press(self._keymap.choose())
        elif isinstance(reply, Verdict) and is_plan and reply.reason.strip():
            self._take(offers.FEEDBACK)
            # Feedback in the words of an option would be taken for that option.
            self._write(reply.reason + "." * (reply.reason.strip() in (offers.MANUAL, offers.AUTO)))
            self._terminal.press(self._submit())
        else:
            self._rows()
            self._terminal.press(self._keymap.cancel())
        self._look(lambda screen: not self._is_up(screen))

    def _rows(self, test: Callable[[list[str]], object] = bool) -> list[str]:
        return display.dialog(
            self._look(lambda screen: self._is_up(screen) and bool(test(display.dialog(screen))))
        )

    def _focused(self, test: Callable[[Focus], bool] = bool) -> Focus:
        focus = _focus(self._rows(lambda rows: (found := _focus(rows)) and test(found)))
        assert focus
        return focus

    def _move(self, number: int) -> Focus:
        """By arrows, as a focused free-text entry would take a digit as text. The list wraps."""
        focus = self._focused()
        passed: list[int] = []
        step = self._keymap.down
        # Round by the top, as the free-text entry can take back a focus that passes quickly.
        if number == DONE:
            with suppress(LlmError):
                self._keymap.up()
                step = self._keymap.up
        while focus.number != number:
            if focus.number in passed:
                raise LlmError("its dialog does not offer that choice, so answer it there")
            passed.append(focus.number)
            self._terminal.press(step())
            focus = self._focused(lambda now: now.number != passed[-1])
        return focus

    def _take(self, label: str) -> None:
        """Put the focus on the option that says this."""
        number = offers.number(self._rows(), label)
        if number is None:
            raise LlmError(f'its dialog has no option "{label}", so answer it there')
        self._move(number)

    def _tick(self, number: int) -> None:
        """A busy Gemini CLI can drop an Enter that follows a move.

        Moving away and back proves that it has read it.
        """
        for _ in range(TICK_ATTEMPTS):
            if self._move(number).ticked:
                return
            self._terminal.press(self._keymap.choose())
            try:
                self._focused(lambda focus: focus.ticked)
                return
            except LlmError:
                self._move(DONE)
        raise LlmError("its dialog did not take that choice, so finish there")

    def _questions(self, items: Sequence[Item], picks: Sequence[Pick]) -> None:
        rows = self._rows()
        tabs = next((row for row in rows if row.startswith("←")), "")
        if (
            not requests.shows(rows, items[0])
            or "✓" in tabs
            or any(re.match(r"[● ] +\d+\. \[x\]", r) for r in rows)
        ):
            raise LlmError("it is partly answered in its own dialog, so finish there")
        answered: list[str] = []
        for item, pick in zip(items, picks, strict=True):
            # The lambda is called at once.
            self._rows(lambda rows: rows != answered and requests.shows(rows, item))  # noqa: B023
            self._choose(item, pick)
            answered = self._rows()
            self._terminal.press(
                self._submit() if pick.text or not item.options else self._keymap.choose()
            )
        if len(items) > 1:
            self._rows(lambda rows: REVIEW in " ".join(rows))
            self._terminal.press(self._keymap.confirm())

    def _choose(self, item: Item, pick: Pick) -> None:
        """Everything up to the Enter that takes the answer."""
        if item.multi_select:
            for at in pick.options:
                self._tick(at + 1)
        if not pick.text:
            if item.options:
                self._move(DONE if item.multi_select else pick.options[0] + 1)
            return
        if item.options:
            all_of_them = item.multi_select and len(item.options) > 1
            self._move(len(item.options) + all_of_them + 1)
        self._write(pick.text)

    def _write(self, text: str) -> None:
        text, before = clean(text)[0], self._rows()
        self._terminal.paste(text)
        ending = essence(text)[-8:]
        self._rows(
            lambda rows: (
                rows != before
                and (ending in (seen := essence("".join(rows))) or "PastedText" in seen)
            )
        )
        time.sleep(PASTE_SECONDS)
