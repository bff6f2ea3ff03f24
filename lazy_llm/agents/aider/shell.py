"""The status of Aider's shell commands, which it neither shows nor records.

It runs each with `$SHELL -i -c`, so a copy that we launch gets a $SHELL that notes the status.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.api import storage

STAND_IN, HISTORY, STATUSES = "LAZY_LLM_SHELL", "LAZY_LLM_HISTORY", "LAZY_LLM_STATUSES"
SCRIPT = f"""#!/bin/sh
# lazy-llm's stand-in for Aider's shell. It runs the real one, and notes how that ends.
IFS= read -r SHELL <"$0.path"
export SHELL
[ "$1 $2" = "-i -c" ] || exec "$SHELL" "$@"
set -- "${STATUSES}" "$(wc -c 2>/dev/null <"${HISTORY}")" "$3"
unset {STAND_IN} {HISTORY} {STATUSES}
trap : INT QUIT
"$SHELL" -i -c "$3"
set -- "$@" $?
printf '%s\\0' "$2" "$4" "$3" 2>/dev/null >>"$1"
exit "$4"
"""


def variables(env: Mapping[str, str], history: Path) -> dict[str, str]:
    """For a launch by this process. Empty where no stand-in can run."""
    real = env.get("SHELL", "/bin/sh")
    if real == env.get(STAND_IN) or not (os.path.isabs(real) and os.access(real, os.X_OK)):
        return {}
    name = hashlib.sha256(os.fsencode(real)).hexdigest()[:8]
    # It has the real one's name, which Aider tells the model.
    script = storage.private_dir(storage.state_dir() / "shells" / name) / Path(real).name
    with storage.replacing(Path(f"{script}.path"), durable=False) as file:
        file.write(real + "\n")
    with storage.replacing(script, durable=False) as file:
        file.write(SCRIPT)
        os.fchmod(file.fileno(), 0o700)
    if not os.access(script, os.X_OK):
        return {}
    statuses = storage.private_dir(storage.runtime_dir() / f"scratch-{os.getpid()}-aider")
    return {STAND_IN: str(script), HISTORY: str(history), STATUSES: str(statuses / "statuses")}


def status(env: Mapping[str, str], command: str, offset: int) -> int | None:
    """Of this command's first run after that place in the history."""
    with suppress(KeyError, OSError, ValueError):
        fields = os.fsdecode(Path(env[STATUSES]).read_bytes()).split("\0")
        for size, code, ran in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if int(size.strip() or 0) > offset and ran.split() == command.split():
                return int(code)
    return None
