"""The ways to allow that outlast one request. Each holds only until Claude Code exits."""

from __future__ import annotations

from contextlib import suppress
from pathlib import PurePath
from typing import Any

from lazy_llm.api import Choice, Offer, tool_input

Update = dict[str, Any]  # one of a decision's `updatedPermissions`
Offers = dict[Offer, list[Update]]

FOR_RUN, SWITCH = "Allow for the rest of its run", "Allow, and switch to accept-edits mode"
ACCEPTS = "file edits and common file commands in its working folders, except protected files"


def _mode(name: str) -> Update:
    return {"type": "setMode", "mode": name, "destination": "session"}


# Given no mode, it goes back to the one before plan mode, which Shift-Tab makes accept-edits.
MANUAL = _mode("default")
APPROVE = Choice("Approve, in manual mode", "It asks before each edit")
ACCEPT = Offer("acceptEdits", "Approve, in accept-edits mode", f"It does not ask about {ACCEPTS}")
AUTO = Offer("auto", "Approve, in auto mode", "It decides for itself what needs asking")
AFTER_PLAN: Offers = {offer: [_mode(offer.id)] for offer in (ACCEPT, AUTO)}


def _rule(rule: Update) -> str:
    tool, pattern = rule["toolName"], rule.get("ruleContent")
    if not pattern:
        return f"every use of {tool}"
    return f"{tool}({pattern})" + (" with any text for *" if "*" in pattern else "")


def _covered(update: Update) -> str:
    """Empty for a kind that is not known, which is then not offered."""
    with suppress(*tool_input.MALFORMED):
        if update["type"] == "addRules" and update["behavior"] == "allow":
            return "; ".join(map(_rule, update["rules"]))
        if update["type"] == "addDirectories" and isinstance(update["directories"], list):
            return "; ".join(f"{one} as a working folder" for one in update["directories"])
        if update["type"] == "setMode" and update["mode"] == "acceptEdits":
            return ACCEPTS
    return ""


def _by_kind(suggestions: object) -> list[list[Update]]:
    """Claude Code's own, which it would write to its settings unless told otherwise."""
    given = suggestions if isinstance(suggestions, list) else []
    known = [one | {"destination": "session"} for one in given if _covered(one)]
    kinds = ("addRules", "addDirectories", "setMode")
    return [[one for one in known if one["type"] == kind] for kind in kinds]


def _offer(id: str, label: str, updates: list[Update]) -> Offers:
    covered = "; ".join(map(_covered, updates))
    return {Offer(id, label, f"Covers {covered}"): updates} if updates else {}


def for_tool(suggestions: object) -> Offers:
    """A folder goes with each, as neither a rule nor the mode reaches outside the working ones."""
    rules, folders, modes = _by_kind(suggestions)
    found = _offer("session", FOR_RUN, rules + folders) if rules or not modes else {}
    return found | _offer("acceptEdits", SWITCH, modes and modes + folders)


def for_command(suggestions: object, line: object, cwd: str) -> Offers:
    """Never a mode. Where that is suggested, as for `touch`, a rule for the very command does."""
    rules, folders, modes = _by_kind(suggestions)
    if modes and not rules and isinstance(line, str) and line and "*" not in line:
        rule = {"toolName": "Bash", "ruleContent": line}
        rules = [
            {"type": "addRules", "behavior": "allow", "rules": [rule], "destination": "session"}
        ]
    outside = [
        one
        for one in folders
        if not all(PurePath(str(path)).is_relative_to(cwd) for path in one["directories"])
    ]
    return _offer("session", FOR_RUN, rules and rules + outside)
