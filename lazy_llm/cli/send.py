"""llm-send"""

from __future__ import annotations

import codecs
import os
import stat
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from lazy_llm import config
from lazy_llm.agents import registry
from lazy_llm.agents.unusable import Unusable
from lazy_llm.cli.main import Stopped, TimedOut, notify, say
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery import outbox, text
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError, describe
from lazy_llm.service import locate
from lazy_llm.service.dispatch import Dispatch
from lazy_llm.service.recorder import Recorder
from lazy_llm.session.session import Listener, Session
from lazy_llm.system.clock import Clock
from lazy_llm.terminals.tmux.backend import Tmux


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-16")
    return data.decode("utf-8-sig", "surrogateescape")


def _read(file: str | None) -> str:
    if file in (None, "-") and sys.stdin.isatty():
        say("type the prompt, then Ctrl-D")
    with (
        nullcontext(sys.stdin.buffer) if file is None or file == "-" else open(file, "rb") as stream
    ):
        data = stream.read(text.MAX_PROMPT_BYTES + 3)  # room for a last line ending
    if len(data) > text.MAX_PROMPT_BYTES + 2:
        raise LlmError(f"the prompt is over the limit of 1 MB ({text.MAX_PROMPT_BYTES:,} bytes)")
    return _decode(data).removesuffix("\n").removesuffix("\r")


def _prompt(options: Namespace) -> Prompt:
    if options.command is None:
        body = (
            ""
            if options.message and not options.file and sys.stdin.isatty()
            else _read(options.file)
        )
        parts = [options.message, body]
        if options.message and not body.strip() and stat.S_ISFIFO(os.fstat(0).st_mode):
            say("standard input is empty, so only the message is sent")
    else:
        command = (options.command or _read(None)).strip()
        parts = [command and "/" + command.removeprefix("/"), options.message]
    words, caveat = text.clean(
        ("\n\n" if options.command is None else " ").join(filter(None, parts))
    )
    if caveat:
        say(caveat)
    return Prompt(
        text=words, kind="text" if options.command is None else "command", project=str(Path.cwd())
    )


def _session(target: str | None, options: Namespace, listeners: list[Listener]) -> Session:
    """Attached to the agent, or else about to open it beside this pane."""
    tmux = Tmux()
    found = locate.named(tmux, target, notify)
    if found is None and not tmux.home:
        raise LlmError(
            f"no {target or 'agent'} runs for this project, and outside tmux none can be opened; "
            "`lazy-llm --detach` starts one"
        )
    spec = (
        found.spec
        if found
        else registry.default(locate.CONFIG.model_copy(update={"agent": target}))
    )
    if issubclass(adapter := spec.adapter, Unusable):
        raise LlmError(adapter.problem)
    if options.ready:
        spec = replace(spec, options=spec.options.model_copy(update={"ready": options.ready}))
    # So that a timeout comes first.
    patience = max(locate.CONFIG.stale_after, 2 * (options.timeout or 0))
    settings = locate.CONFIG.model_copy(update={"stale_after": patience})
    session = Session(
        spec.name,
        spec,
        found.cwd if found else Path.cwd(),
        settings,
        lambda: tmux,
        listeners,
        Clock(),
    )
    if found:
        session.attach(found.terminal)
        session.placed()
        if session.state is State.CLOSED:
            raise LlmError(f"{spec.name} in {found.terminal.label} cannot be reached")
    return session


def _unsent(prompt: Prompt) -> str:
    return (
        f"the prompt is unsent: {prompt.reason}. "
        f"It is kept in :Llm queue; `llm-state show {prompt.id}` prints it, "
        "and `llm-state resend` or `drop` takes the same id"
    )


def _respond(session: Session, dispatch: Dispatch) -> None:
    try:
        turn, exited = dispatch.turn(session), session.state is State.CLOSED
    except NotUnderstood as error:
        raise LlmError(
            f"the prompt arrived, but the response of {session.name} cannot be read: {error}"
        ) from None
    if turn and turn.response:
        print(turn.response)
        if turn.caveat:
            say(f"{session.name}: {turn.caveat}")
        if dispatch.cut_short(session, turn):
            say(f"{session.name}: its turn was interrupted or failed, so this may not be all")
    if dispatch.prompt.kind == "command":
        return  # it need not answer, and may exit
    if exited and not (turn and turn.done):
        raise LlmError(f"the prompt arrived, but {session.name} exited before it had finished")
    if not (turn and turn.response):
        cut = turn and dispatch.cut_short(session, turn)
        why = "its turn was interrupted or failed" if cut else "its screen may say why"
        raise LlmError(f"the prompt arrived, but {session.name} wrote no response; {why}")


def check_patterns(options: Namespace) -> None:
    try:
        options.ready = [config.pattern(source) for source in options.ready or ()]
    except ValueError as error:
        raise LlmError(f"--ready: {error}") from None


class Sending:
    """One prompt's way from this command to an agent."""

    def __init__(self, prompt: Prompt, options: Namespace) -> None:
        self._prompt, self._options = prompt, options
        self._dispatch, self._started = Dispatch(prompt, notify), time.monotonic()
        # What a turn has changed is not for standard error, which scripts take for trouble.
        self._recorder = Recorder(lambda one: notify(one) if one.kind == "changes.failed" else None)
        self._begun = False

    def reach(self, target: str | None) -> Session:
        recording = [self._recorder.hear] if self._options.wait else []
        return _session(target, self._options, [*recording, self._dispatch.hear])

    @contextmanager
    def following(self, session: Session) -> Iterator[None]:
        command = os.path.basename(sys.argv[0])
        try:
            yield
        except Stopped:
            session.close(Why.DETACHED(f"{command} was interrupted"), patiently=True)
            if self._begun and self._prompt.status == "unsent":
                say(_unsent(self._prompt))
            raise
        finally:
            session.close(Why.DETACHED(f"{command} ended"), patiently=True)
            self._recorder.settle(session.cwd)

    def _in_time(self, event: threading.Event) -> bool:
        if (seconds := self._options.timeout) is None:
            return event.wait()
        return event.wait(max(0, self._started + seconds - time.monotonic()))

    def deliver(self, session: Session) -> None:
        dispatch, options, prompt = self._dispatch, self._options, self._prompt
        self._begun = True
        dispatch.start(session, options.now)
        if not self._in_time(dispatch.landed):
            # This lets a paste that is under way finish, so the prompt may yet arrive.
            hold = f" ({session.status.hold})" if session.status.hold else ""
            late = Why.STALE(f"{session.name} did not take it within {options.timeout:g} s{hold}")
            session.close(late, patiently=True)
            if not dispatch.arrived:
                raise TimedOut(_unsent(prompt))
            dispatch.ended.clear()
        if not dispatch.arrived:
            raise LlmError(_unsent(prompt))
        if not options.wait or prompt.kind == "insert":  # that is left for the user to submit
            return
        if not self._in_time(dispatch.ended):
            raise TimedOut(
                f"the prompt arrived, but {session.name} "
                f"did not finish within {options.timeout:g} s"
            )
        _respond(session, dispatch)


def run(options: Namespace) -> None:
    check_patterns(options)
    prompt = _prompt(options)
    sending = Sending(prompt, options)
    outbox.save(prompt)  # a pipe cannot be read twice
    try:
        session = sending.reach(options.target)
    except (LlmError, OSError) as error:
        outbox.shelve(prompt, describe(error))
        raise LlmError(_unsent(prompt)) from None
    with sending.following(session):
        sending.deliver(session)
