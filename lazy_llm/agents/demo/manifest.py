"""The built-in offline agent: a marker agent that runs lazy_llm/demo.py."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lazy_llm.agents.manifest import Manifest, lazily
from lazy_llm.agents.marker import locate
from lazy_llm.config import AgentOptions

COMMAND = (sys.executable, "-SI", str(Path(__file__).parents[2] / "demo.py"))


def _recognises(argv: Sequence[str], options: AgentOptions) -> bool:
    runs_python = bool(argv) and argv[0].rpartition("/")[2].lower().startswith("python")
    return runs_python and (
        argv[-1].endswith("lazy_llm/demo.py") or list(argv[-2:]) == ["-m", "lazy_llm.demo"]
    )


TITLE = "the offline demo (no model)"
MANIFEST = Manifest(
    "demo",
    TITLE,
    None,
    _recognises,
    lazily(__package__, "Demo"),
    COMMAND,
    partial(locate, rule=_recognises),
)
