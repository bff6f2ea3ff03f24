"""The request behind an approval dialog.

The screen wraps a command, cuts a long one and only names a patch's files, so the text comes from
the rollout.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from lazy_llm.agents.codex import binding, options, pending
from lazy_llm.agents.codex.pending import Call
from lazy_llm.agents.codex.records import Kind
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import Choice, Permission, Screen, ShellCommand, squeeze, tool_input

CUT = re.compile(r"^ *\[… \d+ lines?\].*", re.DOTALL | re.MULTILINE)
THREAD = re.compile(r"\A\s*Thread: (.+(?:\n.+)*)")
FILE_NAME = re.compile(r"\*\*\* \w+ File: (?:[^\n\\]*/)?([^\n\\]+)")
NOISE = ("", "Environment: local", "Description: Apply proposed file edits")
# Arguments that the dialog's own words give, or that only shape the output.
UNTOLD = ("justification", "prefix_rule", "yield_time_ms", "max_output_tokens")
ESCALATED = "sandbox_permissions: require_escalated"
IMPLEMENT = Choice("Approve, and go on in Default mode", "Its approval settings stay as they are")


def _squeeze(text: str) -> str:
    """As it reads after wrapping, or after quoting in a script."""
    return re.sub(r"\\[nt]|[\s\\]", "", text)


def _notes(about: str) -> tuple[str, ...]:
    parts = (" ".join(part.split()) for part in about.split("\n\n"))
    return tuple(part for part in parts if part not in NOISE)


def _command(body: str, calls: list[Call]) -> tuple[Permission, Call | None] | None:
    about, dollar, shown = body.partition("\n  $ ")
    shown, cut = CUT.subn("", shown)
    wanted, notes = _squeeze(shown), _notes(about)
    if not (dollar and wanted):
        return None

    def fits(call: Call) -> bool:
        text = _squeeze(call.text)
        if call.given is None:
            return bool(cut) and wanted in text
        return text.startswith(wanted) if cut else text == wanted

    call, command = pending.first(list(filter(fits, calls))), None
    if call and call.given is not None:
        text, command = call.text, ShellCommand(call.text, call.folder)
        more = tool_input.fields({k: v for k, v in call.given.items() if k not in UNTOLD})
        notes += tuple("It runs outside the sandbox" if one == ESCALATED else one for one in more)
    elif call and cut:
        text, notes = call.text, ("The command is part of this script.", *notes)
    elif cut:
        return None
    else:
        text = shown.strip().replace("\n  ", "\n")
    return Permission("", "Run a command", text, command=command, notes=notes), call


def _edits(body: str, calls: list[Call]) -> tuple[Permission, Call | None] | None:
    shown, cut = CUT.subn("", body)
    about, *rows = shown.split("\n  Destination:")
    places = list(map(squeeze, rows))

    def fits(call: Call) -> bool:
        if not call.edits:
            return any(_squeeze(name) in "".join(places) for name in FILE_NAME.findall(call.text))
        paths = set(map(squeeze, call.paths))
        if not cut:
            return paths == set(places)
        return bool(places) and all(any(p.startswith(place) for p in paths) for place in places)

    if not (call := pending.first(list(filter(fits, calls)))):
        return None
    return Permission("", "Edit files", call.text, edits=call.edits, notes=_notes(about)), call


def _approval(match: re.Match[str], rollouts: Sequence[Rollout]) -> Permission | None:
    thread = THREAD.match(match["body"])
    named = [one for one in rollouts if thread and binding.is_named(one, thread[1])]
    tasks = {one: pending.calls(one) for one in named or rollouts}
    calls = [call for _, some in tasks.values() for call in some]
    found = (_command if match["verb"] == "run" else _edits)(match["body"], calls)
    if not found:
        return None
    asked, call = found
    owners = (one for one, (_, some) in tasks.items() if call and call.id in {c.id for c in some})
    owner = next(owners, next(iter(tasks)))
    if not (mark := tasks[owner][0]):
        return None
    return replace(
        asked,
        id=mark,
        detail="\n".join([asked.detail, "", *asked.notes]).rstrip(),
        takes_reason=owner is rollouts[0],  # the reason is a prompt, which a subagent cannot get
    )


def _plan(rollout: Rollout) -> Permission | None:
    for note in rollout.task():
        if note.kind is Kind.TEXT and (body := rollout.body(note)).get("type") == "Plan":
            text = str(body["text"])
            return Permission(note.id, "Approve a plan", text, True, plan=text, once=IMPLEMENT)
    return None


def request(screen: Screen, rollouts: Sequence[Rollout]) -> Permission | None:
    """From the conversation and then its subagents.

    None where the request cannot be shown whole: that is for the user to read in Codex.
    """
    found = None
    if not (rollouts and (match := options.dialog(screen))):
        return None
    with suppress(*tool_input.MALFORMED):
        found = _plan(rollouts[0]) if match.re is options.PLAN else _approval(match, rollouts)
    if not found:
        return None
    detail = found.detail.encode("utf-8", "replace").decode()
    name = f"{found.id}-{zlib.crc32(_squeeze(detail).encode()):x}"
    return replace(found, id=name, detail=detail, offers=options.offers(match))
