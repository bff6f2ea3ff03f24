"""One thread that runs jobs in order, and sleeps with no timer when it has none."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from lazy_llm.system import log
from lazy_llm.system.clock import Clock

T = TypeVar("T")


class Loop:
    """`tick` runs whenever no job is left, and again at the time that it returns."""

    def __init__(
        self, name: str, clock: Clock, tick: Callable[[], float | None] = lambda: None
    ) -> None:
        self._name, self._clock, self._tick = name, clock, tick
        self._jobs: deque[Callable[[], object]] = deque()
        self._posted = threading.Event()
        self._thread: int | None = None
        clock.start(name, self._run)

    def post(self, job: Callable[[], object]) -> None:
        self._jobs.append(job)
        self._posted.set()

    def tell(self, job: Callable[[], object]) -> None:
        """At once where a job asks, so that it takes effect before that job goes on."""
        if threading.get_ident() == self._thread:
            job()
        else:
            self.post(job)

    def ask(self, job: Callable[[], T]) -> T:
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

        self.tell(run)
        return self.result(future)

    def result(self, future: Future[T]) -> T:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        self._clock.wait(done)
        return future.result()

    def _run(self) -> None:
        self._thread, due = threading.get_ident(), None
        while True:
            self._clock.wait(
                self._posted, None if due is None else max(0.0, due - self._clock.now())
            )
            self._posted.clear()
            due = None
            while self._jobs:
                with log.swallowing(f"{self._name}: a job", Exception):
                    self._jobs.popleft()()
            with log.swallowing(f"{self._name}: its timer", Exception):
                due = self._tick()
