"""Permission requests and plans: spelt out by the transcript, and answered in a numbered list."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.copilot import display
from lazy_llm.api import (
    Choice,
    FileEdit,
    Focus,
    LlmError,
    Menu,
    Offer,
    Permission,
    Record,
    Screen,
    ShellCommand,
    Verdict,
    choosing,
    commands,
    dig,
    essence,
    keys,
    tool_input,
)

ENTRY = re.compile(r"(❯|Current selection:)? *(\d)\. (.*)")
SUBJECTS = ("fullCommandText", "fileName", "path", "url", "toolName", "fact", "extensionName")
UNSAID = ("kind", "toolCallId", "canOfferSessionApproval")
NOTES = ("intention", "warning", "requestSandboxBypassReason")
PART_CHARS = 40
PLAIN_PLAN = "Accept plan and continue in Interactive"


def _dialog(screen: Screen) -> tuple[str, list[Focus]]:
    """The words above its list, and the entries. The highlighted one is `ticked`."""
    lines = display.rows(screen)
    bare = [row.strip("│ ") for row in lines]
    starts = [at for at, row in enumerate(bare) if (one := ENTRY.match(row)) and one[2] == "1"]
    start, entries = max(starts, default=len(bare)), list[Focus]()
    for row in bare[start:]:
        if row.startswith("↑/↓"):
            head = "".join(row for row in lines[:start] if not row.startswith(" "))
            return essence(head), entries
        if (one := ENTRY.match(row)) and int(one[2]) == len(entries) + 1:
            entries.append(Focus(one[3], int(one[2]), bool(one[1])))
        else:
            entries[-1] = entries[-1]._replace(label=f"{entries[-1].label} {row}".strip())
    return "", []


def focus(screen: Screen) -> Focus | None:
    return next((one for one in _dialog(screen)[1] if one.ticked), None)


def _signs(asked: Record) -> tuple[str, ...]:
    """What its dialog shows of it: the subject, and then the details."""
    request = asked["permissionRequest"]
    subject = next((request[name] for name in SUBJECTS if request.get(name)), "Do you want")
    changes = re.findall(r"(?m)^[-+](?![-+]{2} )(.*)", request.get("diff", ""))
    return subject, *changes, *tool_input.fields(request.get("args") or {})


def _on_show(open_: list[Record], head: str) -> Record | None:
    """Requests made together are not shown in the order of their records."""
    ranks: dict[int, tuple[int, ...]] = {}
    for at, asked in enumerate(open_):
        subject, *_ = signs = [essence(sign) for sign in _signs(asked)]
        cut = len(open_) == 1 and (subject[:PART_CHARS] in head or subject[-PART_CHARS:] in head)
        if subject in head or cut:
            ranks[at] = sum(len(sign) for sign in signs if sign in head), -sum(map(len, signs))
    tied = [open_[at] for at in choosing.leaders(ranks)]
    return tied[0] if len(set(map(_signs, tied))) == 1 else None


def _edits(request: Record, time: float | None) -> tuple[FileEdit, ...]:
    """It works the result out before it asks."""
    edits = []
    for one in request.get("fileEdits") or ():
        old, new = dig(one, "before", "path"), dig(one, "after", "path")
        moved = new if old and old != new else None
        content = dig(one, "after", "content")
        edits.append(FileEdit(old or new, content, deleted=not new, moved_to=moved, read_at=time))
    return tuple(edits) or (FileEdit(request["fileName"], patch=request["diff"]),)


def _plan(asked: Record, labels: list[str], session: Path) -> Permission:
    text = f"{asked['arguments']['summary']}\n\n{commands.read(session / 'plan.md')}".strip()
    plain = next((label for label in labels if label.startswith(PLAIN_PLAN)), labels[0])
    others = [(at, label) for at, label in enumerate(labels[:-1], 1) if label != plain]
    offers = tuple(Offer(str(at), _short(label)) for at, label in others)
    found = Permission(asked["toolCallId"], "Approve a plan", text, takes_reason=True)
    return replace(found, plan=text, once=Choice(_short(plain)), offers=offers)


def _short(label: str) -> str:
    return re.sub(r"; future defaults unchanged| \(recommended\)", "", label)


def find(screen: Screen, open_: list[Record], cwd: Path, session: Path) -> Permission | None:
    head, entries = _dialog(screen)
    labels = [one.label for one in entries]
    if any(label.startswith(("Accept plan", "Exit to")) for label in labels):
        plans = [one for one in open_ if one.get("toolName") == "exit_plan_mode"]
        return _plan(plans[0], labels, session) if len(plans) == 1 else None
    asked = _on_show([one for one in open_ if "permissionRequest" in one], head)
    if not (asked and labels and labels[0].startswith("Yes")):
        return None
    request = asked["permissionRequest"]
    # Its other choices are saved for the repository, or turn the sandbox off.
    offers = tuple(
        Offer(str(at), label)
        for at, label in enumerate(labels, 1)
        if re.fullmatch("Yes.* (this|the|running) session", label) and "sandbox" not in label
    )
    is_path = dig(asked, "promptRequest", "kind") == "path"
    told = {name: value for name, value in request.items() if name not in UNSAID}
    found = Permission(
        asked["requestId"],
        f"Allow {request['kind']} access",
        "\n".join(tool_input.fields(told)),
        takes_reason=not is_path and labels[-1].endswith("(Esc to stop)"),
        offers=offers,
        once=None if labels[0] == "Yes" else Choice(labels[0]),
    )
    notes = tuple(str(request[name]) for name in NOTES if request.get(name))
    if request.get("requestSandboxBypass"):
        notes += ("It would run outside the sandbox.",)
    if request["kind"] == "shell":
        line = request["fullCommandText"]
        command = ShellCommand(line, request.get("resolvedWorkingDirectory") or str(cwd))
        return replace(found, title="Run a command", detail=line, command=command, notes=notes)
    if request["kind"] == "write":
        edits = _edits(request, asked["time"])
        return replace(found, title="Edit a file", edits=edits, notes=notes)
    return found


def answer(menu: Menu, verdict: Verdict) -> None:
    """By arrows, as a digit would be text in the field of the last entry."""
    entries = _dialog(menu.until(focus))[1]
    if not (verdict.allow or verdict.reason):
        menu.close(keys.ESCAPE)
        return
    if verdict.allow:
        plain = next((at for at, one in enumerate(entries, 1) if PLAIN_PLAN in one.label), 1)
        menu.go_to(int(verdict.offer or plain))
    elif menu.go_to(len(entries)).label.startswith(("No, and tell", "Suggest changes")):
        menu.write(verdict.reason, folded="Paste #")
    else:
        raise LlmError("you have begun a reason in its own dialog, so finish that there")
    menu.close(keys.ENTER)
