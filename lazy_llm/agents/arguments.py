"""The command line that starts an agent."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.manifest import ProcessRule


def resuming(
    command: Sequence[str], rule: ProcessRule, valued: Sequence[str], bare: Collection[str] = ()
) -> list[str]:
    """If it ends in `valued[0] ID`, without the user's own flags that would pick a conversation."""
    if list(command[-2:-1]) != list(valued[:1]):
        return list(command)
    kept, before, begun = [], "", False
    for word in command[:-2]:
        # A wrapper, such as a shell, may have a short flag of the same name.
        flag = word if begun or word.startswith("--") else ""
        is_value = before in valued and not word.startswith("-")
        if flag.partition("=")[0] not in (*valued, *bare) and not is_value:
            kept.append(word)
        before, begun = flag, begun or rule([word])
    return [*kept, *command[-2:]]


def npm_version(argv: Sequence[str], package: str) -> str | None:
    """For `Adapter.version`: that of the npm package whose program this runs."""
    for word in argv[:3]:
        for folder in Path(word).resolve().parents[:3]:
            with suppress(OSError, ValueError, LookupError, TypeError):
                found = json.loads((folder / "package.json").read_bytes())
                if found["name"] == package:
                    return str(found["version"])
    return None
