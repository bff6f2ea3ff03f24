"""llm-state search"""

from __future__ import annotations

import json
from argparse import Namespace

from lazy_llm.cli.main import notify, say
from lazy_llm.conversation import search
from lazy_llm.errors import LlmError
from lazy_llm.service import archive, sources


def _print(match: archive.Match, options: Namespace) -> None:
    """JSON is one object to a line, so that matches stream."""
    agent, id, passage = match
    for hit in passage.hits:
        if options.json:
            origin = {"agent": agent, "id": id, "number": passage.number, "part": passage.part}
            print(
                json.dumps({**origin, "line": hit.line, "column": hit.column + 1, "text": hit.text})
            )
        else:
            print(f"{f'{agent} {id} ' if options.all else ''}{passage.label}:{hit.line}:{hit.text}")


def run(options: Namespace) -> None:
    pattern, count = search.parse(options.pattern), 0
    if options.all and options.target:
        raise LlmError("--all and -t exclude each other")
    if options.all:
        for match in archive.find(archive.drain(sources.on_record(notify)), pattern, say):
            count += 1
            _print(match, options)
    else:
        source = sources.find(options.target, notify)
        with source.reading() as conversation:
            for passage in search.passages(conversation, pattern):
                count += 1
                _print(archive.Match(source.name, conversation.id, passage), options)
    if not count:
        raise LlmError("no matches")
