"""llm-state. Only the module of the chosen action is imported."""

from __future__ import annotations

import importlib
from argparse import Namespace

ACTIONS = {
    "list": "listing.run",
    "show": "reading.show",
    "follow": "steps.follow",
    "search": "search.run",
    "export": "reading.write",
    "diff": "reading.diff",
    "changes": "changes.show",
    "undo": "changes.undo",
    "redo": "changes.redo",
    "resend": "unsent.resend",
    "drop": "unsent.drop",
    "clean": "changes.clean",
}


def run(options: Namespace) -> None:
    module, function = ACTIONS[options.action].split(".")
    getattr(importlib.import_module(f"lazy_llm.cli.{module}"), function)(options)
