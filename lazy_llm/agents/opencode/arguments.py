"""What OpenCode's command line says."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from lazy_llm.agents.opencode.manifest import PROCESS
from lazy_llm.api import arguments

SESSION, CONTINUE = "--session", "--continue"
SHORT = {"-s": SESSION, "-c": CONTINUE}


def server(argv: Sequence[str]) -> str | None:
    """The address in `opencode attach URL`, without any password."""
    match PROCESS.operands(argv):
        case ["attach", address, *_]:
            return address.rpartition("@")[2]
    return None


def session(argv: Sequence[str]) -> str | None:
    """The one that it is told to continue."""
    named = [name for flag, name in pairwise(argv) if SHORT.get(flag, flag) == SESSION]
    return named[-1] if named and "--fork" not in argv else None


def resuming(command: Sequence[str]) -> list[str]:
    """Where it ends by naming a session, without the user's flags that would overrule that."""
    return arguments.resuming(command, PROCESS, (SESSION, "-s"), (CONTINUE, "-c"))
