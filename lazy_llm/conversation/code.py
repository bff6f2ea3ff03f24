"""The fenced code blocks of a response, as CommonMark reads them."""

from __future__ import annotations

from dataclasses import dataclass

from lazy_llm.errors import LlmError


@dataclass(frozen=True)
class Block:
    language: str
    code: str  # without its fence, the fence's indent or the last newline


def blocks(markdown: str) -> list[Block]:
    from markdown_it import MarkdownIt  # here, so that a host that is never asked does not carry it

    tokens = MarkdownIt("commonmark", {"maxNesting": 100}).disable("inline").parse(markdown)
    return [
        Block(next(iter(token.info.split()), ""), token.content.removesuffix("\n"))
        for token in tokens
        if token.type == "fence"
    ]


def of_responses(responses: dict[int, str]) -> list[Block]:
    """Each response is parsed alone, so a fence that one leaves open cannot swallow the next."""
    if found := [block for text in responses.values() for block in blocks(text)]:
        return found
    first, last = min(responses), max(responses)
    subject = f"response {first} has" if first == last else f"responses {first}:{last} have"
    raise LlmError(f"{subject} no fenced code block")
