"""`llm-state show`, `export` and `diff`."""

from __future__ import annotations

import difflib
import sys
from argparse import Namespace
from pathlib import Path

from lazy_llm.cli import steps, unsent
from lazy_llm.cli.main import notify
from lazy_llm.conversation import export, selectors
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError
from lazy_llm.service import pull, sources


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


def show(options: Namespace) -> None:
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


def write(options: Namespace) -> None:
    source, path = sources.find(options.target, notify), Path(options.file or "-")
    with source.reading() as conversation:
        pieces = export.document(
            source.name, conversation, options.json or path.suffix.lower() == ".json"
        )
    if options.file in (None, "-"):
        sys.stdout.writelines(pieces)
    else:
        export.write(path, pieces, options.force, "--force overwrites it")


def diff(options: Namespace) -> None:
    (old, before), (new, after) = pull.pair(
        options.sides, lambda name: sources.find(name or options.target, notify)
    )
    for line in difflib.unified_diff(before.split("\n"), after.split("\n"), old, new, lineterm=""):
        print(line)
