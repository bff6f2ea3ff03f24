"""Keeping `@word` in code and addresses from being taken for a file.

Gemini CLI looks each one up, as part of any file's name. If one is found it rewrites them all, and
the space around them. A backslash hides one but reaches the model, so that is added only where a
lookup would succeed.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lazy_llm.api import markers

MENTION = re.compile(r"""(?<!\\)@((?:"[^"\n]*"|\\.|[^ \t\n,;!?()\[\]{}."'`]|\.(?![ \t\n]|\Z))+)""")
IMAGE = re.compile(r"@(?:\\.|[^\s\\])+?\.(?:png|jpe?g|gif|webp|svg|bmp)\b", re.IGNORECASE)
IMAGE_LABEL = re.compile(r"\[Image\s[^\]]*\]")
PATH_START = ("/", "~", ".")
SIGN = re.compile(r"(?<!\\)@")
MAX_NAMES, MAX_FOLDERS, GIT_SECONDS = 200, 2000, 5  # past these, a match is assumed
MAX_PATHS_CHARS = 10_000
UNSEARCHED = {".git", "node_modules"}


def _name(mention: re.Match[str]) -> str:
    """Without quotes, escapes and line numbers."""
    name = re.sub(r'\\(.)|"', lambda match: match[1] or "", mention[1])
    return re.sub(r"(?<=.)(:\d|#L?\d)[\d:L-]*\Z", "", name)


def _files(folder: Path) -> str | None:
    """The paths that it searches, one to a line. None where they are too many to list."""
    argv = [
        "git",
        "--no-optional-locks",
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]
    with suppress(OSError, subprocess.CalledProcessError):
        try:
            done = subprocess.run(
                argv,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=GIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return None
        return os.fsdecode(done.stdout).replace("\0", "\n")
    paths = []
    for count, (parent, folders, names) in enumerate(os.walk(folder)):
        if count > MAX_FOLDERS:
            return None
        folders[:] = set(folders) - UNSEARCHED
        paths += [os.path.relpath(os.path.join(parent, name), folder) for name in names]
    return "\n".join(paths)


def _mentions(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each, and whether it stands as a word of its own outside a code fence."""
    start, fence = 0, ""
    for line in text.split("\n"):
        for mention in MENTION.finditer(text, start, start + len(line)):
            yield (
                mention,
                not fence and (mention.start() == start or text[mention.start() - 1] in " \t("),
            )
        start, fence = start + len(line) + 1, markers.fence_after(line, fence)


def without_images(text: str) -> str:
    """The box and the conversation show `@shot.png` as `[Image shot.png]`. This drops both."""
    return IMAGE_LABEL.sub("", IMAGE.sub("", text))


def only_paths(text: str, folder: Path) -> bool:
    """Whether a paste of this looks like dropped files, each of which gets an `@`."""

    def is_file(word: str) -> bool:
        return word.startswith(PATH_START) and os.path.isfile(folder / word)

    with suppress(ValueError):
        if text.lstrip().startswith((*PATH_START, "'", '"')) and len(text) < MAX_PATHS_CHARS:
            return is_file(text.strip()) or (
                "\n" not in text.strip() and all(map(is_file, shlex.split(text)))
            )
    return False


def shield(text: str, folder: Path) -> str:
    """A word of its own that names a path exactly is a reference, left for Gemini CLI to attach."""
    if "@" not in text:
        return text
    found = [(mention, _name(mention), alone) for mention, alone in _mentions(text)]
    names = {name for _, name, _ in found}
    paths = {name for name in names if os.path.exists(folder / name)}
    strays = {mention.start() for mention, name, alone in found if not (alone and name in paths)}
    if not strays:
        return text
    if not paths and len(names) <= MAX_NAMES and (files := _files(folder)) is not None:
        files = files.lower()
        if not any(name.lower() in files for name in names):
            return text
    return MENTION.sub(
        lambda one: SIGN.sub(r"\\@", one[0]) if one.start() in strays else one[0], text
    )
