"""What the rows around Gemini CLI's input box say of its mode, model and context."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.agents.gemini import display, layout, reader
from lazy_llm.api import Observation, State, Vitals, cells

# By the start of the row over the box. The minimal layout puts a dot first.
INDICATORS = {
    "yolo": re.compile(r" ?(● )?YOLO\b"),
    "auto_edit": re.compile(r" ?(auto-accept|● auto edit)\b"),
    "plan": re.compile(r" ?(● plan\b|plan .*to( manual|$))"),
    "default": re.compile(r" ?(\S+ )?to accept\b"),
}
CELL = re.compile(r"\S+(?: \S+)*")
MODEL = re.compile(r"Auto(?: \(.*\))?|(?:gemini|gemma)-[\w.-]+")
PERCENT = re.compile(r"(\d+)%(?: used)?")


def _indicated(rows: Sequence[str]) -> str | None:
    return next(
        (name for row in rows for name, sign in INDICATORS.items() if sign.match(row)), None
    )


def _is_bare(lines: Sequence[str], box: range) -> bool:
    """The minimal layout shows nothing around the box in the default mode."""
    around = [*lines[max(0, box.start - 2) : box.start], *lines[box.stop :]]
    return all(
        not row or layout.EDGE.fullmatch(row) or display.ASIDE.fullmatch(row) for row in around
    )


def mode(seen: Observation) -> str | None:
    """None under a dialog or a completion menu, and in the minimal layout during a turn."""
    if seen.state not in (State.READY, State.BUSY):
        return None
    lines = layout.rows(seen.screen.lines)
    if box := layout.box(lines):
        over = layout.above(lines, box.start)[::-1][: layout.MODE_ROWS]
        # A reply's rows are indented further, so none is taken for the indicator.
        if found := _indicated([row for row in over if not row.startswith("  ")]):
            return found
        idle = seen.state is State.READY and not display.may_complete(seen)
        return "default" if idle and _is_bare(lines, box) else None
    box = reader.box(lines)
    return (
        _indicated(lines[max(0, box.start - reader.MODE_ROWS) : box.start][::-1]) if box else None
    )


def _footer(lines: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Its values by their labels, and all its cells, as a setting hides the labels."""
    box = layout.box(lines)
    below = lines[box.stop :] if box else ()
    rows = [list(CELL.finditer(row)) for row in below if row and not layout.EDGE.fullmatch(row)]
    labels, values = rows[-2:] if len(rows) > 1 else ([], [])
    labelled = {
        label[0]: value[0]
        for label in labels
        for value in values
        if _columns(value)[0] < _columns(label)[1] and _columns(label)[0] < _columns(value)[1]
    }
    return labelled, [cell[0] for row in rows[-1:] for cell in row]


def _columns(cell: re.Match[str]) -> tuple[int, int]:
    return cells(cell.string[: cell.start()]), cells(cell.string[: cell.end()])


def read(seen: Observation) -> Vitals:
    if seen.state not in (State.READY, State.BUSY):
        return Vitals()
    labelled, values = _footer(layout.rows(seen.screen.lines))
    model = labelled.get("/model") or next(filter(MODEL.fullmatch, values), None)
    percent = PERCENT.fullmatch(labelled.get("context", ""))
    whole = model if model and "…" not in model else None
    return Vitals(mode(seen), whole, context=int(percent[1]) if percent else None)
