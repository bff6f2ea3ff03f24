"""Codex's approval dialogs.

The screen wraps a command and cuts a long one, so the text comes from the rollout.
"""

from __future__ import annotations

import json
import re
import zlib
from contextlib import suppress

from lazy_llm.agents.codex import sidebar
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.agents.codex.records import Kind
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import LlmError, Permission, Record, Screen, jsonl, keys

DIALOG = re.compile(
    r"^  Would you like to\s+(?P<verb>run|make)\s+the\s+following\s+(?:command|edits)\?(?P<body>.*)"
    r"^[› ] 1\. Yes, proceed"
    r"(?P<options>.*(?:to\s+cancel|to\s+confirm|differently(?:\s+\(.{1,30}\))?))\s*\Z",
    re.DOTALL | re.MULTILINE,
)
REFUSAL = re.compile(r"^[› ] (\d)\. No, and tell", re.MULTILINE)
CUT = re.compile(r"^ *\[… \d+ lines?\].*", re.DOTALL | re.MULTILINE)
# Most models call tools from JavaScript. Only a script that makes one call with a plain string can
# be reduced to it.
ARGUMENT = re.compile(r'(?:\bcmd"?\s*:|\bapply_patch\()\s*("(?:[^"\\]|\\.)*")\s*[,})]')


def dialog(screen: Screen) -> re.Match[str] | None:
    return DIALOG.search(sidebar.without(screen).text)


def key(screen: Screen, keymap: Keymap, allow: bool) -> bytes:
    """An option's number picks it, and Esc refuses, unless the user has rebound that key."""
    options = match["options"] if (match := dialog(screen)) else ""
    if allow:
        candidates = ["1", *re.findall(r"\A \((\w)\)", options)]
        rivals, harmless = options.partition("\n")[2], {"approve"}
    else:
        candidates = ["esc", *REFUSAL.findall(options)]
        rivals, harmless = REFUSAL.split(options)[0], {"decline", "cancel"}
    for name in candidates:
        code = keys.encode(name)
        uses = keymap.uses(code, "approval") | keymap.uses(code, "list")
        if uses <= harmless and not re.search(rf"\({name}\)$", rivals, re.MULTILINE):
            return code
    raise LlmError(
        "its keys are rebound so that none is sure to give this answer; answer in Codex itself"
    )


def _squeeze(text: str) -> str:
    """As it reads after wrapping, or after quoting in a script."""
    return re.sub(r"\\[nt]|[\s\\]", "", text)


def _subject(call: Record) -> tuple[str, bool]:
    """The command or patch; or the whole script, and False."""
    if arguments := jsonl.decode(str(call.get("arguments", "")).encode("utf-8", "replace")):
        return str(
            arguments.get("cmd") or arguments.get("command") or arguments.get("input") or ""
        ), True
    script = str(call.get("input", ""))
    found = ARGUMENT.findall(script)
    if len(found) == len(re.findall(r"\btools\b(?=[.\[]\S+\()", script)) == 1:
        with suppress(ValueError):
            return json.loads(found[0]), True
    return script, call.get("name") == "apply_patch"


def _command(body: str, subjects: list[tuple[str, bool]]) -> str | None:
    about, dollar, shown = body.partition("\n  $ ")
    shown, cut = CUT.subn("", shown)
    wanted = _squeeze(shown)
    if not (dollar and wanted):
        return None
    notes = "\n".join(
        " ".join(part.split())
        for part in about.split("\n\n")
        if part.strip() not in ("", "Environment: local")
    )
    for text, plain in subjects:
        if plain and (_squeeze(text).startswith(wanted) if cut else _squeeze(text) == wanted):
            return f"{text}\n\n{notes}".rstrip()
        if cut and not plain and wanted in _squeeze(text):
            return f"{text}\n\nThe command is part of this script.\n{notes}".rstrip()
    return None if cut else f"{shown.strip()}\n\n{notes}".replace("\n  ", "\n").rstrip()


def _edits(body: str, subjects: list[tuple[str, bool]]) -> str | None:
    places = _squeeze(CUT.sub("", body))
    for text, _ in subjects:
        names = re.findall(r"\*\*\* \w+ File: (?:[^\n\\]*/)?([^\n\\]+)", text)
        if any(_squeeze(name) in places for name in names):
            return text
    return None


def request(screen: Screen, rollout: Rollout | None) -> Permission | None:
    """None where the request cannot be shown whole: that is for the user to read in Codex."""
    if not (rollout and (match := dialog(screen))):
        return None
    traffic = [note for note in rollout.task() if note.kind in (Kind.CALL, Kind.RESULT, Kind.START)]
    subjects = [_subject(rollout.body(note)) for note in traffic[:20] if note.kind is Kind.CALL]
    runs = match["verb"] == "run"
    detail = (_command if runs else _edits)(match["body"], subjects)
    if not (detail and subjects):
        return None
    data = detail.encode("utf-8", "replace")
    name = f"{traffic[0].id}-{zlib.crc32(_squeeze(data.decode()).encode()):x}"
    return Permission(
        name, "Run a command" if runs else "Edit files", data.decode(), takes_reason=True
    )
