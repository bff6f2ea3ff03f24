"""A marker agent that answers from the rig's script.

Usage: repl.py LOG [osc133 | lines | mute | deaf | adrift]

The prompt "dialog" makes it ask a question that any key answers. With `deaf` it logs each paste and
shows nothing. With `adrift` it has no controlling terminal until it reads a key, like any program
just after its fork and as it exits; the key `q` makes it exit. "run LINE" runs a shell line.
"""

import fcntl
import os
import signal
import subprocess
import sys
import termios
import tty
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "tests" / "rig")]

import script  # noqa: E402 - needs the path above

from lazy_llm.demo import WRAPPED, keystrokes, read_message, show  # noqa: E402


def read_lines():
    lines = [input()]
    while lines[0].startswith("### PROMPT") and lines[-1] != "### END PROMPT":
        lines.append(input())
    return "\n".join(lines)


def drift(keys):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    fcntl.ioctl(0, termios.TIOCNOTTY)
    show("adrift")
    if next(keys) == "q":
        sys.exit("bad flag")
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def main(log, mode=""):
    os.environ["RIG_LOG"] = log
    keys = keystrokes()
    if mode != "lines":
        tty.setcbreak(0)
        show("\x1b[?2004h")
    if mode == "adrift":
        drift(keys)
    while True:
        show({"osc133": "\n\x1b]133;A\x07$$ ", "mute": "\nnothing that matches "}.get(mode, "\n> "))
        while mode == "deaf":
            script.record("paste", next(keys))
        if (message := read_lines() if mode == "lines" else read_message(keys)) is None:
            return
        text = WRAPPED.sub(r"\1", message)
        show("\n\n")
        if text.startswith("run "):
            subprocess.run(text[4:], shell=True, check=True)
        for chunk in script.on_prompt(text).chunks():
            show(chunk)
        show("\n")
        if text == "dialog":
            show("> Proceed? [y/n] ")
            script.record("tool_result", next(keys))
            show("\r\x1b[K")


if __name__ == "__main__":
    main(*sys.argv[1:])
