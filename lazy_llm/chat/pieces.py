"""Each step, drawn once. What is kept of a long one is only what the chat shows."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from lazy_llm.chat import colours, diffs, markdown
from lazy_llm.chat.blocks import Block, Kind, Mark, line, marked
from lazy_llm.conversation import export, tools
from lazy_llm.conversation import steps as s
from lazy_llm.conversation.activity import one_line
from lazy_llm.questions import spelling

TEXT_LINES = 50  # in one block, so that no change to the buffer is large
PROMPT_LINES = 10  # the rest is folded
NOTICE_LINES = 8  # a longer one is folded
SUBJECT_CHARS = 160
PREVIEW_CHARS = 120
MOST_FOLDED_LINES = 200
BRANCH = "  └ "
SIGNS = {"+": "Added", "-": "Removed", "@": "Dim"}
BOXES = {"completed": ("x", "Dim"), "in_progress": (" ", "Running"), "cancelled": ("-", "Dim")}


@dataclass
class Piece:
    blocks: list[Block] = field(default_factory=list)
    call: str | None = None  # the tool call that it goes under
    is_error: bool = field(default=False, kw_only=True)


@dataclass
class Call(Piece):
    key: str = ""
    tool: str = ""
    subject: str = ""
    path: str | None = None


@dataclass
class Result(Piece):
    ok: bool | None = True


@dataclass
class Changed(Piece):
    key: str = ""
    path: str = ""
    diff: diffs.Diff = diffs.Diff("", 0, 0, None)  # noqa: RUF009 - a tuple


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def short(path: str, folder: Path) -> str:
    inside = Path(path).is_relative_to(folder)
    return spelling.name(str(Path(path).relative_to(folder)) if inside else path)


def whole(step: s.Step) -> tuple[str, str]:
    """All of its text, and that text's filetype."""
    match step:
        case s.ToolResult(output=output):
            return output, ""
        case s.Edit():
            return diffs.of(step).text, "diff"
        case s.ToolCall(input=given, subject=subject) if not subject:
            return json.dumps(given, indent=2, ensure_ascii=False, default=str), "json"
        case s.ToolCall(subject=subject):
            return subject, ""
    return getattr(step, "text", ""), "markdown"


def _data(key: str, step: s.Step, kind: Kind, label: str = "", last: bool = False) -> Block:
    """Folded, and closed it shows a line of its own: the first, or the last."""
    text, language = whole(step)
    rows, count, is_cut = markdown.cut(text)
    size = label + counted(count, "line") + (", cut: o shows all" if is_cut else "")
    lines = [BRANCH + size, *markdown.fenced(rows, language or "text")]
    marks = marked(lines[:2], "Dim") + marked(lines[-1:], "Dim", len(lines) - 1)
    if kind == "diff":
        signed = ((at, row) for at, row in enumerate(rows, 2) if row[:1] in SIGNS)
        marks += [Mark(at, 0, len(row.encode()), SIGNS[row[0]]) for at, row in signed]
    sample = next(filter(str.strip, reversed(rows) if last else rows), "")
    more = f"({counted(count, 'line')}) " * (count > 1)
    preview = size if label else more + one_line(sample, PREVIEW_CHARS)
    return Block(f"{key}+", lines, kind, step.turn, marks, BRANCH + preview, step=key)


def _text(key: str, turn: str, text: str) -> list[Block]:
    lines = markdown.prose(text.strip("\n"))
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in colours.of(lines):
        row = mark.row % TEXT_LINES
        marks[mark.row - row].append(mark._replace(row=row))
    return [
        Block(
            f"{key}+{at}", lines[at : at + TEXT_LINES], "text", turn, marks[at], step=key, offset=at
        )
        for at in range(0, len(lines), TEXT_LINES)
    ]


def _folded(key: str, step: s.Step, title: str, rows: list[str], preview: str) -> Block:
    left = len(rows) - MOST_FOLDED_LINES
    rest = [f"> … {counted(left, 'more line')}: o shows all"] * (left > 0)
    lines = [title, *(row[: markdown.LINE_CHARS * 10] for row in rows[:MOST_FOLDED_LINES]), *rest]
    return Block(f"{key}+", lines, "other", step.turn, marked(lines, "Dim"), preview, step=key)


