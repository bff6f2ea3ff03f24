"""Working OpenCode's dialogs.

Each key follows a look that shows the same dialog, in the state that the key is for.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from lazy_llm.agents.opencode import display, highlight, offers, permission, requests
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.keymap import ESCAPE, Keymap
from lazy_llm.agents.opencode.session import Call
from lazy_llm.agents.opencode.settings import Settings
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
    Terminal,
    Verdict,
    clean,
    keys,
    squeeze,
)

OWN = "Type your own answer"
OPTION = re.compile(r"  (\d+)\. (?:\[([ ✓])\])?")
DIGITS = 9
QUESTION_KEYS = (
    keys.ENTER,
    keys.LEFT,
    keys.RIGHT,
    keys.DOWN,
    *(b"%d" % n for n in range(1, DIGITS + 1)),
)


class Hand:
    """`current` gives the request that a view shows."""

    def __init__(
        self,
        terminal: Terminal,
        look: Look,
        settings: Settings,
        current: Callable[[View], Request | None],
        request: Request,
    ) -> None:
        self._terminal, self._look, self._current, self._request = terminal, look, current, request
        self._mouse, self._keymap = settings.mouse, Keymap(settings)

    def answer(self, reply: Reply, calls: list[Call]) -> str | None:
        """A denial ends the turn, so its reason is the next prompt; only a subagent takes one."""
        request, reason = self._request, ""
        if isinstance(request, Permission):
            verdict = reply if isinstance(reply, Verdict) else Verdict(allow=False)
            reason = "" if verdict.allow else verdict.reason
            if self._see().kind is Kind.QUESTION:  # about a plan
                self._press(b"1" if verdict.allow else b"2")
            elif verdict.allow and verdict.offer:
                self._allow_always(verdict.offer)
            elif verdict.allow:
                self._allow(alone=not permission.has_twin(request, calls))
            elif permission.SUBAGENT in request.notes:
                self._refuse_subagent(reason)
                reason = ""
            else:
                self._press(ESCAPE)
        elif isinstance(reply, Answers):
            for key in QUESTION_KEYS:
                self._keymap.check_dialog_key(key)
            self._fill(request, reply)
        else:
            if _own_rows(self._see(), request):
                raise LlmError(
                    "an answer has been begun in OpenCode itself; finish or dismiss it there"
                )
            self._press(ESCAPE)
        self._settled()
        return clean(reason)[0] if reason.strip() else None

    def _settled(self) -> None:
        self._wait(
            lambda view: view.kind is not Kind.UNKNOWN and self._current(view) != self._request
        )

    def _press(self, key: bytes) -> None:
        self._keymap.check_dialog_key(key)
        self._terminal.press(key)

    def _wait(self, test: Callable[[View], bool]) -> View:
        return display.read(self._look(lambda screen: test(display.read(screen))))

    def _see(self, test: Callable[[View], bool] = lambda _: True) -> View:
        return self._wait(lambda view: test(view) and self._current(view) == self._request)

    def _click(self, view: View, button: str) -> bool:
        """A click is exact. Only a colour, which a :terminal hides, shows Enter's button."""
        at = permission.buttons(view)
        if not self._mouse or view.cut or button not in view.panel[at]:
            return False  # the sidebar would take the click
        place = f"{view.panel[at].index(button) + 8};{len(view.above) + at + 1}"
        self._terminal.press(f"\x1b[<0;{place}M\x1b[<0;{place}m".encode())
        return True

    def _rebuilt(self, view: View) -> bool:
        """A click can be lost. If it is only late, the dialog is gone after this round trip."""
        highlight.reset(self._terminal, self._look, self._keymap)
        now = self._wait(lambda view: view.kind is Kind.BOX or self._current(view) is not None)
        return self._current(now) == self._request and permission.heading(
            now
        ) == permission.heading(view)

    def _allow(self, alone: bool) -> None:
        """`alone`: no other running call would raise the same dialog."""
        view = self._see()
        if self._click(view, permission.ALLOW):
            if not alone:  # its twin's dialog would look like a lost click
                return
            with suppress(LlmError):
                self._settled()
                return
        if self._rebuilt(view):
            self._press(keys.ENTER)

    def _allow_always(self, offer: str) -> None:
        """Only then does it say what that covers, on a page that asks again."""
        view, page = self._see(), None
        if self._click(view, offers.BUTTON):
            with suppress(LlmError):
                page = self._wait(offers.is_page)
        if page is None:
            if not self._rebuilt(view):
                return
            self._keymap.check_dialog_key(keys.RIGHT)
            self._keymap.check_dialog_key(keys.ENTER)
            self._terminal.press(keys.RIGHT + keys.ENTER)
            page = self._wait(offers.is_page)
        agrees = offers.agrees(page, offer)
        self._press(keys.ENTER if agrees else ESCAPE)
        self._wait(lambda view: view.kind is not Kind.UNKNOWN and not offers.is_page(view))
        if not agrees:
            raise LlmError(
                "it would allow something other than was offered, so nothing was allowed"
            )

    def _refuse_subagent(self, reason: str) -> None:
        self._press(ESCAPE)
        self._wait(lambda view: view.kind is Kind.REASON)
        if reason.strip():
            self._write(reason, lambda view: view.kind is Kind.REASON)
        self._press(keys.ENTER)
        self._wait(lambda view: view.kind is not Kind.REASON)

    def _write(self, text: str, same: Callable[[View], bool]) -> None:
        text, before = clean(text)[0].strip(), self._wait(same).panel
        self._terminal.paste(text)
        self._wait(lambda view: same(view) and view.panel != before)

    def _fill(self, request: Questions, reply: Answers) -> None:
        if _own_rows(view := self._see(), request):
            raise LlmError("an answer has been begun in OpenCode itself; finish it there")
        for at in reversed(range(requests.tab(view, request) or 0)):
            self._terminal.press(keys.LEFT)
            self._page(request, at)
        for at, (item, pick) in enumerate(zip(request.items, reply.picks, strict=True)):
            if _own_rows(self._page(request, at), request):
                raise LlmError("an answer has been begun in OpenCode itself; finish it there")
            self._pick(request, at, item, pick)
        if requests.has_review(request):
            self._page(request, len(request.items))
            self._terminal.press(keys.ENTER)

    def _page(
        self, request: Questions, at: int, test: Callable[[View], bool] = lambda _: True
    ) -> View:
        return self._see(lambda view: requests.tab(view, request) == at and test(view))

    def _pick(self, request: Questions, at: int, item: Item, pick: Pick) -> None:
        text, cursor = (pick.text or "").strip(), _Cursor(len(item.options) + item.free_text)
        if cursor.count > DIGITS and requests.has_review(request):
            # Coming back to a tab puts its cursor on the first option.
            self._terminal.press(keys.RIGHT)
            self._page(request, at + 1)
            self._terminal.press(keys.LEFT)
        elif cursor.count > DIGITS and (text or pick.options[0] >= DIGITS):
            raise LlmError(
                "no key picks an option past the ninth for certain; "
                "answer this in OpenCode itself (:Llm peek)"
            )
        if item.multi_select:
            for option in sorted(_ticked(self._page(request, at), request) ^ set(pick.options)):
                self._terminal.press(cursor.take(option))
                self._toggled(request, at, option, option in pick.options)
        elif not text:
            self._page(request, at)
            self._terminal.press(cursor.take(pick.options[0]))
        if text:
            self._page(request, at)
            self._terminal.press(cursor.take(len(item.options)))
            self._page(
                request, at, lambda view: squeeze("".join(_own_rows(view, request))) == squeeze(OWN)
            )
            self._write(text, lambda view: requests.tab(view, request) == at)
            self._terminal.press(keys.ENTER)
            if item.multi_select:
                self._toggled(request, at, len(item.options), True)
        if item.multi_select:
            self._terminal.press(keys.RIGHT)

    def _toggled(self, request: Questions, at: int, option: int, ticked: bool) -> None:
        self._page(request, at, lambda view: (option in _ticked(view, request)) == ticked)


class _Cursor:
    """The highlighted option, which cannot be seen and so is counted. Digits need no cursor."""

    def __init__(self, count: int) -> None:
        self.count, self._at = count, 0

    def take(self, option: int) -> bytes:
        steps, self._at = option - self._at, option
        return str(option + 1).encode() if option < DIGITS else keys.DOWN * steps + keys.ENTER


def _ticked(view: View, request: Questions) -> set[int]:
    found = filter(None, map(OPTION.match, requests.page(view, request)))
    return {int(option[1]) - 1 for option in found if option[2] == "✓"}


def _own_rows(view: View, request: Questions) -> list[str]:
    """What stands under the last option: the field for the user's own answer, if open or filled."""
    rows = requests.page(view, request)
    last = max(
        (at for at, row in enumerate(rows) if OPTION.match(row) and OWN in row), default=len(rows)
    )
    return rows[last + 1 : next((at for at in range(last, len(rows)) if not rows[at]), len(rows))]
