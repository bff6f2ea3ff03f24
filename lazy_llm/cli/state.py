"""llm-state"""

from __future__ import annotations

import difflib
import json
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from lazy_llm.cli import listing, sources
from lazy_llm.cli.main import say
from lazy_llm.conversation import export, search, selectors, sides
from lazy_llm.delivery import outbox
from lazy_llm.errors import LlmError
from lazy_llm.link import archive, panes


def _show(options: Namespace) -> None:
    target = options.id or options.target
    if prompt := next((prompt for prompt in outbox.unsent() if prompt.id == target), None):
        print(prompt.model_dump_json(exclude={"owner"}) if options.json else prompt.text)
        return
    source = sources.find(target)
    with source.named_in_errors():
        selectors.select(source.conversation, "1")
        turns = enumerate(source.conversation.responses(), 1)
        if options.json:
            sys.stdout.writelines(export.as_json(source.name, turns))
        else:
            sys.stdout.writelines(export.row(number, turn) + "\n" for number, turn in turns)


def _print(match: archive.Match, options: Namespace) -> None:
    """JSON is one object to a line, so that matches stream."""
    agent, id, passage = match
    for hit in passage.hits:
        if options.json:
            origin = {"agent": agent, "id": id, "number": passage.number, "part": passage.part}
            print(json.dumps({**origin, "line": hit.line, "column": hit.column + 1, "text": hit.text}))
        else:
            print(f"{f'{agent} {id} ' if options.all else ''}{passage.label}:{hit.line}:{hit.text}")


def _search(options: Namespace) -> None:
    pattern, count = search.parse(options.pattern), 0
    if options.all and options.target:
        raise LlmError("--all and -t exclude each other")
    if options.all:
        for match in archive.find(archive.drain(sources.on_record()), pattern, say):
            count += 1
            _print(match, options)
    else:
        source = sources.find(options.target)
        with source.named_in_errors():
            for passage in search.passages(source.conversation, pattern):
                count += 1
                _print(archive.Match(source.name, source.conversation.id, passage), options)
    if not count:
        raise LlmError("no matches")


def _export(options: Namespace) -> None:
    source, path = sources.find(options.target), Path(options.file or "-")
    with source.named_in_errors():
        pieces = export.document(source.name, source.conversation, options.json or path.suffix.lower() == ".json")
    if options.file in (None, "-"):
        sys.stdout.writelines(pieces)
    else:
        export.write(path, pieces, options.force, "--force overwrites it")


def _diff(options: Namespace) -> None:
    names, texts, found = [], [], {}
    for target, number in sides.pair(options.sides):
        if target not in found:
            found[target] = sources.find(target or options.target)
        with found[target].named_in_errors():
            (turn,) = selectors.select(found[target].conversation, number).values()
        names.append(f"{found[target].name}:{number}")
        texts.append(turn.response.split("\n"))
    for line in difflib.unified_diff(texts[0], texts[1], names[0], names[1], lineterm=""):
        print(line)


ACTIONS: dict[str, Callable[[Namespace], None]] = {
    "list": lambda options: listing.show(options.json),
    "show": _show,
    "search": _search,
    "export": _export,
    "diff": _diff,
    "clean": lambda options: print(panes.cleaned(panes.clean(options.days))),
}


def run(options: Namespace) -> None:
    ACTIONS[options.action](options)
