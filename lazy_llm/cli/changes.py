"""llm-state changes, undo and redo"""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from lazy_llm.cli.main import notify, say
from lazy_llm.conversation.export import JSON_VERSION
from lazy_llm.errors import LlmError
from lazy_llm.service import accounts, housekeeping, locate
from lazy_llm.service.review import Review, at_work


def show(options: Namespace) -> None:
    with Review.of(Path.cwd()) as review:
        listing = review.listing(options.turn)
        patch = b"" if options.json else review.patch(options.turn, binary=True)
    if options.json:
        print(json.dumps({"version": JSON_VERSION} | listing))
        return
    for note in listing["notes"]:
        say(note)
    sys.stdout.buffer.write(patch)


def undo(options: Namespace) -> None:
    with Review.of(Path.cwd()) as review:
        plan = review.plan(options.turn, (), at_work(locate.running(), review.root))
    for line in (plan["title"], *plan["notes"]):
        say(line)
    paths = [one["path"] for one in plan["files"]]
    if paths and not options.yes and sys.stdin.isatty() and sys.stderr.isatty():
        say(f"take back its changes to {accounts.named(paths, len(paths))}? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise LlmError("nothing was undone")
    with Review.of(Path.cwd()) as review:  # no lock is held while the user thinks
        working = at_work(locate.running(), review.root)
        listed = paths + [one["path"] for one in plan["left"]]
        _conclude(review.undo(plan["turns"], (), working, notify, listed))


def redo(options: Namespace) -> None:
    with Review.of(Path.cwd()) as review:
        _conclude(review.redo((), at_work(locate.running(), review.root), notify, options.force))


def _conclude(result: dict[str, Any]) -> None:
    if result["message"]:
        print(result["message"])
    if result["left"]:
        raise LlmError(f"{accounts.counted(len(result['left']), 'file')} left alone")


def clean(options: Namespace) -> None:
    print(housekeeping.clean(options.days))
