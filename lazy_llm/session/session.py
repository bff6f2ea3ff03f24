"""One agent, and the one owner of its state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.registry import Spec
from lazy_llm.config import Config
from lazy_llm.conversation.turns import Conversation, Fixed
from lazy_llm.delivery import events as e
from lazy_llm.delivery import outbox
from lazy_llm.delivery.events import AT_WORK, State
from lazy_llm.delivery.machine import Machine
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Reason, Why, kind_of, why
from lazy_llm.errors import describe
from lazy_llm.questions.request import Reply, Request
from lazy_llm.session import launching
from lazy_llm.session.adjuster import Adjuster
from lazy_llm.session.adjustments import Adjustment, Switch, Ticket
from lazy_llm.session.attachment import Attachment
from lazy_llm.session.driver import Attempted, Driver, Landed, News, Unanswered
from lazy_llm.session.events import (
    Asked,
    Background,
    Event,
    Held,
    Looked,
    Responded,
    Sent,
    Status,
    Stepped,
    Unsent,
    Warned,
)
from lazy_llm.session.follower import Follower
from lazy_llm.session.gauge import Gauged
from lazy_llm.session.loop import Loop
from lazy_llm.session.steering import NotAsked, NotRunning
from lazy_llm.system import log
from lazy_llm.system.clock import Clock
from lazy_llm.terminals.base import Backend, Terminal

LOOK_GAP_SECONDS = 0.03  # the least time between looks while output flows
BUSY_LOOK_GAP_SECONDS = 0.1

Listener = Callable[["Session", Event], None]


class Session:
    """Its state changes only on its loop, which never waits. Any thread may call a public method.

    Whatever touches the agent is an errand. Errands run in order on a second thread, and post their
    news back. The set of sessions gives `spec`, `cwd` and `config`, which count from the next
    launch.
    """

    def __init__(
        self,
        name: str,
        spec: Spec,
        cwd: Path,
        config: Config,
        backend: Callable[[], Backend],
        listeners: Sequence[Listener],
        clock: Clock,
    ) -> None:
        self.name, self.spec, self.cwd, self.config = name, spec, cwd, config
        self.status = Status()
        self.adapter: Adapter | None = None  # kept after it exits, for its responses
        self.request: Request | None = None
        self.unanswered = False
        self.attaching: Terminal | None = None
        self._backend, self._listeners, self._clock = backend, listeners, clock
        self._machine = Machine(config.stale_after)
        self._posted: dict[str, Prompt] = {}  # on their way to the loop
        self._prompts: dict[str, Prompt] = {}
        self._behind_turn: set[str] = set()
        self._driver: Driver | None = None
        self._placing: Future[None] | None = None  # the latest launch or attach
        self._errands = 0
        self._paused: Reason | None = None
        self._loop = Loop(f"session-{name}", clock, self._tick)
        self._hands = Loop(f"errands-{name}", clock)
        self._gauged, self._background = Gauged(), False
        self._arguments: Sequence[str] = ()  # for the next launch alone
        self._adjuster = Adjuster(self._machine, self._step, self._emit, self._attempt)
        self._activity: str | None = None
        self._follower = Follower(name, clock, lambda: self.adapter, self._hear_steps)

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def active(self) -> bool:
        return (
            bool(self._posted or self.attaching or self.status.queue)
            or self.state is not State.CLOSED
        )

    @property
    def terminal(self) -> Terminal:
        if terminal := self.status.terminal:
            return terminal
        raise NotRunning(f"{self.name} is not running")

    def conversation(self) -> Conversation:
        return self.adapter.conversation() if self.adapter else Fixed()

    def waiting(self) -> Status:
        """The status once all that has been asked so far has been heard."""
        return self._loop.ask(lambda: self.status)

    def placed(self) -> None:
        """Wait until it has its terminal, or has failed to get one. No send is waited for."""
        if placing := self._loop.ask(lambda: self._placing):
            self._loop.result(placing)

    def open(self, arguments: Sequence[str] = ()) -> None:
        def open() -> None:
            self._arguments = arguments
            self._step(e.OpenAsked())
            self._arguments = ()

        self._loop.tell(open)
        self.placed()

    def adjust(self, adjustment: Adjustment) -> None:
        """Prompts that are sent from now on wait for it, and are kept if it fails."""

        def adjust() -> None:
            self._adjuster.add(adjustment)
            if self._driver:
                self._driver.attachment.wake()
            elif self.state is State.CLOSED:
                self._adjuster.abandon(Why.EXITED("it is not running"))

        self._loop.ask(adjust)

    def pending(self) -> tuple[Adjustment, ...]:
        return self._loop.ask(lambda: self._adjuster.agenda.pending)

    def retire(self) -> bool:
        """Close an agent that we opened, if it is idle and holds no draft."""
        status, driver = self.waiting(), self._driver
        ours = status.terminal is not None and bool(status.terminal.tag)
        free = status.state is State.READY and not (status.queue or self.pending())
        if not (driver and ours and free):
            return False
        if not self._hands.ask(partial(launching.retire, driver.attachment)):
            return False
        self.close(Why.CLOSED(), patiently=True)
        return True

    def attach(self, terminal: Terminal) -> None:
        """It does not wait: `placed` does."""

        def connect(attachment: Attachment) -> Terminal:
            terminal.watch(attachment.hear)
            return terminal

        def attach() -> None:
            self._place(connect, "it could not be attached")
            self._step(e.Seen(State.OPENING, Why.STARTING("it is being attached")))

        self.attaching = terminal
        self._loop.tell(attach)

    def send(
        self,
        prompt: Prompt,
        first: bool = False,
        force: bool = False,
        now: bool = False,
        after: Sequence[Ticket] = (),
    ) -> None:
        """Once this returns, the prompt is on disk and cannot be lost.

        `after` is what the user had asked for by then, and had yet to hear the outcome of.
        """

        def queue() -> None:
            if failure := next((ticket.failure for ticket in after if ticket.failure), None):
                outbox.shelve(self._posted.pop(prompt.id), failure)
                self._emit(Unsent((prompt,), failure))
                return
            self._prompts[prompt.id] = prompt
            if not force and (self._machine.queue or self.state in AT_WORK):
                self._behind_turn.add(prompt.id)
            self._adjuster.admit(prompt.id, is_answer=first)
            joins = now and prompt.can_join
            self._step(e.Queued(prompt.id, first or (now and not joins), force, joins))
            del self._posted[prompt.id]
            self._note(f"prompt {prompt.id}: {'forced' if force else 'queued'}")

        prompt.agent, prompt.project, prompt.status, prompt.reason = (
            self.name,
            str(self.cwd),
            "waiting",
            "",
        )
        prompt.typed = None
        outbox.save(prompt)
        self._posted[prompt.id] = prompt
        self._loop.tell(queue)

    def pause(self, reason: Reason | None) -> None:
        """Keep prompts from a ready agent, which then counts as WAITING. None lets them go."""

        def pause() -> None:
            self._paused = reason
            if self._driver:
                self._driver.attachment.wake()

        self._loop.tell(pause)

    def withdraw(self, prompt_id: str) -> Prompt:
        """Take a prompt out of the queue. It stays in the outbox."""

        def withdraw() -> Prompt:
            if prompt_id not in self._machine.queue:
                raise outbox.Taken("that prompt has left the queue")
            if self._machine.in_flight and prompt_id == self._machine.queue[0]:
                raise outbox.Taken("that prompt is being sent")
            self._note(f"prompt {prompt_id}: taken out of the queue")
            self._step(e.Withdrawn(prompt_id))
            return self._forget(prompt_id)

        return self._loop.ask(withdraw)

    def move(self, prompt_id: str, by: int) -> None:
        self._loop.ask(lambda: self._step(e.Moved(prompt_id, by)))

    def press(self, keys: bytes) -> None:
        self._loop.tell(lambda: self._errand(lambda driver: driver.press(keys)))

    def interrupt(self) -> None:
        """It is for the turn that the user saw, and never for the prompt that waited behind it."""

        def interrupt() -> None:
            machine = self._machine
            self._note("the user interrupts")
            if (
                machine.in_flight
                and machine.queue[0] in self._behind_turn
                and self.state is State.READY
            ):
                self._emit(Warned(Why.TURN_OVER()))
            else:
                self._errand(Driver.interrupt)

        self._loop.tell(interrupt)

    def answer(self, request_id: str, reply: Reply) -> None:
        def answer() -> None:
            if (request := self.request) and request.id == request_id:
                self._note("the user answers")
                self._errand(lambda driver: driver.answer(request, reply))
            else:
                self._emit(Warned(Reason(str(NotAsked()))))

        self._loop.tell(answer)

    def close(self, reason: Reason, patiently: bool = False) -> None:
        """Stop following the agent. A send is cut short, or with `patiently` is waited for."""
        if patiently:
            self._hands.ask(lambda: None)
        self._loop.ask(lambda: self._close(reason))
        if patiently:
            self._hands.ask(lambda: None)
            self.waiting()

    def _tick(self) -> float | None:
        machine, now = self._machine, self._clock.now()
        if machine.deadline is not None and machine.deadline <= now:
            self._step(e.DeadlinePassed())
        gap = (
            BUSY_LOOK_GAP_SECONDS
            if self.state is State.BUSY and not machine.queue
            else LOOK_GAP_SECONDS
        )
        due = self._driver.due(gap) if self._driver and not self._errands else None
        if due is not None and due <= now:
            self._errand(Driver.look, wakes=False)
            due = None
        return min((at for at in (due, machine.deadline) if at is not None), default=None)

    def _run(self, work: Callable[[], Callable[[], None]], failed: Callable[[str], None]) -> None:
        """The work runs beside the loop, and gives what the loop is to do next."""

        def run() -> None:
            try:
                then = work()
            except Exception as error:
                log.failure(f"{self.name}: an errand", error)
                then = partial(failed, describe(error))
            self._loop.post(lambda: finish(then))

        def finish(then: Callable[[], None]) -> None:
            self._errands -= 1
            then()

        self._errands += 1
        self._hands.post(run)

    def _errand(
        self,
        errand: Callable[[Driver], Sequence[News]],
        failure: Callable[[Reason], News] = Warned,
        wakes: bool = True,
    ) -> None:
        if (driver := self._driver) is None:
            self._hear(None, [failure(Why.EXITED("it is not running"))])
            return

        def work() -> Callable[[], None]:
            try:
                return partial(self._hear, driver, errand(driver))
            finally:
                if wakes:
                    driver.attachment.wake()

        self._run(work, lambda problem: self._hear(driver, [failure(Reason(problem))]))

    def _place(self, connect: Callable[[Attachment], Terminal], problem: str) -> None:
        placing = self._placing = Future()
        attachment = Attachment(
            self.spec, self.cwd, self._clock, lambda: self._loop.post(lambda: None)
        )
        attachment.written, self._follower.since = self._follower.poke, self._clock.wall()
        settle = self.attaching is not None  # its caller is about to use its state

        def work() -> Callable[[], None]:
            attachment.follow(connect(attachment))
            driver = Driver(attachment)
            return partial(placed, driver, driver.look(settle=True) if settle else [])

        def placed(driver: Driver, news: list[News]) -> None:
            if self._placing is placing:
                self._driver, self.adapter = driver, attachment.adapter
                self._step(e.DeadlinePassed())  # for the new status, and any send that was forced
                self._hear(driver, news)
            else:  # it was closed meanwhile
                self._hands.post(driver.release)
            done()

        def failed(cause: str) -> None:
            if self._placing is placing:
                self._close(Why.NOT_STARTED(f"{problem}: {cause}"))
            done()

        def done() -> None:
            self.attaching = None
            placing.set_result(None)

        self._run(work, failed)

    def _hear(self, driver: Driver | None, news: Sequence[News]) -> None:
        for one in news:
            current = driver is not None and driver is self._driver
            if driver and current:
                self.adapter = driver.attachment.adapter
            match one:
                case e.Seen() | e.Exited() | Asked() | Gauged() | Looked() if not current:
                    pass
                case e.Seen(State.READY) if self._paused:
                    self._step(e.Seen(State.WAITING, self._paused))
                case e.Seen():
                    self._step(one)
                case e.Exited(reason):
                    self._close(Reason(reason, why(reason)))
                case Asked(request):
                    self._ask(request)
                case Gauged():
                    self._gauged = one  # published with the state, which follows
                case Attempted(adjustment, outcome):
                    switched = isinstance(adjustment, Switch) and isinstance(outcome, e.Delivered)
                    self.unanswered = self.unanswered and not switched
                    self._adjuster.land(adjustment, outcome)
                case Background(working):
                    self._background = working and current
                    self._emit(one)
                case Looked():
                    self._follower.poke(idle=self.state is State.READY)
                    self._emit(one)
                    self._adjuster.advance()
                case Landed(outcome, caveat):
                    self._land(outcome, caveat)
                    if driver and not current and isinstance(outcome, e.Failed):
                        self._await_last_record(driver)
                case Prompt():
                    self.send(one, first=True)
                case Unanswered():
                    self.unanswered = True
                case _:
                    self.unanswered = self.unanswered and not isinstance(one, Responded)
                    self._emit(one)

    def _attempt(self, adjustment: Adjustment, idle: bool) -> None:
        self._errand(
            lambda driver: driver.adjust(adjustment, idle),
            lambda reason: Attempted(adjustment, e.Failed(reason)),
            wakes=False,  # each look leads to an attempt
        )

    def _hear_steps(self, stepped: Stepped, activity: str | None) -> None:
        def hear() -> None:
            self._activity = activity
            if stepped.steps:
                self._emit(stepped)
            self._publish(e.DeadlinePassed())

        self._loop.post(hear)

    def _await_last_record(self, driver: Driver) -> None:
        """An agent that is closed in mid-send may record the prompt as it exits."""

        def work() -> Callable[[], None]:
            return partial(self._hear, driver, driver.reconcile())

        if adapter := driver.attachment.adapter:
            look = partial(self._run, work, lambda _: None)
            adapter.seat.process.on_exit(partial(self._loop.post, look))

    def _ask(self, request: Request | None) -> None:
        if request != self.request:
            self.request = request
            self._emit(Asked(request))

    def _close(self, reason: Reason) -> None:
        if driver := self._driver:
            driver.attachment.cancel(reason)
            self._errand(Driver.release)
        if self.state is State.OPENING and not (self._machine.queue or self.pending()):
            self._emit(Warned(reason))
        self._driver = self._placing = self._paused = None
        self._gauged, self._background = Gauged(), False
        self._follower.poke(idle=True)
        self._ask(None)
        self._step(e.Exited(reason))
        self._adjuster.abandon(reason)

    def _land(self, outcome: e.Outcome, caveat: str | None = None) -> None:
        prompt = self._prompts[self._machine.queue[0]]
        self._note(f"prompt {prompt.id}: {_named(outcome)}")
        if isinstance(outcome, e.Delivered):
            self.unanswered = False
            with log.swallowing("removing a sent prompt", OSError):
                outbox.remove(prompt)
        self._step(outcome, caveat)

    def _step(self, event: e.Event, caveat: str | None = None) -> None:
        self._machine.stale_after = self.config.stale_after
        effects = self._machine.step(event, self._clock.now())
        for effect in effects:  # first, so that whoever hears of the new state finds them listed
            if isinstance(effect, e.Shelve):
                for prompt_id in effect.prompts:
                    outbox.shelve(self._prompts[prompt_id], effect.reason)
                    self._note(f"prompt {prompt_id}: unsent ({kind_of(effect.reason)})")
        self._publish(event)
        for effect in effects:
            match effect:
                case e.Launch():
                    spec, config, backend = self.spec, self.config, self._backend
                    start = partial(launching.start, spec, config, backend, self._arguments)
                    self._place(start, Why.NOT_STARTED.value)
                case e.Deliver(prompt_id):
                    self._deliver(self._prompts[prompt_id], effect)
                case e.Release(prompt_id):
                    self._emit(Sent(self._forget(prompt_id), caveat))
                case e.Shelve(prompt_ids, reason):
                    self._emit(Unsent(tuple(map(self._forget, prompt_ids)), reason))
                case e.ReportHold(hold):
                    self._emit(Held(hold))

    def _deliver(self, prompt: Prompt, order: e.Deliver) -> None:
        def send(driver: Driver) -> list[News]:
            news = driver.send(prompt, order, lambda one: self._loop.ask(partial(self._emit, one)))
            match news:
                case [Landed(e.Deferred(hold))] if order.force:
                    news.append(_not_forced(hold))
            return news

        if self._driver is None and self.state is State.OPENING:  # forced while it is launched
            self._loop.post(lambda: self._land(e.Deferred(Why.STARTING())))
            self._emit(_not_forced(Why.STARTING()))
        else:
            self._errand(send, lambda reason: Landed(e.Failed(reason)))

    def _forget(self, prompt_id: str) -> Prompt:
        self._behind_turn.discard(prompt_id)
        return self._prompts.pop(prompt_id)

    def _publish(self, cause: e.Event) -> None:
        machine, before = self._machine, self.status
        queue = tuple(self._prompts[prompt_id] for prompt_id in machine.queue)
        terminal = self._driver.attachment.terminal if self._driver else None
        activity = self._activity if machine.state in AT_WORK else None
        self.status = Status(
            machine.state,
            machine.hold,
            queue,
            machine.in_flight,
            terminal,
            activity,
            self._gauged.vitals,
            self._gauged.modes,
            self._background,
        )
        if (before.state, why(before.hold)) != (machine.state, why(machine.hold)):
            hold = f" (hold: {kind_of(machine.hold)})" if machine.hold else ""
            self._note(f"{machine.state.value}{hold}, after: {_named(cause)}")
        if self.status != before:
            self._emit(self.status)

    def _note(self, words: str) -> None:
        log.logger.info("%s: %s", self.name, words)

    def _emit(self, event: Event) -> None:
        if isinstance(event, Warned):
            self._note(f"warning ({kind_of(event.reason)})")
        for listener in self._listeners:
            with log.swallowing(f"{self.name}: a listener", Exception):
                listener(self, event)


def _not_forced(hold: str) -> Warned:
    return Warned(Why.NOT_FORCED(f"{Why.NOT_FORCED.value}: {hold}"))


def _named(event: e.Event) -> str:
    """For the log, which takes no words that might quote the user or the agent."""
    match event:
        case e.Exited(reason) | e.Failed(reason) | e.Deferred(reason):
            return f"{type(event).__name__} ({kind_of(reason)})"
        case e.Queued(prompt) | e.Withdrawn(prompt):
            return f"{type(event).__name__} {prompt}"
    return type(event).__name__
