"""`:Llm changes`, `:Llm undo` and `:Llm redo`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from lazy_llm.editor.context import Context
from lazy_llm.service.review import NoChanges, Review, at_work, lies_near


def _review(context: Context, root: str | None = None) -> AbstractContextManager[Review]:
    folder = Path(root) if root else context.cwd
    context.settle(folder)
    return Review.of(folder)


def _working(context: Context, root: Path) -> Iterator[str]:
    sessions = context.sessions
    for session in sessions.all():
        if session.status.at_work and lies_near(session.cwd, root):
            yield session.name
    yield from at_work((one for one in sessions.search(root) if not sessions.following(one)), root)


def listing(context: Context, selector: str | None = None) -> dict[str, Any]:
    try:
        with _review(context) as review:
            return review.listing(selector)
    except NoChanges as error:
        off = "" if context.sessions.config.changes else "; the option `changes` is off"
        raise NoChanges(f"{error}{off}") from None


def base(context: Context, root: str, turns: list[str], path: str) -> dict[str, object]:
    with _review(context, root) as review:
        return review.base(turns, path)


def plan(context: Context, unsaved: list[str], number: str | None = None) -> dict[str, Any]:
    with _review(context) as review:
        return review.plan(number, unsaved, _working(context, review.root))


def undo(
    context: Context,
    root: str,
    turns: list[str],
    unsaved: list[str],
    paths: list[str] | None = None,
) -> dict[str, Any]:
    with _review(context, root) as review:
        return review.undo(turns, unsaved, _working(context, review.root), context.notify, paths)


def redo(context: Context, unsaved: list[str], force: bool = False) -> dict[str, Any]:
    with _review(context) as review:
        return review.redo(unsaved, _working(context, review.root), context.notify, force)
