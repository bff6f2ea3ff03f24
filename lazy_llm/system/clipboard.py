"""The image on the system's clipboard."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from lazy_llm.errors import LlmError, describe

SECONDS = 10
TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
NO_TOOL = (
    "no program can read the clipboard: that takes wl-paste and $WAYLAND_DISPLAY, "
    "xclip and $DISPLAY, or on macOS pngpaste or osascript; `:Llm image FILE` needs none"
)

Run = Callable[[Sequence[str]], bytes]


class NoTool(LlmError):
    pass


class NoImage(LlmError):
    pass


def _best(listing: bytes) -> str:
    offered = listing.decode("utf-8", "replace").split()
    if best := next((one for one in TYPES if one in offered), None):
        return best
    others = ", ".join(one for one in offered if one.startswith("image/"))
    raise NoImage(
        f"the clipboard's image is {others}, not PNG, JPEG, GIF or WebP"
        if others
        else "the clipboard has no image"
    )


def _wayland(run: Run) -> bytes:
    return run(["--no-newline", "--type", _best(run(["--list-types"]))])


def _x11(run: Run) -> bytes:
    read = ["-selection", "clipboard", "-o", "-t"]
    return run([*read, _best(run([*read, "TARGETS"]))])


def _applescript(run: Run) -> bytes:
    """It prints «data PNGf89504E…»."""
    digits = re.search(rb"PNGf((?:[0-9A-F]{2})+)", run(["-e", "the clipboard as «class PNGf»"]))
    return bytes.fromhex(digits[1].decode()) if digits else b""


# Each program, a variable without which it cannot work, and how it is asked.
TOOLS: list[tuple[str, str | None, Callable[[Run], bytes]]] = [
    ("wl-paste", "WAYLAND_DISPLAY", _wayland),
    ("pngpaste", None, lambda run: run(["-"])),
    ("osascript", None, _applescript),
    ("xclip", "DISPLAY", _x11),
]


def image(env: Mapping[str, str]) -> bytes:
    """`env` is the editor's."""
    for name, display, ask in TOOLS:
        program = shutil.which(name, path=env.get("PATH"))
        if program and (display is None or env.get(display)):
            if data := ask(partial(_run, name, program, env)):
                return data
            raise NoImage("the clipboard has no image")
    raise NoTool(NO_TOOL)


def _run(name: str, program: str, env: Mapping[str, str], arguments: Sequence[str]) -> bytes:
    try:
        done = subprocess.run(
            [program, *arguments],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
        )
    except OSError as error:
        raise NoTool(f"{name} cannot be run: {describe(error)}") from None
    except subprocess.TimeoutExpired:
        raise NoImage(f"{name} did not give the clipboard within {SECONDS} s") from None
    if done.returncode:
        why = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0][:200]
        raise NoImage(f"{name} found no image on the clipboard" + f": {why}" * bool(why))
    return done.stdout
