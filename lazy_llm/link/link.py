"""One agent: runs its state machine on one thread, and carries out the effects."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.base import Agent, Sight
from lazy_llm.agents.registry import Spec, specs
from lazy_llm.config import Config
from lazy_llm.conversation.turns import Conversation, Fixed
from lazy_llm.delivery import events as e
from lazy_llm.delivery import outbox
from lazy_llm.delivery.events import State
from lazy_llm.delivery.machine import Machine
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError, describe
from lazy_llm.link import checks, courier
from lazy_llm.link.attachment import Attachment, NoResponse
from lazy_llm.link.launching import launch_for
from lazy_llm.link.listener import Listener
from lazy_llm.link.lookout import REDRAW_SECONDS, Lookout
from lazy_llm.link.worker import Worker
from lazy_llm.questions.request import Reply, Request
from lazy_llm.system import storage
from lazy_llm.terminals.base import Backend, Terminal, TerminalGone

LOOK_GAP_SECONDS = 0.03  # the least time between looks while output flows
BUSY_LOOK_GAP_SECONDS = 0.1
ATTACH_SECONDS = 0.5
NO_RESPONSE = "the turn ended with no response, as after an error or an interrupt; :Llm scrape pulls its screen"


class Link:
    """Public methods may be called from any other thread. Those that send or type do not wait for this one.

    Jobs that leave the terminal alone are quick, so the queue can be seen and changed while a prompt is in flight.
    """

    def __init__(
        self, name: str, spec: Spec, cwd: Path, config: Config, backend: Callable[[], Backend], listener: Listener
    ) -> None:
        self.name, self.spec, self.cwd, self.config = name, spec, cwd, config
        self.attachment: Attachment | None = None
        self.agent: Agent | None = None  # kept after it exits, so that its responses stay within reach
        self.request: Request | None = None
        self.machine = Machine(config.stale_after)
        self._backend, self._listener = backend, listener
        self._prompts: dict[str, Prompt] = {}
        self._lookout = Lookout()
        self.unanswered = False  # our latest prompt got no response; not every transcript keeps such a turn
        self._expecting = False
        self._interrupted = False  # by the user, who then needs no word that there was no response
        self._check: checks.Check | None = None
        self._paused: str | None = None
        self._dirty = False
        self._looked_at = 0.0
        self._again_at: float | None = None
        self._published: object = None
        self._worker = Worker(f"link-{name}", lambda error: listener.warned(self, describe(error)), self._tick)

    @property
    def state(self) -> State:
        return self.machine.state

    @property
    def pending(self) -> bool:
        """Whether it has prompts, counting one that its thread has not got to yet."""
        return bool(self._prompts)

    @property
    def terminal(self) -> Terminal:
        if attachment := self.attachment:
            return attachment.terminal
        raise LlmError(f"{self.name} is not running")

    def conversation(self) -> Conversation:
        return self.agent.conversation() if self.agent else Fixed()

    def waiting(self) -> list[Prompt]:
        return [prompt for name in list(self.machine.queue) if (prompt := self._prompts.get(name))]

    def sync(self) -> None:
        """Wait for what has been asked of it so far, but not for a prompt's confirmation."""
        self._worker.submit(lambda: None, quick=True).result()

    def open(self) -> None:
        self._worker.submit(lambda: self._step(e.OpenAsked()), quick=True).result()

    def attach(self, terminal: Terminal) -> None:
        def attach() -> None:
            attachment = Attachment(self.spec, self.cwd, self._wake)
            terminal.watch(attachment.hear)
            self._follow(attachment, terminal)
            self._step(e.Seen(State.OPENING, "it is being attached"))
            self._look()
            if self._again_at and (wait := self._again_at - time.monotonic()) < ATTACH_SECONDS:
                time.sleep(max(0, wait))  # the caller is about to use its state, so let that settle
                self._look()

        self._worker.submit(attach).result()

    def send(self, prompt: Prompt, first: bool = False, force: bool = False) -> None:
        """Once this returns, the prompt is on disk and cannot be lost."""
        prompt.agent, prompt.project, prompt.status, prompt.reason = self.name, str(self.cwd), "waiting", ""
        outbox.save(prompt)
        self._prompts[prompt.id] = prompt
        self._worker.run_or_post(lambda: self._step(e.Queued(prompt.id, first, force)), quick=True)

    def pause(self, why: str | None) -> None:
        """Keep prompts from a ready agent, which then counts as WAITING. None lets them go again."""

        def pause() -> None:
            self._paused, self._dirty = why, True

        self._worker.run_or_post(pause, quick=True)

    def withdraw(self, prompt_id: str) -> Prompt:
        """Take a prompt out of the queue. It stays in the outbox."""

        def withdraw() -> Prompt:
            if prompt_id not in self.machine.queue:
                raise LlmError("that prompt has left the queue")
            if self.machine.in_flight and prompt_id == self.machine.queue[0]:
                raise LlmError("that prompt is being sent")
            self._step(e.Withdrawn(prompt_id))
            return self._prompts.pop(prompt_id)

        return self._worker.submit(withdraw, quick=True).result()

    def move(self, prompt_id: str, by: int) -> None:
        self._worker.submit(lambda: self._step(e.Moved(prompt_id, by)), quick=True).result()

    def press(self, keys: bytes) -> None:
        self._at_keyboard(lambda attachment, _: attachment.terminal.press(keys))

    def interrupt(self) -> None:
        def interrupt(attachment: Attachment, agent: Agent) -> None:
            if self.state in courier.AT_WORK:  # an interrupt just before this one may have ended the turn
                check = checks.stopped(agent, self.spec.name)
                with suppress(NoResponse):  # the check names the cause
                    agent.interrupt(attachment.screen_that)
                self._check, self._dirty = check.from_now(), True
                self._interrupted = True

        self._at_keyboard(interrupt)

    def answer(self, request_id: str, reply: Reply) -> None:
        def answer() -> None:
            with storage.locked(self.terminal.key):
                self._look(advance=False)
                request = self.request if self.request and self.request.id == request_id else None
                if not (
                    request
                    and self.agent
                    and self.attachment
                    and self.attachment.wait(lambda sight: sight.request == request, REDRAW_SECONDS)
                ):
                    raise LlmError("it no longer asks that, so the answer was not sent")
                text = self.agent.answer(request, reply, self.attachment.screen_that)
            self._lookout.answered()
            self._check, self._dirty = checks.answered(self.agent, request).from_now(), True
            if text:
                self.send(Prompt(text=text), first=True)

        self._worker.post(answer)

    def detach(self, reason: str) -> None:
        self._worker.submit(lambda: self._close(reason)).result()

    def _at_keyboard(self, act: Callable[[Attachment, Agent], None]) -> None:
        def job() -> None:
            self._look()
            if not (self.attachment and self.agent and self.attachment.has_keyboard()):
                raise LlmError("it is not running, so the key was not sent")
            act(self.attachment, self.agent)

        self._worker.post(job)

    def _wake(self) -> None:
        if not self._dirty:
            self._dirty = True
            self._worker.post(lambda: None)

    def _look_due(self) -> float | None:
        gap = BUSY_LOOK_GAP_SECONDS if self.state is State.BUSY and not self.machine.queue else LOOK_GAP_SECONDS
        return None if not self.attachment else self._looked_at + gap if self._dirty else self._again_at

    def _tick(self) -> float | None:
        if (due := self._look_due()) is not None and due <= time.monotonic():
            self._look()
        if (deadline := self.machine.deadline) is not None and deadline <= time.monotonic():
            self._step(e.DeadlinePassed())
        return min((at for at in (self._look_due(), self.machine.deadline) if at is not None), default=None)

    def _follow(self, attachment: Attachment, terminal: Terminal) -> None:
        attachment.follow(terminal)
        self.attachment, self.agent, self._lookout, self._dirty = attachment, attachment.agent, Lookout(), True

    def _look(self, advance: bool = True) -> None:
        if (attachment := self.attachment) is None:
            return
        self._dirty, self._again_at = False, None
        try:
            sight = attachment.look()
            self.agent = attachment.agent
            seen, finished, again = self._lookout.review(self.agent, sight, self.state)
        except TerminalGone:
            words = attachment.terminal.last_words() if self.state is State.OPENING else ""
            last = re.sub(r"\s+", " ", words).strip()[-300:]
            self._close(f"it exited, saying: {last}" if last else "it exited")
            return
        finally:
            self._looked_at = time.monotonic()
        request, patience = self._lookout.request(sight)
        waits = (again, patience, self._follow_up(sight))
        self._again_at = min((self._looked_at + wait for wait in waits if wait is not None), default=None)
        self._ask(request)
        if finished:
            self._expecting = self.unanswered = False
            for turn in finished:
                self._listener.responded(self, turn)
        elif self._expecting and seen.state is State.READY:
            self._expecting, self.unanswered = False, not self._lookout.unrecorded
            if self.unanswered and not self._interrupted:
                self._listener.warned(self, NO_RESPONSE)
        if self._paused and seen.state is State.READY:
            seen = e.Seen(State.WAITING, self._paused)
        if advance:
            self._step(seen)
        else:
            self._dirty = True

    def _follow_up(self, sight: Sight) -> float | None:
        """How much longer our last key has to show its effect."""
        if self._check and not self._check.passes(sight):
            if (left := self._check.due - self._looked_at) > 0:
                return left
            self._listener.warned(self, self._check.complaint())
        self._check = None
        return None

    def _ask(self, request: Request | None) -> None:
        if request != self.request:
            self.request = request
            self._listener.asked(self, request)

    def _close(self, reason: str) -> None:
        if attachment := self.attachment:
            self.attachment = None
            attachment.release()
        if self.state is State.OPENING and not self.machine.queue:
            self._listener.warned(self, reason)
        self._paused, self._expecting, self._check = None, False, None
        self._ask(None)
        self._step(e.Exited(reason))

    def _step(self, event: e.Event) -> None:
        effects = self.machine.step(event, time.monotonic())
        for effect in effects:  # first, so that whoever hears of the new state finds them listed as unsent
            if isinstance(effect, e.Shelve):
                for prompt_id in effect.prompts:
                    outbox.shelve(self._prompts[prompt_id], effect.reason)
        now = (self.state, tuple(self.machine.queue), self.machine.hold)
        if now != self._published:
            self._published = now
            self._listener.changed(self)
        for effect in effects:
            match effect:
                case e.Launch():
                    self._launch()
                case e.Deliver(prompt_id, force):
                    self._deliver(self._prompts[prompt_id], force)
                case e.Release(prompt_id):
                    self._listener.delivered(self, self._prompts.pop(prompt_id))
                case e.Shelve(prompt_ids, reason):
                    self._listener.shelved(self, [self._prompts.pop(prompt_id) for prompt_id in prompt_ids], reason)
                case e.ReportHold(hold):
                    self._listener.held(self, hold)

    def _launch(self) -> None:
        try:
            if self.spec.name not in specs(self.config):
                raise LlmError(f"the `agents` option has no command for {self.spec.name!r}")
            if not self.spec.installed():
                raise LlmError(f"{self.spec.command[0]!r} is not an executable; set agents.{self.spec.name}.cmd")
            backend, attachment = self._backend(), Attachment(self.spec, self.cwd, self._wake)
            launch = launch_for(self.spec, backend.shows_styles)
            self._follow(
                attachment, backend.start(launch, self.cwd, self.config.split, self.spec.tag(), attachment.hear)
            )
        except Exception as error:
            self._close(f"it could not be started: {describe(error)}")

    def _deliver(self, prompt: Prompt, force: bool) -> None:
        outcome: e.Outcome = e.Deferred("it is not running")
        try:
            if self.attachment:
                with self._worker.errand():
                    outcome = courier.deliver(self.attachment, prompt, force)
        except Exception as error:  # whatever went wrong, the machine needs an outcome and the prompt a home
            outcome = e.Failed(describe(error))
        if isinstance(outcome, e.Delivered):
            self._expecting, self.unanswered, self._interrupted = outcome.starts_turn, False, False
            with suppress(OSError):
                outbox.remove(prompt)
        elif force and isinstance(outcome, e.Deferred):
            self._listener.warned(self, f"a send cannot be forced now: {outcome.hold}")
        self._dirty = True
        self._step(outcome)
