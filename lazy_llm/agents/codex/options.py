"""Codex's dialogs for an approval and for a plan: their options, and the key for each."""

from __future__ import annotations

import re
from typing import NamedTuple

from lazy_llm.agents.codex import sidebar
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.api import LlmError, Offer, Screen, keys

APPROVAL = re.compile(
    r"^  Would you like to\s+(?P<verb>run|make)\s+the\s+following\s+(?:command|edits)\?(?P<body>.*)"
    r"(?P<options>^[› ] 1\. Yes, proceed"
    r".*(?:to\s+cancel|to\s+confirm|to\s+open\s+thread|differently(?:\s+\(.{1,30}\))?))\s*\Z",
    re.DOTALL | re.MULTILINE,
)
PLAN = re.compile(
    r"^  Implement this plan\?\s+(?P<options>^[› ] 1\. Yes, implement.*(?:\n(?:[› ] .*)?){2,12})\Z",
    re.MULTILINE,
)
OPTION = re.compile(r"^[› ] (\d)\. (.*(?:\n {5}.*)*)", re.MULTILINE)
SHORTCUT = re.compile(r"\((\S+)\)$")
# By how its option begins. That for "commands that start with" is not here: it writes a rule.
OFFERS = {
    "Yes, and don't ask again for these files": Offer(
        "files", "Allow for this session", "Any later change to these same files"
    ),
    "Yes, and don't ask again for this command in this session": Offer(
        "command", "Allow for this session", "This same command, in this folder"
    ),
    "Yes, clear context and": Offer(
        "fresh",
        "Approve, and go on in Default mode in a new conversation",
        "It starts with only the plan",
    ),
}
REFUSALS = ("No, and tell", "No, stay in")


class Option(NamedTuple):
    number: str
    label: str

    @property
    def shortcut(self) -> str:
        return match[1] if (match := SHORTCUT.search(self.label)) else ""

    @property
    def offer(self) -> Offer | None:
        return next((one for start, one in OFFERS.items() if self.label.startswith(start)), None)


def dialog(screen: Screen) -> re.Match[str] | None:
    text = sidebar.without(screen).text
    return APPROVAL.search(text) or PLAN.search(text)


def _options(match: re.Match[str] | None) -> list[Option]:
    found = OPTION.findall(match["options"]) if match else []
    return [Option(number, " ".join(label.split())) for number, label in found]


def offers(match: re.Match[str]) -> tuple[Offer, ...]:
    return tuple(option.offer for option in _options(match) if option.offer)


def key(screen: Screen, keymap: Keymap, allow: bool, offer: str | None = None) -> bytes:
    """An option's number picks it, and Esc refuses, unless the user has rebound that key."""
    options = _options(match := dialog(screen))
    if not allow:
        ours = [one for one in options if one.label.startswith(REFUSALS)]
        names = [] if match and match.re is PLAN else ["esc"]
        names, harmless = names + [one.number for one in ours], {"decline", "cancel"}
    else:
        ours = (
            [one for one in options if one.offer and one.offer.id == offer]
            if offer
            else options[:1]
        )
        names = [name for one in ours for name in (one.number, one.shortcut) if len(name) == 1]
        harmless = {"approve_for_session" if offer else "approve"}
    rivals = {one.shortcut for one in options if one not in ours}
    for name in names:
        code = keys.encode(name)
        uses = keymap.uses(code, "approval") | keymap.uses(code, "list")
        if uses <= harmless and name not in rivals:
            return code
    raise LlmError(
        "its keys are rebound so that none is sure to give this answer; "
        "answer in Codex itself (:Llm peek)"
    )
