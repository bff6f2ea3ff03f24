"""Skims the next conversations of a search on several cores: reads and scans let go of the GIL."""

from __future__ import annotations

import os
import re
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from lazy_llm.conversation.prefilter import Prefilter
from lazy_llm.conversation.turns import Conversation

THREADS = min(os.cpu_count() or 1, 4)
AHEAD = 2 * THREADS

T = TypeVar("T")


def ahead(
    items: Iterable[T], conversation: Callable[[T], Conversation], pattern: re.Pattern[str]
) -> Generator[tuple[T, Future[bool]], None, None]:
    """Each in its order, with whether it may hold a match. Closing this stops the skims."""
    over, own = threading.Event(), threading.local()

    def prepare() -> None:
        own.prefilter = Prefilter(pattern, over.is_set)  # a scanner serves one thread

    def skim(item: T) -> bool:
        return bool(own.prefilter.passes(conversation(item).files()))

    begun: deque[tuple[T, Future[bool]]] = deque()
    with ThreadPoolExecutor(THREADS, "skim", prepare) as pool:
        try:
            for item in items:
                begun.append((item, pool.submit(skim, item)))
                if len(begun) > AHEAD:
                    yield begun.popleft()
            while begun:
                yield begun.popleft()
        finally:
            over.set()
