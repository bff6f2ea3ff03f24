"""Lines of the table."""

from __future__ import annotations

import time
from collections.abc import Callable


def row(what: str, ours: str, beside: str, result: str, target: str, met: bool) -> str:
    return f"| {what} | {ours} | {beside} | {result} | {target}{'' if met else ': **missed**'} |"


def ratio(what: str, ours_ms: float, beside: str, beside_ms: float, limit: float) -> str:
    value = ours_ms / beside_ms
    return row(
        what,
        f"{ours_ms:.2f} ms",
        f"{beside}: {beside_ms:.2f} ms",
        f"{value:#.3g}×",
        f"≤ {limit:g}×",
        value <= limit,
    )


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000
