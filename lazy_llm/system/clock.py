"""Time, threads and waiting, behind one class so that a test can stand in for all three."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable


class Clock:
    def now(self) -> float:
        """For deadlines: it never steps."""
        return time.monotonic()

    def wall(self) -> float:
        """Seconds since the epoch, as in agents' records."""
        return time.time()

    def wait(self, event: threading.Event, seconds: float | None = None) -> bool:
        return event.wait(seconds)

    def sleep(self, seconds: float) -> None:
        if seconds > 0:
            self.wait(threading.Event(), seconds)

    def start(self, name: str, run: Callable[[], None]) -> None:
        threading.Thread(target=run, name=name, daemon=True).start()
