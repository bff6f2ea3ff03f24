"""One thread that runs jobs in order, and sleeps with no timer when it has none."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class Worker:
    """`failed` hears of a job's exception. `tick` runs after each job, and at the time that it last returned."""

    def __init__(
        self, name: str, failed: Callable[[Exception], None], tick: Callable[[], float | None] = lambda: None
    ) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._failed, self._tick = failed, tick
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def post(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def run_or_post(self, job: Callable[[], object]) -> None:
        """At once where a job asks, so that it takes effect before that job goes on."""
        if threading.current_thread() is self._thread:
            job()
        else:
            self.post(job)

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

        self.post(run)
        return future

    def _run(self) -> None:
        deadline: float | None = None
        while True:
            try:
                job = self._jobs.get(timeout=None if deadline is None else max(0.0, deadline - time.monotonic()))
            except queue.Empty:
                job = lambda: None  # noqa: E731 - only the tick is due
            try:
                job()
            except Exception as error:
                self._failed(error)
            try:
                deadline = self._tick()
            except Exception as error:
                deadline = None
                self._failed(error)
