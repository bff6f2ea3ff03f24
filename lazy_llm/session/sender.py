"""Getting one prompt into an agent: check, paste once, submit, confirm."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lazy_llm.agents.contract import Adapter, Images, SendPlan, Steering
from lazy_llm.agents.observation import Observation
from lazy_llm.delivery import outbox
from lazy_llm.delivery.events import AT_WORK, Deferred, Delivered, Failed, Outcome, State
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.delivery.text import drawn, pieces
from lazy_llm.errors import describe
from lazy_llm.session import attaching, steering
from lazy_llm.session.attachment import Attachment
from lazy_llm.session.events import Sending
from lazy_llm.session.readiness import obstacle
from lazy_llm.session.receipts import Receipt, left_the_box
from lazy_llm.system import log
from lazy_llm.terminals.base import TerminalGone

CONFIRM_SECONDS = 15.0
CONFIRM_SECONDS_PER_MB = 60.0
RECORD_SECONDS = 2.0  # how long the agent has to record a prompt, before we ask why it has not
COMMAND_SECONDS = 0.4  # how long a command has to start a turn or open a menu
TYPING_SECONDS = 0.05  # how long a person's key may take to show
AWAIT_SECONDS = 2.0  # how long a listener may keep Enter back
ENTER_REPEATS = 2
SHORT_CHARS = 100  # no box folds one line of this length
HINT_CHARS = 3  # what follows a command is the agent's hint, and no stray key, if it is this long
COMMAND = re.compile(r"( *[/$]\S+ )(\s*\S.*)", re.DOTALL)  # its name, and its arguments
IN_THE_BOX = "so it was not submitted; it may still be in the input box"
LOOK_FIRST = "look at the agent before you resend it"

Test = Callable[[Observation], bool]


class _GiveUp(Exception):
    def __init__(self, kind: Why, words: str = "") -> None:
        self.reason = kind(words)


def _stop_at_dialog(seen: Observation) -> None:
    if seen.state is State.WAITING:
        raise _GiveUp(Why.UNSUBMITTED, f"{obstacle(seen)} since the paste, {IN_THE_BOX}")


def _has_changed(draft: str, seen: Observation) -> bool:
    return seen.state is State.WAITING or (seen.state is not None and seen.draft != draft)


class Sender:
    """An outcome of None means that the agent is at work and has yet to record the prompt.

    Its owner then asks `arrived` at each look, and calls `conclude` once the work is over.
    """

    plan: SendPlan
    _receipt: Receipt

    def __init__(
        self,
        attachment: Attachment,
        adapter: Adapter,
        prompt: outbox.Prompt,
        announce: Callable[[Sending], None],
        force: bool = False,
        now: bool = False,
        stored: bool = True,
    ) -> None:
        """With `now` it may join a running turn. A command of our own is not `stored`."""
        self._now, self._stored, self._joins = now and prompt.can_join, stored, False
        self._attachment, self._adapter, self._announce = attachment, adapter, announce
        self._prompt, self._force = prompt, force
        self._typed = prompt  # with what the agent writes for its images
        self._clock, self._terminal = attachment.clock, attachment.terminal
        self._seconds = CONFIRM_SECONDS + CONFIRM_SECONDS_PER_MB * len(prompt.text) / 1e6
        self._patience = self._seconds + adapter.stall_seconds
        self._before = self._entered = attachment.last  # the looks at the paste and at the Enter
        self._pasted = self._was_in_box = self._worked = False
        self._repeats = ENTER_REPEATS

    def send(self) -> Outcome | None:
        if self._adapter.scraped:  # it may have no model to wait for, and act at once
            self._await_listeners()
        with self._terminal.lock():
            try:
                seen = self._before = self._entered = self._attachment.look()
            except TerminalGone:
                return Deferred(self._attachment.cancelled or Why.EXITED())
            forced = (
                self._force and seen.state is not State.WAITING and seen.why is not Why.UNREADABLE
            )
            self._joins = self._now and seen.state is State.BUSY
            hold = steering.unsteerable(self._adapter, seen) if self._joins else obstacle(seen)
            if hold and not forced:
                return Deferred(hold)
            return self._attempt(self._type)

    def conclude(self) -> Outcome | None:
        with self._terminal.lock():
            return self._attempt(self._confirm)

    def abandon(self) -> Outcome:
        """The agent has gone, but its record is still there."""
        with log.swallowing("a last receipt", Exception):
            if self._pasted and self._prompt.kind == "text" and self.arrived(Observation(None)):
                return Delivered()
        gone = self._attachment.cancelled or Why.EXITED()
        doubt = f"{gone} during the send, so the prompt may have arrived"
        return Failed(Why.UNCONFIRMED(doubt) if self._pasted else gone)

    def arrived(self, seen: Observation) -> bool:
        recorded = self._receipt.recorded(self._prompt, self.plan, self._entered, seen)
        if recorded is None:  # a suspended agent is WAITING too, but may not have read a thing
            return left_the_box(seen, self._was_in_box) and self._attachment.has_keyboard()
        return recorded

    def _note(self, stage: str) -> None:
        log.logger.info("%s: prompt %s: %s", self._attachment.spec.name, self._prompt.id, stage)

    def _attempt(self, stage: Callable[[], Outcome | None]) -> Outcome | None:
        try:
            return stage()
        except _GiveUp as error:
            return Failed(error.reason)
        except TerminalGone:
            return self.abandon()
        except Exception as error:
            log.failure(f"prompt {self._prompt.id}", error)
            doubt = f"{describe(error)}; the prompt may have arrived"
            return Failed(Why.UNCONFIRMED(doubt) if self._pasted else Reason(describe(error)))

    def _type(self) -> Outcome | None:
        prompt, seen, now = self._prompt, self._before, self._clock.wall()
        attaching.check(prompt, type(self._adapter), self._attachment.spec.name)
        self._receipt = Receipt(self._adapter, now)
        prompt.status, prompt.typed = "sending", self._receipt.typed
        if self._stored:
            outbox.save(prompt, durable=False)
        plan = self.plan = self._plan(seen)
        self._remember(seen)
        if plan.before:
            self._terminal.press(plan.before)
        if plan.paste is None:
            self._pasted = True
            self._announce(Sending(now))
        elif prompt.kind != "text":
            return self._command(plan.paste)
        elif plan.piece:
            self._paste_pieces(plan.paste, plan.piece)
            self._submit(self._holds)
        elif self._in_one_step(seen):
            self._paste(plan.paste, plan.key)
            self._announce(Sending(now))  # after it, so that no listener slows the send
        else:
            self._paste(plan.paste)
            self._submit(self._holds)
        return self._join() if self._joins else self._confirm()

    def _plan(self, seen: Observation) -> SendPlan:
        adapter = self._adapter
        if self._joins and isinstance(adapter, Steering):
            return adapter.steer(self._prompt, seen, self._attachment)
        if not (attaching.named(self._prompt) and isinstance(adapter, Images)):
            return adapter.plan(self._prompt, seen, self._attachment)
        attached = attaching.Attaching(self._prompt, adapter, adapter.seat, self._attachment)
        self._typed, seen = attached.prompt, self._attachment.look()
        _stop_at_dialog(seen)
        return attached.adapt(adapter.plan(self._typed, seen, self._attachment))

    def _in_one_step(self, seen: Observation) -> bool:
        """Not where a person's key could join it, nor where only the box can show its arrival."""
        if self._joins:  # a dialog may open at any moment, and would take the Enter
            return False
        if self.plan.delay is not None or seen.screen.attended:
            return False
        if self.plan.receipt:
            return self._receipt.recorded(self._prompt, self.plan, seen, seen) is not None
        return self._receipt.readable

    def _remember(self, seen: Observation) -> None:
        now, attachment = self._clock.wall(), self._attachment
        self._entered, text = seen, self._typed.text
        attachment.context = replace(
            attachment.context,
            active_at=now,
            sent=text,
            sent_at=now,
            entered=seen.screen,
            sending=True,
        )

    def _paste(self, text: str, then: bytes = b"") -> None:
        self._pasted = True
        self._terminal.paste(text, then)
        self._note("pasted and submitted" if then else "pasted")

    def _paste_pieces(self, text: str, size: int) -> None:
        """Two that are read together would count as one paste, so each must show first."""
        for piece in pieces(text, size):
            before = self._attachment.last.draft
            self._paste(piece)
            self._attachment.wait(partial(_has_changed, before), RECORD_SECONDS)
            _stop_at_dialog(self._attachment.last)

    def _holds(self, seen: Observation) -> bool:
        return self.plan.holds(seen, self.plan.paste or self._typed.text)

    def _await_box(self, holds: Test) -> Observation:
        """A half-drawn screen, as in a resize, tells nothing of where an Enter would land."""
        deadline, draft = self._clock.now() + self._patience, ""
        while not self._attachment.wait(
            lambda seen: seen.state is State.WAITING or holds(seen), RECORD_SECONDS
        ):
            seen = self._attachment.last
            unreadable = seen.why is Why.UNREADABLE
            if self._force and not unreadable and (self._before.draft or not seen.draft):
                break
            if seen.draft and seen.draft == draft:
                raise _GiveUp(
                    Why.UNSUBMITTED, f"something else was typed along with it, {IN_THE_BOX}"
                )
            if self._clock.now() >= deadline:
                raise _GiveUp(Why.UNSUBMITTED)
            draft = seen.draft
        return self._attachment.last

    def _await_listeners(self) -> None:
        self._announce(sending := Sending(self._clock.wall()))
        for event in sending.awaited:
            self._clock.wait(event, AWAIT_SECONDS)

    def _submit(self, holds: Test) -> None:
        if not self._adapter.scraped:
            self._await_listeners()
        seen = self._await_box(holds)
        if delay := max(self.plan.delay or 0.0, TYPING_SECONDS if seen.screen.attended else 0.0):
            self._clock.sleep(delay)
            seen = self._await_box(holds)
        _stop_at_dialog(seen)
        self._was_in_box = holds(seen)
        self._enter(seen)

    def _enter(self, seen: Observation) -> None:
        self._remember(seen)
        if keys := self.plan.press(seen) if self.plan.press else self.plan.key:
            self._terminal.press(keys)
        self._note("submitted")

    def _enter_again(self, seen: Observation) -> None:
        """Only for an Enter that was dropped: a hook that blocked the prompt would run again."""
        if (
            self._repeats
            and not self._worked
            and self.plan.repeats
            and self.plan.repeats(self._entered, seen)
        ):
            self._repeats -= 1
            self._enter(seen)

    def _check_refusal(self, seen: Observation, in_box: bool) -> None:
        if seen.state is State.READY and self.plan.refusal and (reason := self.plan.refusal(seen)):
            if in_box and self.plan.erase:
                self._terminal.press(self.plan.erase)
            raise _GiveUp(Why.BLOCKED, f"{Why.BLOCKED.value}: {reason}")

    def _join(self) -> Outcome | None:
        """Once it has left the box, the agent may keep it until its model is next asked."""
        deadline = self._clock.now() + self._patience

        def taken(seen: Observation) -> bool:
            return seen.state in (State.READY, State.WAITING) or (
                seen.state is State.BUSY and not self._holds(seen)
            )

        while not self._attachment.wait(taken, RECORD_SECONDS):
            seen = self._attachment.last
            if self.arrived(seen):
                return Delivered()
            if self._clock.now() >= deadline:
                raise self._stuck() if seen.state else self._unconfirmed()
            if seen.state is State.BUSY:
                self._enter_again(seen)
        seen = self._attachment.last
        if seen.state is State.READY:
            return self._confirm()
        self._worked = True
        return Delivered() if self.arrived(seen) else None

    def _confirm(self) -> Outcome | None:
        deadline = self._clock.now() + (0.0 if self._worked else self._patience)
        while not self._attachment.wait(self.arrived, RECORD_SECONDS):
            seen = self._attachment.last
            if seen.working or (seen.state in AT_WORK and (self._force or self._worked)):
                self._worked = True
                self._note("not yet on record")
                return None
            if seen.state is State.WAITING:
                raise _GiveUp(
                    Why.UNCONFIRMED,
                    f"{Why.UNCONFIRMED.value}, and now {obstacle(seen)}; {LOOK_FIRST}",
                )
            in_box = seen.state is State.READY and self._holds(seen)
            self._check_refusal(seen, in_box)
            if self._joins and self._worked and seen.state is State.READY:
                raise self._untaken(in_box)
            if in_box:  # it has drawn our text, so it is not stalled
                deadline = min(deadline, self._clock.now() + self._seconds)
            if self._clock.now() >= deadline or (self._force and seen.state is None):
                raise self._stuck() if in_box and seen.draft else self._unconfirmed()
            if in_box:
                self._enter_again(seen)
        return Delivered()

    def _cause(self) -> str:
        return steering.cause(self._attachment, self._adapter, "submit", self.plan.key)

    def _stuck(self) -> _GiveUp:
        what = "prompt" if self._prompt.kind == "text" else "command"
        return _GiveUp(Why.STUCK, f"the {what} stayed in the input box: {self._cause()}")

    def _untaken(self, in_box: bool) -> _GiveUp:
        """An interrupt makes some agents drop what they had yet to take, or hand it back."""
        if in_box and self.plan.erase:
            self._terminal.press(self.plan.erase)
        elif self._attachment.last.draft:
            return _GiveUp(Why.UNTAKEN, f"{Why.UNTAKEN.value}, which may be back in its input box")
        return _GiveUp(Why.UNTAKEN, Why.UNTAKEN.value + f"; {LOOK_FIRST}" * (not in_box))

    def _unconfirmed(self) -> _GiveUp:
        cause = "" if self.plan.key == self._adapter.defaults["submit"] else f" ({self._cause()})"
        return _GiveUp(Why.UNCONFIRMED, f"{Why.UNCONFIRMED.value}{cause}; {LOOK_FIRST}")

    def _command(self, text: str) -> Outcome:
        """A command may leave no record, so the proof is that it entered the box and left it."""
        holds = self._paste_command(text)
        if self._prompt.kind == "insert":
            if self._await_box(holds).state is State.WAITING:
                raise _GiveUp(Why.UNSUBMITTED)
            return Delivered(starts_turn=False)
        self._submit(holds)
        deadline = self._clock.now() + self._patience

        def taken(seen: Observation) -> bool:
            return seen.state in AT_WORK or not (holds(seen) or seen.why is Why.UNREADABLE)

        with suppress(TerminalGone):  # as /exit intends
            while not self._attachment.wait(taken, RECORD_SECONDS):
                seen = self._attachment.last
                self._check_refusal(seen, True)
                if self._clock.now() > deadline:
                    raise self._stuck()
                # On an unchanged screen the Enter may be unread, and a second would land in a menu.
                if seen.state is State.READY and seen.screen != self._entered.screen:
                    self._enter_again(seen)
            self._attachment.wait(lambda seen: seen.state in AT_WORK, COMMAND_SECONDS)
        return Delivered(starts_turn=False)

    def _paste_command(self, text: str) -> Test:
        """A box folds a long paste into a token, and a name inside one is no command."""
        split = COMMAND.fullmatch(text)
        if not (split and self._adapter.folded and ("\n" in text or len(text) > SHORT_CHARS)):
            self._paste(text)
            return lambda seen: self._holds_command(seen, text)
        name, arguments = split.groups()
        self._paste(name)
        if self._await_box(lambda seen: self._holds_command(seen, name)).state is State.WAITING:
            raise _GiveUp(Why.UNSUBMITTED)
        self._paste(arguments)

        def holds(seen: Observation) -> bool:
            rest = seen.draft.strip().removeprefix(name.strip()).strip()
            return self.plan.holds(seen, text) or self.plan.holds(
                replace(seen, draft=rest), arguments
            )

        return holds

    def _holds_command(self, seen: Observation, text: str) -> bool:
        shown, ours = drawn(seen.draft), drawn(text)
        hinted = shown.startswith(ours) and len(shown) >= len(ours) + HINT_CHARS
        return self.plan.holds(replace(seen, draft=text) if hinted else seen, text)
