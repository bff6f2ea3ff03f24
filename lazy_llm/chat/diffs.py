"""An edit as a unified diff."""

from __future__ import annotations

import re
import time
from typing import NamedTuple

from lazy_llm.conversation.steps import Edit
from lazy_llm.questions.hunks import CONTEXT, Matcher
from lazy_llm.questions.patches import HEADER

SECONDS = 0.2
NEW_LINE = re.compile(r"^@@ -\S+ \+(\d{1,9})", re.MULTILINE)


class Diff(NamedTuple):
    text: str
    added: int
    removed: int
    line: int | None  # of its first change, where the record tells


def _rows(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _between(old: list[str], new: list[str]) -> list[str]:
    rows: list[str] = []
    for group in Matcher(old, new, time.monotonic() + SECONDS).get_grouped_opcodes(CONTEXT):
        rows += ["@@"] if rows else []
        for tag, a, b, c, d in group:
            rows += [(" " if tag == "equal" else "-") + row for row in old[a:b]]
            rows += ["+" + row for row in new[c:d] if tag != "equal"]
    return rows


def of(edit: Edit) -> Diff:
    if edit.patch:
        rows = _rows(HEADER.sub("", edit.patch))
    else:
        rows = _between(_rows(edit.old), _rows(edit.new))
    signs, start = [row[:1] for row in rows], NEW_LINE.match(rows[0]) if rows else None
    lead = next((at for at, sign in enumerate(signs[1:]) if sign != " "), 0)
    line = int(start[1]) + lead if start else None
    return Diff("\n".join(rows), signs.count("+"), signs.count("-"), line)
