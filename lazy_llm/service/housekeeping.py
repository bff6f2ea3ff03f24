"""Removing old state: that of panes that are gone, turns' changes, and images."""

from __future__ import annotations

import threading

from lazy_llm.changes import cleaning
from lazy_llm.delivery import images
from lazy_llm.errors import LlmError
from lazy_llm.service import panes
from lazy_llm.service.accounts import counted
from lazy_llm.session.events import Event
from lazy_llm.session.session import Session
from lazy_llm.system import log


def clean(days: float = 0) -> str:
    """It says what it has removed."""
    gone, turns = panes.clean(days), cleaning.clean(days * panes.DAY_SECONDS)
    pictures = images.clean(days * panes.DAY_SECONDS)
    parts = [
        gone and f"the state of {gone} {'pane that is' if gone == 1 else 'panes that are'} gone",
        turns and f"the recorded changes of {counted(turns, 'turn')}",
        pictures and counted(pictures, "image"),
    ]
    removed = ", and ".join(part for part in parts if isinstance(part, str))
    return f"removed {removed}" if removed else "there is no state to remove"


class Housekeeper:
    """Removes old state once, when the first agent comes into use and the options are known."""

    def __init__(self) -> None:
        self._once = threading.Lock()

    def hear(self, session: Session, event: Event) -> None:
        if self._once.acquire(blocking=False):
            threading.Thread(
                target=self._sweep, args=[session.config.keep_days], name="clean", daemon=True
            ).start()

    @staticmethod
    def _sweep(days: float) -> None:
        # Nobody asked, and `:Llm clean` names the cause.
        with log.swallowing("cleaning", OSError, LlmError):
            clean(days)
