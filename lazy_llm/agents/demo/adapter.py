"""A marker agent that can also ask leave for an edit. All of that is read from its screen."""

from __future__ import annotations

import re
from dataclasses import replace

from lazy_llm import demo
from lazy_llm.agents.demo.history import PatchHistory
from lazy_llm.agents.marker import Marker
from lazy_llm.api import (
    Console,
    Context,
    FileEdit,
    Observation,
    Permission,
    Replacement,
    Reply,
    Request,
    Screen,
    Seat,
    State,
    Verdict,
    Why,
    keys,
)

# Without spaces, as a narrow pane breaks the line anywhere.
QUESTION = re.compile(r"Allowpatch(?P<patch>\d)ofreply(?P<reply>\d+)\?")
ERASE = b"\x15"


def _question(screen: Screen) -> re.Match[str] | None:
    """It is open while it is the last paragraph. The echo of a prompt is indented or fenced."""
    last = screen.text.rpartition("\n\n")[2]
    return QUESTION.match("".join(last.split())) if last.startswith("Allow") else None


class Demo(Marker):
    name = "demo"
    submit_seconds = None
    history = PatchHistory

    def __init__(self, seat: Seat) -> None:
        super().__init__(
            replace(seat, options=seat.options.model_copy(update={"ready": ["^demo>"]}))
        )

    def observe(self, screen: Screen, context: Context) -> Observation:
        seen, asked = super().observe(screen, context), _question(screen)
        if not (asked and (patch := demo.PATCHES.get(asked["patch"]))):
            return seen
        history = self.conversation()
        history.settled = False
        history.newest()  # in mid-turn, whoever follows its steps gets only what has been read
        path = str(self.seat.cwd / demo.CODE_FILE)
        if patch.old:
            edit = FileEdit(path, replacements=(Replacement(patch.old, patch.new),))
        else:
            edit = FileEdit(path, content=patch.new)
        title = "Edit a file" if patch.old else "Create a file"
        request = Permission(asked["reply"], title, path, takes_reason=True, edits=(edit,))
        return Observation(State.WAITING, Why.PERMISSION(), request=request)

    def answer(self, request: Request, reply: Reply, console: Console) -> None:
        verdict = reply if isinstance(reply, Verdict) else Verdict(allow=False)
        self.seat.terminal.press(ERASE)  # the user may have begun an answer there
        # The "n" keeps a reason such as "yes" from allowing it.
        self.seat.terminal.paste("y" if verdict.allow else f"n {verdict.reason}", keys.ENTER)
