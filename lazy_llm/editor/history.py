"""Pulls, code blocks, diffs, exports, handoffs and cleaning."""

from __future__ import annotations

import os
import time

from lazy_llm.conversation import export, selectors
from lazy_llm.editor.context import Context
from lazy_llm.errors import LlmError
from lazy_llm.service import housekeeping
from lazy_llm.service import pull as pulls


def pull(context: Context, selector: str) -> str:
    turns, notes = pulls.pull(context.source(), selector)
    context.tell(notes)
    return selectors.render(turns)


def scrape(context: Context) -> str:
    return pulls.scrape(context.target())


def code_blocks(context: Context, selector: str) -> list[dict[str, str]]:
    blocks, notes = pulls.code_blocks(context.source(), selector)
    context.tell(notes)
    return list(map(vars, blocks))


def diff(context: Context, words: list[str]) -> list[dict[str, str]]:
    return [{"name": name, "text": text} for name, text in pulls.pair(words, context.source)]


def export_file(
    context: Context, file: str | None = None, overwrite: bool = False, folder: str = ""
) -> str:
    """`folder` is Neovim's own current one, which under 'autochdir' is not the project's."""
    source, name = context.source(), os.path.expandvars(os.path.expanduser(file or ""))
    path = context.cwd / folder / name
    if name.endswith("/") or path.is_dir():
        path /= f"{source.name}-{time.strftime('%Y%m%d-%H%M%S')}.md"
    with source.reading() as conversation:
        pieces = export.document(source.name, conversation, path.suffix.lower() == ".json")
    export.write(path, pieces, overwrite, "`:Llm export!` overwrites it")
    return str(path)


def handoff(context: Context, name: str, selector: str) -> dict[str, str]:
    source = context.source()
    turns, _ = pulls.pull(source, selector)
    if (heir := context.target(name)).name == source.name:
        raise LlmError(f"those turns are {source.name}'s own: name another agent")
    context.sessions.choose(context.cwd, heir)
    return {"agent": heir.name, "text": export.handoff(source.name, turns)}


def clean(context: Context) -> str:
    return housekeeping.clean()
