"""The built-in offline agent: a marker agent that runs lazy_llm/demo.py."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.base import Seat
from lazy_llm.agents.marker import Marker
from lazy_llm.config import AgentOptions

PROGRAM = Path(__file__).parent.parent / "demo.py"


class Demo(Marker):
    name = "demo"
    title = "the offline demo (no model)"

    def __init__(self, seat: Seat) -> None:
        super().__init__(replace(seat, options=seat.options.model_copy(update={"ready": ["^demo>"]})))

    @classmethod
    def default_command(cls) -> list[str]:
        return [sys.executable, "-SI", str(PROGRAM)]

    @classmethod
    def recognises(cls, argv: Sequence[str], options: AgentOptions) -> bool:
        runs_python = bool(argv) and Path(argv[0]).name.lower().startswith("python")
        return runs_python and (argv[-1].endswith("lazy_llm/demo.py") or list(argv[-2:]) == ["-m", "lazy_llm.demo"])

    def submit_delay(self, text: str) -> None:
        return None
