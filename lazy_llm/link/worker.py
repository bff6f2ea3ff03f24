"""One thread that runs jobs in order, and sleeps with no timer when it has none."""

from __future__ import annotations

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Job(NamedTuple):
    run: Callable[[], object]
    quick: bool = False  # it need not wait for the end of an `errand`


BACK = Job(lambda: None)


class Worker:
    """`failed` hears of a job's exception. `tick` runs after each job, and at the time that it last returned."""

    def __init__(
        self, name: str, failed: Callable[[Exception], None], tick: Callable[[], float | None] = lambda: None
    ) -> None:
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._put_off: deque[Job] = deque()
        self._failed, self._tick = failed, tick
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def post(self, job: Callable[[], object], quick: bool = False) -> None:
        self._jobs.put(Job(job, quick))

    def run_or_post(self, job: Callable[[], object], quick: bool = False) -> None:
        """At once where a job asks, so that it takes effect before that job goes on."""
        if threading.current_thread() is self._thread:
            job()
        else:
            self.post(job, quick)

    def submit(self, job: Callable[[], T], quick: bool = False) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

        self.post(run, quick)
        return future

    @contextmanager
    def errand(self) -> Iterator[None]:
        """For a long stretch of a job. A stand-in runs the quick jobs meanwhile, and all of them before it ends."""

        def stand_in() -> None:
            while (job := self._jobs.get()) is not BACK:
                if job.quick:
                    self._attempt(job.run)
                else:
                    self._put_off.append(job)

        thread = threading.Thread(target=stand_in, name=f"{self._thread.name}-stand-in", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._jobs.put(BACK)
            thread.join()

    def _attempt(self, job: Callable[[], T]) -> T | None:
        try:
            return job()
        except Exception as error:
            self._failed(error)
            return None

    def _next(self, deadline: float | None) -> Job | None:
        """None where only the tick is due."""
        if self._put_off:
            return self._put_off.popleft()
        try:
            return self._jobs.get(timeout=None if deadline is None else max(0.0, deadline - time.monotonic()))
        except queue.Empty:
            return None

    def _run(self) -> None:
        deadline: float | None = None
        while True:
            if job := self._next(deadline):
                self._attempt(job.run)
            deadline = self._attempt(self._tick)
