"""What Claude Code would make of a pasted text, and how to have it arrive whole."""

from __future__ import annotations

import os
import re
import unicodedata

# A leading space does not stop these, so they get Markdown's own escape.
RUNS_AS_COMMAND = re.compile(r"\s*(/[\w:.-]+(\s|\Z)|(exit|quit|:w?q!?)\s*\Z)")
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
OPEN_END = re.compile(r'(\\|[@/:#]\S*|@"[^"\n]*")\Z')  # Enter would continue or complete it
IMAGE_END = re.compile(
    r"\.(png|jpe?g|gif|webp)['\"]?(?=\s*$| +['\"]?/)", re.IGNORECASE | re.MULTILINE
)
PATH_LINE = re.compile(r"^([ \t]*)(['\"]?/.*)", re.MULTILINE)
BETWEEN_PATHS = re.compile(r"(?<!\\) (?=['\"]?/)")


def _image(word: str) -> str | None:
    """Its file, if it is the whole path of an image, quoted or escaped as a drop leaves it."""
    path = re.sub(r"\\(.)", r"\1", word.strip().strip("'\""))
    return path if IMAGE_END.search(path) and os.path.isabs(path) and os.path.isfile(path) else None


def only_images(text: str) -> bool:
    """Claude Code attaches them, and records "[Image #1]" in place of each path."""
    lines = (line.strip() for line in text.split("\n") if line.strip())
    return all(_image(word) for line in lines for word in BETWEEN_PATHS.split(line))


def _mention(word: str) -> str:
    if (path := _image(word)) is None:
        return word
    return f'@"{path}"' if re.search(r"[\s#]", path) else f"@{path}"


def _with_mentions(text: str) -> str:
    """A pasted image's path leaves the text, and takes every blank line along. A mention stays."""
    if not IMAGE_END.search(text) or only_images(text):
        return text
    return PATH_LINE.sub(
        lambda line: line[1] + " ".join(map(_mention, BETWEEN_PATHS.split(line[2]))), text
    )


def escape(text: str) -> str:
    if only_images(text):
        return text
    text = _with_mentions(text)
    if RUNS_AS_COMMAND.match(text):
        text = "\\" + text.lstrip()
    elif text.startswith(("!", "/", "?")):
        text = " " + text
    return text + " " if OPEN_END.search(text[-4096:]) else text


def caveat(text: str) -> str | None:
    if RUNS_AS_COMMAND.match(_with_mentions(text)) and not only_images(text):
        return "Claude Code would run this text as a command, so a backslash goes before it"
    if "\t" in text:
        return "Claude Code turns each tab in a prompt into four spaces"
    if INVISIBLE.search(text) or not unicodedata.is_normalized("NFC", text):
        return "Claude Code normalises a prompt to NFC and drops its invisible characters"
    if _with_mentions(text) != text:
        return "an @ goes before each image's path, so that Claude Code attaches it in place"
    return None
