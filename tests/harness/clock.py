"""A clock whose threads run one at a time, in a seeded order. Its time passes only in waits."""

import random
import threading
import time
from dataclasses import dataclass, field

from lazy_llm.system.clock import Clock


@dataclass(eq=False)
class Task:
    ready: object = lambda: True
    deadline: float = float("inf")
    turn: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))


class Over(BaseException):
    """Ends a thread along with its test."""


class FakeClock(Clock):
    """The thread that makes it is one of its tasks. A wait that nothing can end fails the test."""

    def __init__(self, seed=0):
        self.random, self.time, self.epoch = random.Random(seed), 0.0, time.time()
        self._main = self._running = Task()
        self._tasks, self._threads, self._over, self._stuck = [self._main], [], False, False

    def now(self):
        return self.time

    def wall(self):
        return self.epoch + self.time

    def wait(self, event, seconds=None):
        return self.until(event.is_set, seconds)

    def until(self, ready, seconds=None):
        if self._over:
            raise Over
        task = self._running
        # A real wait always takes some time, so that a deadline is never a rounding error away.
        task.ready, task.deadline = (
            ready,
            float("inf") if seconds is None else self.time + seconds + 1e-6,
        )
        self._hand_over()
        self._take_turn(task)
        assert not self._stuck, "every thread waits, with no deadline"
        return ready()

    def start(self, name, run):
        def thread():
            try:
                self._take_turn(task)
                run()
            except Over:
                return
            finally:
                if not self._over:
                    self._tasks.remove(task)
                    self._hand_over()

        self._tasks.append(task := Task())
        self._threads.append(threading.Thread(target=thread, name=name, daemon=True))
        self._threads[-1].start()

    def timers(self):
        return [
            task.deadline
            for task in self._tasks
            if task is not self._running and task.deadline < float("inf")
        ]

    def close(self):
        self._over = True
        for task in self._tasks:
            task.turn.release()
        for thread in self._threads:
            thread.join()

    def _take_turn(self, task):
        task.turn.acquire()
        if self._over:
            raise Over

    def _hand_over(self):
        due = [task for task in self._tasks if task.ready() or task.deadline <= self.time]
        if not due:
            first = min(self._tasks, key=lambda task: task.deadline)
            self._stuck = first.deadline == float("inf")
            self.time, due = (self.time, [self._main]) if self._stuck else (first.deadline, [first])
        self._running = self.random.choice(due)
        self._running.turn.release()
