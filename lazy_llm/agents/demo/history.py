"""The demo's scrollback. A patch and its outcome are a tool call, and no part of a pull."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from lazy_llm import demo
from lazy_llm.api import Edit, LazyTurn, Source, Step, Text, ToolCall, ToolResult, Turn, join_blocks
from lazy_llm.conversation.cache import PaneCache

PARAGRAPH = r"[^\n]+(?:\n[^\n]+)*"
CALL = re.compile(
    rf"^Patch (?P<patch>\d):\n\n```diff\n(?s:.*?)\n```\n\nAllow{PARAGRAPH}"
    rf"(?:\n\n(?P<outcome>{PARAGRAPH}))?",
    re.MULTILINE,
)


def _call(turn: str, call: str, patch: demo.Patch, outcome: str | None) -> Iterator[Step]:
    tool = "Edit" if patch.old else "Write"
    given = (
        {"old_string": patch.old, "new_string": patch.new} if patch.old else {"content": patch.new}
    )
    yield ToolCall(turn, call, tool, demo.CODE_FILE, {"file_path": demo.CODE_FILE, **given})
    if outcome:
        yield ToolResult(turn, call, outcome == demo.APPLIED, outcome)
    if outcome == demo.APPLIED:
        yield Edit(turn, call, demo.CODE_FILE, patch.old or None, patch.new)


def _steps(turn: Turn) -> list[Step]:
    """Empty with no patch. It may have several: what is typed in the pane lengthens a turn."""
    steps: list[Step] = []
    at = 0
    for found in CALL.finditer(turn.response):
        if patch := demo.PATCHES.get(found["patch"]):
            steps.append(Text(turn.id, turn.response[at : found.start()].strip("\n")))
            steps += _call(turn.id, f"{turn.id}.{len(steps)}", patch, found["outcome"])
            at = found.end()
    if steps and turn.done:
        steps.append(Text(turn.id, turn.response[at:].strip("\n")))
    return steps


class PatchHistory(PaneCache):
    @cached_property
    def _told(self) -> dict[str, list[Step]]:
        """By turn, for those with a patch."""
        return {}

    def _known(self) -> Iterator[Turn]:
        for turn in super()._known():
            if steps := _steps(turn):
                self._told[turn.id] = steps
                words = join_blocks(step.text for step in steps if isinstance(step, Text))
                turn = replace(turn, response=words)
            yield turn

    def _lazy_turn(self, turn: Turn) -> LazyTurn:
        lazy = super()._lazy_turn(turn)
        if steps := self._told.get(turn.id):
            return lazy._replace(sources=[Source(turn.id, steps, partial(list, steps))])
        return lazy
