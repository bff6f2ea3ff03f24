"""Highlights for Markdown. They are worked out here, as a parser in the editor would stall it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pygments import token
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from lazy_llm.chat.blocks import Mark, marked
from lazy_llm.conversation import code

MOST_CODE_CHARS, MOST_LINE_CHARS = 50_000, 2000
TOKENS = (
    (token.Comment, "Comment"),
    (token.String, "String"),
    (token.Number, "Number"),
    (token.Keyword, "Keyword"),
    (token.Operator.Word, "Keyword"),
    (token.Name.Function, "Function"),
    (token.Name.Class, "Function"),
    (token.Name.Tag, "Function"),
    (token.Generic.Inserted, "Added"),
    (token.Generic.Deleted, "Removed"),
)
HEADING = re.compile(r" {0,3}#{1,6} .*")
LEAD = re.compile(r"\s*(?:>\s*)*(?:[-*+] |\d{1,9}[.)] )?")
# Each is named for its highlight, and what stands around it is hidden.
INLINE = re.compile(
    r"\\.|(?<!`)(?P<ticks>`+)(?!`)(?P<Code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![\w*])\*\*(?P<Bold>[^\s*](?:.*?[^\s*])??)\*\*(?![\w*])"
    r"|(?<![\w*])\*(?P<Italic>[^\s*](?:[^*]*[^\s*])?)\*(?![\w*])"
)


def _mark(row: int, text: str, start: int, end: int, group: str) -> Mark:
    return Mark(row, len(text[:start].encode()), len(text[:end].encode()), group)


def _inline(row: int, text: str, start: int, end: int) -> Iterator[Mark]:
    for match in INLINE.finditer(text, start, end):
        if group := match.lastgroup:
            inner, outer = match.span(group), match.span()
            yield _mark(row, text, outer[0], inner[0], "Hidden")
            yield _mark(row, text, *inner, group)
            yield _mark(row, text, inner[1], outer[1], "Hidden")
            yield from () if group == "Code" else _inline(row, text, *inner)


def _prose(row: int, text: str) -> Iterator[Mark]:
    if HEADING.match(text):
        yield _mark(row, text, 0, len(text), "Title")
    elif (lead := LEAD.match(text)) and lead[0].strip():
        yield _mark(row, text, 0, lead.end(), "Dim")
    yield from _inline(row, text, 0, MOST_LINE_CHARS)


def _code(first: int, lines: Sequence[str], language: str) -> list[Mark]:
    text = "\n".join(lines)
    try:
        lexer = get_lexer_by_name(language if len(text) < MOST_CODE_CHARS else "")
    except ClassNotFound:
        return marked(lines, "Code", first)
    marks, row, at = [], first, 0
    for _, kind, words in lexer.get_tokens_unprocessed(text + "\n"):
        group = next(
            (group for family, group in TOKENS if token.is_token_subtype(kind, family)), None
        )
        for number, part in enumerate(words.split("\n")):
            row, at = (row + 1, 0) if number else (row, at)
            start, at = at, at + len(part.encode())
            if group and part.strip() and row - first < len(lines):
                marks.append(Mark(row, start, at, group))
    return marks


def of(lines: Sequence[str]) -> list[Mark]:
    marks: list[Mark] = []
    fenced: set[int] = set()
    for rows, language in code.fences("\n".join(lines)):
        fenced.update(rows)
        for edge in (rows[0], rows[-1]):
            marks += marked(lines[edge : edge + 1], "Dim", edge)
        marks += _code(rows[0] + 1, lines[rows[0] + 1 : rows[-1]], language)
    for row, text in enumerate(lines):
        marks += () if row in fenced else _prose(row, text)
    return marks
