"""The entry points. A command is imported only once its arguments are good, so --help is quick."""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import os
import signal
import sys
from typing import TYPE_CHECKING

from lazy_llm.cli import arguments
from lazy_llm.errors import LlmError, describe
from lazy_llm.system import log

if TYPE_CHECKING:
    from lazy_llm.service.notices import Notice

TIMED_OUT = 124  # as timeout(1)
SIGNALLED = 128
YOUNG_OBJECTS = 200_000  # imports make no garbage, and looking for it took a fifth of a short run


class TimedOut(LlmError):
    pass


class Stopped(BaseException):
    """A signal asked us to end."""

    def __init__(self, number: int) -> None:
        self.number = number


def _stop(number: int, frame: object) -> None:
    raise Stopped(number)


def say(message: str) -> None:
    """On standard error, which leaves standard output to the response."""
    print(f"{os.path.basename(sys.argv[0])}: {message}", file=sys.stderr, flush=True)


def notify(notice: Notice) -> None:
    say(notice.text)


def _fill_closed_streams() -> None:
    """As after `>&-`. In this order, each takes the number that it lacks."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            # Open until we exit.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115


def _run(parser: argparse.ArgumentParser, module: str) -> int:
    _fill_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a response is UTF-8 whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    try:
        try:
            options = parser.parse_args()
            log.start_when_needed()
            gc.set_threshold(YOUNG_OBJECTS)
            importlib.import_module(f"lazy_llm.cli.{module}").run(options)
        finally:
            gc.freeze()  # spares a last collection at exit
            sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        return SIGNALLED + signal.SIGPIPE
    except Stopped as stopped:
        return SIGNALLED + stopped.number
    except Exception as error:
        _discard_output()
        say(describe(error))
        if not isinstance(error, LlmError):
            log.failure(parser.prog, error)
        return TIMED_OUT if isinstance(error, TimedOut) else 1
    return 0


def _discard_output() -> None:
    """What could not be written would fail again, with a traceback, as Python exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def pull() -> int:
    return _run(arguments.pull(), "pull")


def send() -> int:
    return _run(arguments.send(), "send")


def state() -> int:
    return _run(arguments.state(), "state")


def workspace() -> int:
    return _run(arguments.workspace(), "workspace")
