"""llm-state"""

from __future__ import annotations

import difflib
import json
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from lazy_llm.cli import changes, listing, steps, unsent
from lazy_llm.cli.main import notify, say
from lazy_llm.conversation import export, search, selectors
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError
from lazy_llm.service import archive, housekeeping, pull, sources


def _source(target: str | None) -> pull.Source | Prompt:
    """The mere beginning of a prompt's id comes last, as it may name a tmux window too."""
    prompts = unsent.matching(target or "")
    if prompts and prompts[0].id == target:
        return prompts[0]
    try:
        return sources.find(target, notify)
    except LlmError:
        if not (target and prompts):
            raise
        return unsent.named(target)


def _show(options: Namespace) -> None:
    source = _source(options.id or options.target)
    if isinstance(source, Prompt):
        print(source.model_dump_json(exclude={"owner", "typed"}) if options.json else source.text)
        return
    with source.reading() as conversation:
        if options.steps:
            steps.show(source.name, conversation, options.json)
            return
        selectors.select(conversation, "1")
        turns = enumerate(conversation.responses(), 1)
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
            print(
                json.dumps({**origin, "line": hit.line, "column": hit.column + 1, "text": hit.text})
            )
        else:
            print(f"{f'{agent} {id} ' if options.all else ''}{passage.label}:{hit.line}:{hit.text}")


def _search(options: Namespace) -> None:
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


def _export(options: Namespace) -> None:
    source, path = sources.find(options.target, notify), Path(options.file or "-")
    with source.reading() as conversation:
        pieces = export.document(
            source.name, conversation, options.json or path.suffix.lower() == ".json"
        )
    if options.file in (None, "-"):
        sys.stdout.writelines(pieces)
    else:
        export.write(path, pieces, options.force, "--force overwrites it")


def _diff(options: Namespace) -> None:
    (old, before), (new, after) = pull.pair(
        options.sides, lambda name: sources.find(name or options.target, notify)
    )
    for line in difflib.unified_diff(before.split("\n"), after.split("\n"), old, new, lineterm=""):
        print(line)


ACTIONS: dict[str, Callable[[Namespace], None]] = {
    "list": lambda options: listing.show(options.json),
    "show": _show,
    "follow": steps.follow,
    "search": _search,
    "export": _export,
    "diff": _diff,
    "changes": changes.show,
    "undo": changes.undo,
    "redo": changes.redo,
    "resend": unsent.resend,
    "drop": unsent.drop,
    "clean": lambda options: print(housekeeping.clean(options.days)),
}


def run(options: Namespace) -> None:
    ACTIONS[options.action](options)
