"""What a service tells its caller on the way."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from lazy_llm.values import frozen


@frozen
class Notice:
    kind: str  # dotted, such as "held.draft": what code and tests go by
    text: str
    level: Literal["info", "warn", "error"] = "warn"
    once: bool = False  # it need not be said again


Notify = Callable[[Notice], None]


def shortened(folder: Path) -> str:
    home = Path.home()
    return str("~" / folder.relative_to(home) if folder.is_relative_to(home) else folder)
