"""Finding the replies to one copy's prompts in a file that another copy writes to as well.

A reply is this copy's if the order of the records allows nothing else, or if its terminal shows it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from lazy_llm.agents.aider.exchanges import Exchange
from lazy_llm.agents.aider.records import Kind, Record
from lazy_llm.api import essence, squeeze

TWO_AS_ONE = b"\n\n\n"  # two replies written at the same moment look like one with this in it
USAGE = re.compile(r"Tokens:[\d.]+k?sent.*?received\.")


def shown(span: Sequence[Exchange], output: str, unsettled: bool) -> Exchange | None:
    """The first exchange with those replies of the span that its output shows.

    They are matched by token counts, then by words.
    """
    records = [record for one in span for record in one.records]
    pairs = [(a, b) for a, b in pairwise(records) if (a.kind, b.kind) == (Kind.REPLY, Kind.USAGE)]
    if not pairs or len(pairs) * 2 != sum(
        record.kind in (Kind.REPLY, Kind.USAGE) for record in records
    ):
        return None
    chosen: list[Record] = []
    for usage in USAGE.findall(squeeze(output)):
        fitting = [
            pair for pair in pairs if squeeze(pair[1].body.decode("latin-1")).startswith(usage)
        ]
        if len(fitting) > 1:
            fitting = [
                p
                for p in fitting
                if essence(p[0].body.decode(errors="replace") + usage) in essence(output)
            ]
        if len({reply.body for reply, _ in fitting}) != 1:
            return None
        chosen += fitting[0]
    if not chosen or (unsettled and pairs[-1][0] in chosen and TWO_AS_ONE in pairs[-1][0].body):
        return None
    return Exchange(span[0].offset, span[0].prompt, chosen)


def answered(
    exchanges: Sequence[Exchange],
    own: Mapping[int, bool],
    idle_at: int,
    by_screen: Callable[[Sequence[Exchange], bool], Exchange | None],
) -> dict[int, Exchange]:
    """This copy's exchanges with their outcomes, except where another's could pass for one.

    `exchanges` are oldest first. A copy's reply comes before its next prompt, and before it is
    idle, as it was when the file ended at `idle_at`.
    """
    found, owed, others_rest = {}, 0, True
    for index, exchange in enumerate(exchanges):
        if own.get(exchange.offset) and exchange.is_turn:
            after = next(
                (at for at in range(index + 1, len(exchanges)) if own.get(exchanges[at].offset)),
                None,
            )
            span = exchanges[index:after]
            ended = [one for one in span if one.outcomes]
            took_turns = exchange.owed <= 0 and all(one.owed >= 0 for one in span[1:])
            if after is None and exchange.offset >= idle_at:
                found[exchange.offset] = Exchange(exchange.offset, exchange.prompt, [])
            elif took_turns and others_rest and not owed:
                found[exchange.offset] = exchange
            elif [one.outcomes for one in ended] == [1] and TWO_AS_ONE not in b"".join(
                ended[0].replies
            ):
                found[exchange.offset] = Exchange(
                    exchange.offset, exchange.prompt, ended[0].records
                )
            elif seen := by_screen(span, owed + sum(one.owed for one in span) > 0):
                found[exchange.offset] = seen
        elif exchange.is_turn:
            others_rest = exchange.at_rest
        owed = max(0, owed + exchange.owed)
    return found
