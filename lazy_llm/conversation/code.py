"""The fenced code blocks of a response, as CommonMark reads them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from lazy_llm.errors import LlmError
from lazy_llm.values import frozen

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


@frozen
class Block:
    language: str
    code: str  # without its fence, the fence's indent or the last newline


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # here, so that a host that is never asked does not carry it

    return MarkdownIt("commonmark", {"maxNesting": 100}).disable("inline")


def _language(token: Token) -> str:
    return next(iter(token.info.split()), "")


def fences(markdown: str) -> list[tuple[range, str]]:
    """The lines that each block takes, with its fences, and its language."""
    tokens = _parser().parse(markdown) if "```" in markdown or "~~~" in markdown else []
    return [(range(*t.map), _language(t)) for t in tokens if t.type == "fence" and t.map]


def blocks(markdown: str, row: int | None = None) -> list[Block]:
    """With `row`, which counts from 0, only the block that holds that line."""
    return [
        Block(_language(token), token.content.removesuffix("\n"))
        for token in _parser().parse(markdown)
        if token.type == "fence" and (row is None or row in range(*token.map or (0, 0)))
    ]


def missing_end(markdown: str) -> str | None:
    """The line that ends a fence or a comment which would run on into whatever follows."""
    last = _parser().parse(markdown + "\n\n# next")[-1]
    return {"fence": last.markup, "html_block": "-->"}.get(last.type)


def of_responses(responses: dict[int, str]) -> list[Block]:
    """Each response is parsed alone, so a fence that one leaves open cannot swallow the next."""
    if found := [block for text in responses.values() for block in blocks(text)]:
        return found
    first, last = min(responses), max(responses)
    subject = f"response {first} has" if first == last else f"responses {first}:{last} have"
    raise LlmError(f"{subject} no fenced code block")
