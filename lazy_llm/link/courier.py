"""Getting one prompt into an agent: check, paste once, submit, confirm."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import suppress

from lazy_llm.agents.base import Agent, Sight
from lazy_llm.conversation.turns import NotUnderstood, Unrecorded
from lazy_llm.delivery import machine, outbox
from lazy_llm.delivery.events import Deferred, Delivered, Failed, Outcome, State
from lazy_llm.errors import LlmError, describe
from lazy_llm.link import checks
from lazy_llm.link.attachment import Attachment
from lazy_llm.system import storage
from lazy_llm.terminals.base import TerminalGone

CONFIRM_SECONDS = 15.0
CONFIRM_SECONDS_PER_MB = 60.0
RECORD_SECONDS = 2.0  # how long the agent's record has before the screen's word is taken, or Enter is repeated
COMMAND_SECONDS = 0.4  # how long a command has to start a turn or open a menu
ENTER_REPEATS = 2
SHORT_CHARS = 100  # no box folds one line of this length
COMMAND = re.compile(r"( *[/$]\S+ )(\s*\S.*)", re.DOTALL)  # its name, and its arguments
AT_WORK = (State.BUSY, State.WAITING)


def obstacle(sight: Sight) -> str | None:
    """Why no prompt may be typed now."""
    if sight.state is State.READY:
        return "its input box holds a draft; submit or clear it" if sight.draft else None
    defaults = {State.BUSY: machine.WORKING, State.OPENING: machine.STARTING, State.WAITING: "it shows a dialog"}
    return sight.why or (defaults[sight.state] if sight.state else "its screen is not recognised")


def deliver(attachment: Attachment, prompt: outbox.Prompt, force: bool) -> Outcome:
    try:
        with storage.locked(attachment.terminal.key):
            try:
                sight = attachment.look()
            except TerminalGone:
                return Deferred("it exited")
            hold = obstacle(sight)
            if attachment.agent is None or (hold and (not force or sight.state is State.WAITING)):
                return Deferred(hold or machine.STARTING)
            prompt.status = "sending"
            outbox.save(prompt)
            return Errand(attachment, attachment.agent, prompt, force).run()
    except TerminalGone:
        return Failed("it exited during the send, so the prompt may have arrived")
    except (LlmError, OSError) as error:
        return Failed(describe(error))


class Errand:
    def __init__(self, attachment: Attachment, agent: Agent, prompt: outbox.Prompt, force: bool) -> None:
        self._attachment, self._agent, self._prompt, self._force = attachment, agent, prompt, force
        self._terminal = attachment.terminal
        self._prompt_seconds = CONFIRM_SECONDS + CONFIRM_SECONDS_PER_MB * len(prompt.text) / 1e6
        self._patience = self._prompt_seconds + agent.stall_seconds
        self._unrecorded = False

    def run(self) -> Outcome:
        agent, text = self._agent, self._prompt.text
        if self._prompt.kind != "insert":
            agent.key("submit")  # where it has none, nothing is pasted
        if self._prompt.kind == "text":
            receipt = self._receipt(text)
            if not agent.transmit(text):
                escaped, delay = agent.escape(text), agent.submit_delay(text)
                # With no record, the proof is that the text entered the box and then left it.
                self._type(escaped, 0.0 if delay is None and self._unrecorded else delay)
            return self._confirm(receipt)
        self._receipt(text)
        if self._prompt.kind == "insert":
            self._paste_command(agent.escape_command(text))
            return Delivered(starts_turn=False)
        return self._command(text)

    def _receipt(self, text: str) -> Callable[[Sight], bool]:
        """Whether the prompt has arrived: by the agent's record, or where that is not understood, by its screen."""
        recorded: Callable[[], bool] | None = None
        try:
            recorded = self._agent.expect(text)
        except NotUnderstood as error:
            self._unrecorded = isinstance(error, Unrecorded)

        def receipt(sight: Sight) -> bool:
            with suppress(NotUnderstood):
                if recorded:
                    return recorded()
            return self._took_it(sight)

        return receipt

    def _took_it(self, sight: Sight) -> bool:
        """The screen's word. A suspended agent is WAITING too, but may not have read a thing."""
        moved_on = sight.state in AT_WORK or (self._unrecorded and sight.state is State.READY)
        return moved_on and not sight.draft and self._attachment.has_keyboard()

    def _paste(self, text: str) -> None:
        """Paste, and wait to see it in the box."""
        self._terminal.paste(text)
        seconds = RECORD_SECONDS if self._force else self._patience
        if not self._attachment.wait(lambda sight: self._agent.holds(sight, text), seconds) and not self._force:
            raise LlmError("it was pasted but never showed in the input box, so it was not submitted")

    def _paste_command(self, text: str) -> None:
        """A box folds a long paste into a token, and a name inside one is no command. So the name goes first."""
        split = COMMAND.fullmatch(text)
        if not (split and self._agent.collapsed_paste and ("\n" in text or len(text) > SHORT_CHARS)):
            self._paste(text)
            return
        name, arguments = split.groups()
        self._paste(name)
        before = self._attachment.look().draft
        self._terminal.paste(arguments)
        if not self._attachment.wait(lambda sight: sight.draft != before, self._patience):
            raise LlmError("its arguments never showed in the input box, so it was not submitted")

    def _type(self, text: str, delay: float | None) -> None:
        if delay is None:
            self._terminal.paste(text, self._agent.key("submit"))
            return
        self._paste(text)
        self._submit(delay, lambda sight: self._agent.holds(sight, text))

    def _submit(self, delay: float, in_box: Callable[[Sight], bool]) -> None:
        """A screen that is half drawn, as in a resize, tells nothing of where an Enter would land."""
        time.sleep(delay)
        sight = self._attachment.wait(
            lambda s: s if self._force or s.state in AT_WORK or in_box(s) else None, self._patience
        )
        if sight is None:
            raise LlmError(
                "the input box changed before we could submit it; it may still be there, or may have arrived"
            )
        if sight.state is State.WAITING:
            raise LlmError("a dialog opened after the paste, so it was not submitted; it may still be in the box")
        self._agent.submit()

    def _confirm(self, receipt: Callable[[Sight], bool]) -> Outcome:
        deadline = time.monotonic() + self._patience
        repeats = ENTER_REPEATS if self._agent.repeats_enter else 0
        in_box = False
        while time.monotonic() < deadline:
            try:
                if self._attachment.wait(receipt, RECORD_SECONDS):
                    return Delivered()
                sight = self._attachment.look()
            except TerminalGone:
                if receipt(Sight(None)):
                    return Delivered()
                raise
            if self._took_it(sight):
                return Delivered()
            if self._force and sight.state is None:
                return Failed("it was typed, but neither the screen nor the transcript could confirm that it arrived")
            in_box = sight.state is State.READY and self._agent.holds(sight, self._prompt.text)
            if in_box:  # it has drawn our text, so it is not stalled
                deadline = min(deadline, time.monotonic() + self._prompt_seconds)
            if in_box and repeats:
                repeats -= 1
                self._agent.submit()
        if in_box and sight.draft:
            return self._stuck("prompt")
        doubt = "it was typed, but its arrival could not be confirmed"
        if self._agent.key("submit") != self._agent.submit_key:
            doubt += f" ({checks.cause(self._agent, self._attachment.spec.name, 'submit')})"
        return Failed(f"{doubt}; look at the agent before you resend it")

    def _stuck(self, what: str) -> Failed:
        cause = checks.cause(self._agent, self._attachment.spec.name, "submit")
        return Failed(f"the {what} stayed in the input box: {cause}")

    def _command(self, text: str) -> Outcome:
        """A command may leave no record, so the proof is that it entered the box and then left it."""
        if not self._force:
            self._agent.await_command(text, self._attachment.screen_that)
        self._paste_command(self._agent.escape_command(text))
        before = self._terminal.screen()
        self._submit(self._agent.submit_delay(text) or 0.0, lambda s: bool(s.draft) or self._agent.holds(s, text))
        deadline, repeats = time.monotonic() + self._patience, ENTER_REPEATS if self._agent.repeats_enter else 0
        try:
            while not self._attachment.wait(
                lambda s: s.state in AT_WORK or not self._agent.holds(s, text), RECORD_SECONDS
            ):
                if time.monotonic() > deadline:
                    return self._stuck("command")
                screen, sight = self._terminal.screen(), self._attachment.look()
                # An unchanged screen may mean that the Enter is still unread, and a second would land in a menu.
                if repeats and screen != before and sight.state is State.READY and self._agent.holds(sight, text):
                    before, repeats = screen, repeats - 1
                    self._agent.submit()
            self._attachment.wait(lambda sight: sight.state in AT_WORK, COMMAND_SECONDS)
        except TerminalGone:
            pass  # as /exit intends
        return Delivered(starts_turn=False)
