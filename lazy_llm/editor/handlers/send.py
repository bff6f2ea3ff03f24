"""Prompts from the editor."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Literal

from lazy_llm.agents.base import Agent
from lazy_llm.agents.marker import Marker
from lazy_llm.delivery import outbox, text
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.editor.handlers.compose import commands_of
from lazy_llm.editor.parts import Part, spell, with_diffs
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError, describe
from lazy_llm.link.link import Link
from lazy_llm.link.roster import Ambiguous

Kind = outbox.Kind | Literal["auto"]  # auto: a command if the first word is one, else text


class Unknown(LlmError):
    """The agent has no such command."""


def compose(parts: list[Part], cwd: Path, adapter: type[Agent] = Marker) -> tuple[str, str | None]:
    return text.clean("".join(spell(part, cwd, adapter) for part in parts))


def _targets(context: Context, everyone: bool) -> list[Link]:
    context.engine.check_options()
    roster = context.engine.roster
    links = roster.nearby(context.cwd) if everyone else [roster.target(context.cwd)]
    if not links:
        raise LlmError("no agent is running")
    return links


def _prompt(link: Link, id: str, parts: list[Part], kind: Kind, lookup: bool) -> Prompt:
    words, _ = compose(parts, link.cwd, link.spec.adapter)
    if kind != "auto" and not lookup:
        return Prompt(id=id, text=words, kind=kind)
    first, *rest = words.split(None, 1)
    names = {command.name for command in commands_of(link)}
    name = next((s + first for s in (("", "/", "$") if lookup else ("",)) if s + first in names), None)
    if name:
        return Prompt(id=id, text=" ".join([name, *rest]), kind="command" if kind == "auto" else kind)
    if lookup and (spaced := next((n for n in names if " " in n and words.startswith(n)), None)):
        raise Unknown(f"{spaced} has a space in its name, so it cannot be typed as a command; rename its file")
    if lookup:
        raise Unknown(
            f"{first} is neither a command of {link.name} nor a library prompt; `:Llm command!` runs it anyway"
        )
    return Prompt(id=id, text=words)


def _refuse(id: str, error: Exception) -> str:
    with suppress(OSError):
        outbox.remove(Prompt(id=id, text=""))
    return f"nothing was sent: {describe(error)}"


@route("send")
def send(
    context: Context,
    id: str,
    parts: list[Part],
    kind: Kind = "text",
    everyone: bool = False,
    lookup: bool = False,
    held: bool = False,
    seen_from: str | None = None,
) -> str | None:
    """No result means that the prompt is in the outbox. A result says why it was refused and not kept.

    With `held` the editor still has the text, so a failure need not leave it in the outbox.
    `seen_from` is where the user works, if the prompt is the draft of another folder.
    """
    try:
        parts = with_diffs(parts)
        words, caveat = compose(parts, context.cwd)
    except LlmError as error:
        return _refuse(id, error)
    try:
        for number, link in enumerate(_targets(context, everyone)):
            link.send(_prompt(link, f"{id}-{number}" if number else id, parts, kind, lookup))
            context.engine.reporter.sent(link, Path(seen_from or context.cwd))
    except (LlmError, OSError) as error:
        if not (held or isinstance(error, Unknown)):
            kept = Prompt(id=id, text=words, kind="text" if kind == "auto" else kind, project=str(context.cwd))
            outbox.shelve(kept, describe(error))
        if isinstance(error, Ambiguous):
            raise
        if held or isinstance(error, Unknown):
            return _refuse(id, error)
        raise LlmError(f"the prompt is unsent and kept in :Llm queue: {describe(error)}") from None
    context.engine.reporter.once(caveat)
    if context.engine.roster.config.focus_on_send and not everyone:
        link.sync()
        with suppress(LlmError):  # the prompt is queued, whatever has become of the terminal
            link.terminal.show(link.config.split, focus=True)
    return None
