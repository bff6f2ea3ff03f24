"""Which call a dialog on Claude Code's screen asks about. A key must go to no other."""

from __future__ import annotations

import os
import re

from lazy_llm.agents.claude import display, edits
from lazy_llm.api import FileEdit, Screen, squeeze

QUOTED = re.compile(r"^╌{8,}\n(.*)\n╌{8,}\n.*? 1\. Yes\n", re.MULTILINE | re.DOTALL)
# The top of a tall one is out of view.
EDIT = re.compile(
    r"(?:\A(?P<head>.*?)^╌{8,}\n|\A)(?P<rows>.*)^╌{8,}\n.*?"
    r"^ Do you want to (?P<verb>create|overwrite|make this edit to)\s"
    r"(?P<name>.*?)\?\n[❯ ]*1\. Yes\n",
    re.MULTILINE | re.DOTALL,
)
TITLE = re.compile(r"\s*(?:Create|Overwrite|Edit) file.*\n((?s:.*))")
ROW = re.compile(r"^( *\d+)(?: (.*))?$", re.MULTILINE)
EMPTY = "(No content)"
BESIDE_PANEL = re.compile(r"^[─╌]{8,}│", re.MULTILINE)


def _dialog(screen: Screen) -> str:
    """What is below the last rule, without the panel of diffs that opens in a wide terminal."""
    text = display.above_name(screen)
    if BESIDE_PANEL.search(text):
        text = "\n".join(row.rsplit("│", 1)[0].rstrip() for row in text.split("\n"))
    return re.split(r"(?m)^─{8,}$", text)[-1]


def quotes(screen: Screen, subject: str) -> bool:
    """Whether the dialog quotes exactly this, however it is wrapped."""
    quoted, rest = QUOTED.search(_dialog(screen)), " ".join(subject.split())
    if not (quoted and rest):
        return False
    for row in (" ".join(line.split()) for line in quoted[1].split("\n")):
        if not rest.startswith(row):
            return False
        rest = rest[len(row) :].lstrip()
    return not rest


def offers_auto(screen: Screen) -> bool | None:
    """Whether auto mode is among the choices below a plan. None until they are drawn."""
    below = squeeze(re.split(r"[─╌]{8,}", _dialog(screen))[-1])
    choices = re.fullmatch(r".*(1\.Yes.*2\..*)", below)
    return choices and bool(re.search(r"\d\.Yes,and\D*automode", choices[1]))


def _names(head: str, path: str) -> bool:
    title = TITLE.match(head)
    shown = squeeze(title[1].replace("│", "")) if title else ""
    return squeeze(path).endswith(re.sub(r"\A(~|\.\.)(/\.\.)*", "", shown))


def fits(screen: Screen, edit: FileEdit) -> bool:
    """Whether the file's name, and each numbered line in view, are as this edit would have them."""
    found = EDIT.match(_dialog(screen))
    if not found or squeeze(found["name"]) != squeeze(os.path.basename(edit.path)):
        return False
    if not _names(found["head"] or "", edit.path) or (after := edits.result(edit)) is None:
        return False
    lines = dict(enumerate((after or EMPTY).split("\n"), 1))
    signed = found["verb"] != "create"  # a new file is shown as it is, and any other as a diff
    rows = ROW.findall(found["rows"])
    gutter = min((len(number) for number, _ in rows), default=0)  # a wrapped row may look numbered
    return all(
        squeeze(lines.get(int(number), "")).startswith(squeeze(text[signed:]))
        for number, text in rows
        if len(number) == gutter and not (signed and text.startswith("-"))
    )
