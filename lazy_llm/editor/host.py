"""Setting the engine up, and the dialogs that it holds."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lazy_llm import config
from lazy_llm.agents import registry
from lazy_llm.delivery import outbox
from lazy_llm.editor.context import Context
from lazy_llm.errors import LlmError
from lazy_llm.service.amendment import Amendment
from lazy_llm.service.answer import Output, RawPicks
from lazy_llm.service.caller import Notice
from lazy_llm.session.projects import Target
from lazy_llm.system import log, storage


def adapters(context: Context, folders: list[Path], own: list[Path]) -> list[str]:
    """`folders` are those on 'runtimepath', and `own` are where the user installs things."""
    registry.add_folders(folders, context.cwd, own)
    return list(registry.MANIFESTS)


def configure(context: Context, options: dict[str, Any]) -> None:
    try:
        parsed = config.parse(options)
        registry.specs(parsed)
    except LlmError as error:
        context.sessions.bad_option = str(error)
        raise
    context.sessions.configure(parsed)
    log.start(parsed.log_level)


def _reattach(context: Context, followed: list[dict[str, Any]]) -> None:
    """Each has its `terminal`, and the `projects` whose target it was."""
    sessions = context.sessions
    running = {found.terminal.label: found for found in sessions.search(context.cwd)}
    for agent in followed:
        if found := running.get(agent["terminal"]):
            session = sessions.adopt(context.cwd, found)
            for project in agent["projects"]:
                sessions.projects.targets[Path(project)] = Target(session, chosen=False)


def greet(context: Context, skip: list[str], now: float, reattach: list[dict[str, Any]]) -> None:
    """After a start or a crash.

    The editor is about to send the prompts in `skip`, and any written after `now`.
    """
    storage.sweep()
    if reattach:
        _reattach(context, reattach)
    earlier = (
        prompt for prompt in outbox.unsent() if prompt.id not in skip and prompt.created < now
    )
    count = sum(Path(prompt.project).is_relative_to(context.cwd) for prompt in earlier)
    if count:
        kept = (
            "1 unsent prompt from earlier is"
            if count == 1
            else f"{count} unsent prompts from earlier are"
        )
        context.notify(Notice("unsent.earlier", f"{kept} kept in :Llm queue"))
    for path in outbox.corrupt():
        words = f"a saved prompt is corrupt; rescue its text from {path}, or delete that"
        context.notify(Notice("prompt.corrupt", words))


def settle(
    context: Context,
    key: str,
    picks: RawPicks = None,
    timed_out: bool = False,
    amended: Amendment | None = None,
    comments: str = "",
) -> Output:
    """`amended` is the user's version of a proposed file, and `comments` are theirs on a plan."""
    return context.desk.settle(key, picks, timed_out, amended, comments)


def reopen(context: Context, key: str | None = None, amended: Amendment | None = None) -> None:
    """With a `key`, that dialog's preview is worked out again."""
    if key:
        context.desk.refresh(key, amended)
        return
    sessions = context.sessions
    for session in sessions.nearby(context.cwd) + sessions.running():  # one elsewhere may ask too
        context.desk.reopen(session)
