"""What the dialog draws, one page for each question, and the picks that come back from it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

from lazy_llm.questions.request import (
    Answers,
    Cancel,
    Choice,
    Item,
    Permission,
    Pick,
    Reply,
    Request,
    Verdict,
)
from lazy_llm.questions.spelling import prose
from lazy_llm.values import frozen

OTHER = Choice("Other", "Type your own answer")
ALLOW, DENY = Choice("Allow once"), Choice("Deny")
REASON = Choice("Deny, and say why")
FIRST_OFFER = 3  # the index after REASON's, which stays empty where the agent takes no reason

Picks = Sequence[Pick | None]  # None for a question that was skipped


@frozen
class Condition:
    page: int
    options: tuple[int, ...]  # any of these must have been picked there


@frozen
class Page:
    """Its indexes count from 0. lua/lazy_llm/questions/progress.lua has the same type."""

    kind: Literal["single", "multi", "permission"]
    header: str
    text: str
    options: tuple[Choice, ...]
    other: Choice | None = OTHER  # a last option that takes free text
    start: int = 0
    min: int = 1
    max: int | None = None
    pattern: str | None = None
    when: Condition | None = None
    offers: tuple[Choice, ...] = ()  # they come after the place of `other`


def page(item: Item) -> Page:
    other = OTHER if item.free_text or not item.options else None
    return Page(
        "multi" if item.multi_select else "single", item.header, item.question, item.options, other
    )


def pages(request: Request) -> list[Page]:
    if isinstance(request, Permission):
        other = REASON if request.takes_reason else None
        options = (request.once or ALLOW, DENY)
        offers = tuple(Choice(offer.label, offer.description) for offer in request.offers)
        title, text = request.title, request.detail
        return [Page("permission", title, text, options, other, start=1, offers=offers)]
    return [page(item) for item in request.items]


def _drawable(choices: Sequence[Choice]) -> list[dict[str, str]]:
    return [{"label": prose(c.label), "description": prose(c.description)} for c in choices]


def drawable(one: Page) -> dict[str, Any]:
    return asdict(one) | {
        "header": " ".join(prose(one.header).split()),
        "text": prose(one.text),
        "options": _drawable(one.options),
        "offers": _drawable(one.offers),
    }


def read_picks(raw: Sequence[dict[str, Any]]) -> Picks:
    """Typed text may go to an agent as keys, so it is one line without controls."""
    return [
        None
        if pick.get("skipped")
        else Pick(
            tuple(sorted(pick["options"])),
            prose(re.sub(r"[\n\t]", " ", pick.get("text", ""))).strip() or None,
        )
        for pick in raw
    ]


def reply(request: Request, picks: Picks | None) -> Reply:
    """`picks` is None where the user cancelled."""
    if isinstance(request, Permission):
        pick = (picks and picks[0]) or Pick()
        for at, offer in enumerate(request.offers, FIRST_OFFER):
            if pick == Pick((at,)):
                return Verdict(True, offer=offer.id)
        return Verdict(pick == Pick((0,)), pick.text or "")
    return Cancel() if picks is None else Answers(tuple(pick or Pick() for pick in picks))


def answers(items: Sequence[Item], picks: Picks) -> dict[str, str]:
    pairs = zip(items, picks, strict=True)
    return {item.question: ", ".join(pick.labels(item)) for item, pick in pairs if pick}


def output(
    echo: object, items: Sequence[Item], picks: Picks | None, timed_out: bool = False
) -> dict[str, object]:
    if picks is None:
        return {"questions": echo, "answers": {}, "cancelled": True} | (
            {"timed_out": True} if timed_out else {}
        )
    return {"questions": echo, "answers": answers(items, picks)}