def _aside(key: str, step: s.Step, title: str, text: str) -> Block:
    preview = f"{title}: {one_line(text, PREVIEW_CHARS)}"
    return _folded(key, step, title, markdown.quoted(text), preview)


def note(key: str, turn: str | None, words: str, group: str = "Dim") -> Block:
    return Block(key, [words], turn=turn, marks=marked([words], group))


def prompt(key: str, step: s.Prompt, title: str = "You") -> list[Block]:
    when = export.when(step.time, " · %b %d %H:%M") if step.time else ""
    # The sign stays in sight, as a renderer draws its icon over it.
    lines, marks = line(("# ", "Dim"), (title if step.text else "Unasked", "Title"), (when, "Dim"))
    rows = markdown.quoted(step.text) if step.text else []
    head = [row[: markdown.LINE_CHARS * 10] for row in rows[:PROMPT_LINES]]
    blocks = [Block(key, lines + head, "prompt", step.turn, marks, step=key)]
    if rest := rows[PROMPT_LINES:]:
        title = f"> … {counted(len(rest), 'more line')}"
        blocks.append(_folded(key, step, title, rest, title))
    return blocks


def _todos(key: str, step: s.Plan) -> Block:
    lines, marks = [], []
    for at, item in enumerate(step.items):
        box, group = BOXES.get(item.status, (" ", ""))
        now = " ← now" * (item.status == "in_progress")
        lines.append(f"- [{box}] {one_line(item.text, markdown.LINE_CHARS)}{now}")
        marks += marked(lines[-1:], group, at) if group else []
    return Block(key, lines, turn=step.turn, marks=marks)


def _notice(key: str, step: s.Notice) -> Block:
    if step.kind is s.NoticeKind.COMPACTION:
        title = "· The conversation was compacted"
        return _aside(key, step, title, step.text) if step.text else note(key, step.turn, title)
    rows, count, is_cut = markdown.cut(step.text)
    failed = step.kind is s.NoticeKind.ERROR
    if count > NOTICE_LINES and not failed:
        return _data(key, step, "output")
    lines = ["✗ Error"] * failed + [f"> {row}".rstrip() for row in rows]
    lines += ["> (cut: o shows all)"] * is_cut
    return Block(
        key, lines, "other", step.turn, marked(lines, "Failed" if failed else "Dim"), step=key
    )


def _call(key: str, step: s.ToolCall, folder: Path) -> Call:
    path = tools.path(step.input)
    subject = short(path, folder) if path and path == step.subject else step.subject.strip()
    words = one_line(spelling.code(subject[: SUBJECT_CHARS * 4]), SUBJECT_CHARS)
    is_short = len(subject) <= SUBJECT_CHARS and "\n" not in subject
    listed = bool(step.input) and not subject and not tools.is_plan(step.input)
    blocks = [_data(key, step, "output", "input, ")] if listed or not is_short else []
    tool = one_line(spelling.code(step.tool), SUBJECT_CHARS)
    return Call(blocks, step.call, key, tool, words, path)


def draw(key: str, step: s.Step, folder: Path) -> Piece:
    match step:
        case s.Text(turn, text):
            return Piece(_text(key, turn, text))
        case s.Thinking(text=text):
            return Piece([_aside(key, step, "· Thinking", text)])
        case s.ToolCall():
            return _call(key, step, folder)
        case s.ToolResult(call=call, ok=ok, output=output):
            blocks = [_data(key, step, "output", last=not ok)] if output.strip() else []
            return Result(blocks, call, ok)
        case s.Edit(call=call, path=path):
            diff = diffs.of(step)
            drawn = s.Edit(step.turn, call, path, patch=diff.text)
            blocks = [_data(key, drawn, "diff", "diff, ")] if diff.text else []
            return Changed(blocks, call, key, path, diff._replace(text=""))
        case s.Plan(items=items) if items:
            return Piece([_todos(key, step)])
        case s.Plan(turn, text=text) if text.strip():
            return Piece(_text(key, turn, text))
        case s.Notice():
            return Piece([_notice(key, step)], is_error=step.kind is s.NoticeKind.ERROR)
    return Piece()
