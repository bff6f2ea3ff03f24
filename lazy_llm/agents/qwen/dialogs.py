"""Its dialogs: the screen says which tool call is asked about, and the log spells that out."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.qwen import display
from lazy_llm.agents.qwen.transcript import Transcript
from lazy_llm.api import (
    Answers,
    Choice,
    FileEdit,
    Focus,
    LlmError,
    Menu,
    Offer,
    Permission,
    Questions,
    Replacement,
    Request,
    Screen,
    ShellCommand,
    ToolCall,
    Verdict,
    essence,
    keys,
    squeeze,
    tool_input,
    tools,
)

HEADING = re.compile(r"  \? .*←$|\s+Approval requested by ")
POINTER = re.compile(r"\s+[›❯] (\[(.)\] )?(\d+)\. *(.*)")
WARNING = re.compile(r"^ +⚠ (.*(?:\n +[^⚠\s].*)*)", re.MULTILINE)
ACCEPTING = "It then edits files without asking, until the mode is changed"
# By their labels. Its other lasting choices write rules to its settings.
OFFERS = (
    Offer("Yes, allow always", "Allow, and switch to auto-edit mode", ACCEPTING),
    Offer("Yes, and auto-accept edits", "Approve, and go on in auto-edit mode", ACCEPTING),
    Offer("Yes, restore previous mode", "Approve, and go back to the mode before plan mode"),
)
APPROVE = Choice("Approve, and go on in default mode", "It asks before edits and commands")
EVIDENCE_CHARS = 30


def _dialog(screen: Screen) -> list[str]:
    """From its heading, unless that has scrolled away."""
    rows = display.rows(screen.lines)
    starts = [at for at, row in enumerate(rows) if HEADING.match(row)]
    return rows[max(starts, default=0) :]


def focus(screen: Screen) -> Focus | None:
    found = next(filter(None, map(POINTER.fullmatch, reversed(_dialog(screen)))), None)
    return Focus(found[4], int(found[3]), found[2] == "✓") if found else None


def _shows(dialog: str, call: ToolCall) -> bool:
    """Whether this may be the call's dialog. Others that wait are listed beneath the choices."""
    above = re.split(r"\n +[› ] 1\. (?=Yes)", dialog)[0]
    if call.tool == "run_shell_command":
        line = squeeze(call.subject)
        return any(squeeze(block) == line for block in re.split(r"\n\n|:\n|\n(?=.*\?$)", above))
    new = call.input.get("new_string", call.input.get("content", ""))
    path = tools.path(call.input)
    signs = Path(path).name if path else call.subject or call.tool, str(new).partition("\n")[0]
    return all(essence(sign)[:EVIDENCE_CHARS] in essence(above) for sign in signs)


def _permission(call: ToolCall, dialog: str, project: Path, own: bool) -> Permission:
    given, command, edits, plan = dict(call.input), None, list[FileEdit](), None
    title, detail = f"Use {call.tool}", "\n".join(tool_input.fields(given))
    if call.tool == "run_shell_command":
        folder = project / given.pop("directory", "")
        title, command = "Run a command", ShellCommand("" + given.pop("command"), str(folder))
    elif call.tool == "write_file":
        path = str(project / given.pop("file_path"))
        title, edits = "Write a file", [FileEdit(path, "" + given.pop("content"))]
    elif call.tool == "edit":
        path = str(project / given.pop("file_path"))
        old, new = "" + given.pop("old_string"), "" + given.pop("new_string")
        change = Replacement(old, new, bool(given.pop("replace_all", False)))
        title = "Edit a file"
        edits = [FileEdit(path, replacements=(change,)) if old else FileEdit(path, new)]
    elif call.tool == "exit_plan_mode":
        title, plan = "Approve a plan", "" + given.pop("plan")
    warnings = [" ".join(warning.split()) for warning in WARNING.findall(dialog)]
    choices = dialog.rpartition(" 1. ")[2]
    return Permission(
        call.call,
        title,
        "\n".join([detail, *warnings]),
        takes_reason=own,
        edits=tuple(edits),
        command=command,
        plan=plan,
        notes=(*tool_input.fields(given), *warnings),
        offers=tuple(offer for offer in OFFERS if offer.id in choices),
        once=APPROVE if plan is not None else None,
    )


def request(screen: Screen, log: Transcript, project: Path) -> Request | None:
    """None unless the dialog is surely that of one call."""
    dialog, calls = "\n".join(_dialog(screen)), log.open_calls()
    if not (own := not dialog.lstrip().startswith("Approval requested by")):
        calls = [
            one for call in calls for sub in log.delegate(call.call) for one in sub.open_calls()
        ]
    asks = "↑/↓" in dialog
    calls = [call for call in calls if (call.tool == "ask_user_question") == asks]
    with suppress(*tool_input.MALFORMED):
        if len(calls) > 1:
            calls = [call for call in calls if not asks and _shows(dialog, call)]
        if len(calls) != 1 or not focus(screen):
            return None
        if not asks:
            return _permission(calls[0], dialog, project, own)
        asked = calls[0].input["questions"]
        items = (tool_input.item(one, one.get("multiSelect")) for one in asked)
        return Questions(calls[0].call, tuple(items))
    return None


def settle(menu: Menu, permission: Permission, verdict: Verdict) -> None:
    if not verdict.allow:
        menu.close(keys.ESCAPE)
        return
    if label := verdict.offer or (permission.once and "Yes, and manually"):
        menu.move(lambda entry: entry.label.startswith(label))
    else:
        menu.go_to(1)
    menu.close(keys.ENTER)


def _page(screen: Screen, count: int) -> int | None:
    """Which tab is open, from the room that the headers before its mark take."""
    tabs = next((row for row in reversed(_dialog(screen)) if "▸" in row), None)
    if count == 1 or tabs is None:
        return 0 if count == 1 else None
    return len(re.findall(r"\S(?=  |\s*$)", tabs.partition("▸")[0]))


def fill(menu: Menu, questions: Questions, answers: Answers) -> None:
    count = len(questions.items)

    def page_other_than(left: int | None) -> int:
        return _page(menu.until(lambda now: _page(now, count) not in (None, left)), count) or 0

    def turn_to(goal: int) -> None:
        page = page_other_than(None)
        while page != goal:
            menu.go_to(1)  # in the text field, the arrows move the cursor
            menu.press(keys.RIGHT if page < goal else keys.LEFT)
            page = page_other_than(page)

    for at, (item, pick) in enumerate(zip(questions.items, answers.picks, strict=True)):
        turn_to(at)  # Enter in the text field skips a tab
        other = len(item.options) + 1
        for number in range(1, other if item.multi_select else 1):
            menu.tick(number, number - 1 in pick.options)
        if pick.text:
            if "Type something" not in menu.go_to(other).label:
                raise LlmError("an answer has been begun in its own dialog, so finish it there")
            menu.write(" ".join(pick.text.split("\n")))
        elif not item.multi_select:
            menu.go_to(pick.options[0] + 1)
        if count == 1:
            break
        menu.press(keys.ENTER)
        page_other_than(at)
    if count > 1:
        turn_to(count)
        menu.go_to(1)
    menu.close(keys.ENTER)
