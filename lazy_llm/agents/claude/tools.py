"""Claude Code's tool calls as requests, and replies as the decisions of its hook."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from lazy_llm.agents.claude import edits, offers
from lazy_llm.agents.claude.edits import Input
from lazy_llm.api import (
    Answers,
    Permission,
    Questions,
    Reply,
    Request,
    Shape,
    ShellCommand,
    Verdict,
    form,
    tool_input,
)

Decision = dict[str, object]

QUESTION_TOOL = "AskUserQuestion"
PLAN_TOOL = "ExitPlanMode"
# A title, and the fields that are shown bare, first. Every other field follows with its name.
KNOWN = {
    "Bash": ("Run a command", ("command",)),
    "Read": ("Read a file", ("file_path",)),
    "Write": ("Write a file", ("file_path", "content")),
    "Edit": ("Edit a file", ("file_path", "old_string", "new_string")),
    "MultiEdit": ("Edit a file", ("file_path",)),
    "NotebookEdit": ("Edit a notebook's cell", ("notebook_path", "old_string", "new_source")),
    "WebFetch": ("Fetch a page", ("url",)),
    PLAN_TOOL: ("Leave plan mode", ("plan",)),
}
LABELS = {"planFilePath": "Its file"}
SIGNS = {"content": "+ ", "old_string": "- ", "new_string": "+ ", "new_source": "+ "}


class Call(Shape):
    """What the hook is given."""

    tool_name: str
    tool_input: Input
    cwd: str = ""  # it follows the shell's `cd`
    agent_id: str | None = None  # of a subagent
    agent_type: str | None = None
    permission_suggestions: object = None

    def offers(self) -> offers.Offers:
        if self.tool_name == PLAN_TOOL:
            return offers.AFTER_PLAN
        if self.tool_name == "Bash":
            line = self.tool_input.get("command")
            return offers.for_command(self.permission_suggestions, line, self.cwd)
        return offers.for_tool(self.permission_suggestions)


def _detail(given: Input, bare: tuple[str, ...]) -> str:
    lines = [
        SIGNS.get(name, "") + line
        for name in bare
        if name in given
        for line in str(given[name]).split("\n")
    ]
    rest = tool_input.fields({name: given[name] for name in given if name not in bare})
    return "\n\n".join("\n".join(part) for part in (lines, rest) if part)


def _permission(asked: Permission, call: Call) -> Permission:
    """With the parts that can be shown better than as text."""
    tool, given = call.tool_name, call.tool_input
    shown: tuple[str, ...]
    if edit := edits.proposed(tool, given, call.cwd):
        amendable = asked.takes_reason and edits.result(edit) is not None
        asked, shown = replace(asked, edits=(edit,), amendable=amendable), edits.FIELDS[tool]
    elif tool == "Bash" and isinstance(line := given.get("command"), str) and call.cwd:
        asked, shown = replace(asked, command=ShellCommand(line, call.cwd)), ("command",)
    elif tool == PLAN_TOOL and isinstance(plan := given.get("plan"), str) and plan:
        asked, shown = replace(asked, plan=plan), ("plan",)
    else:
        return asked
    rest = {LABELS.get(name, name): given[name] for name in given if name not in shown}
    return replace(asked, notes=tuple(tool_input.fields(rest)))


def request(id: str, call: Call, by_hook: bool, auto: bool = False) -> Request | None:
    """None for questions in a form that is not known. With no hook, the answer is yes or no.

    `auto` is whether its own dialog offers that mode, which a hook could set where it is disabled.
    """
    tool, given = call.tool_name, call.tool_input
    if tool == QUESTION_TOOL:
        with suppress(*tool_input.MALFORMED):
            items = (tool_input.item(one, one.get("multiSelect")) for one in given["questions"])
            return Questions(id, tuple(items))
        return None
    title, bare = KNOWN.get(tool, (f"Use {tool}", ()))
    if tool == "NotebookEdit":  # it writes the whole JSON anew, so a cell says more than the file
        given = edits.old_cell(given) | given
    if call.agent_id:
        title += f", for its {call.agent_type or 'own'} subagent"
    asked = Permission(
        id,
        title,
        _detail(given, bare) or tool,
        takes_reason=by_hook,
        offers=tuple(one for one in call.offers() if by_hook and (auto or one != offers.AUTO)),
        once=offers.APPROVE if tool == PLAN_TOOL else None,
    )
    return _permission(asked, call)


def subject(tool: str, given: Input) -> str:
    """What Claude Code's own dialog shows of the call, where that is known."""
    if tool == "Read":
        return f"Read({given.get('file_path')})"
    return str(given.get("command") or "") if tool == "Bash" else ""


def decision(call: Call, asked: Request, reply: Reply) -> Decision:
    given = call.tool_input
    if isinstance(reply, Answers) and isinstance(asked, Questions):
        answers = form.answers(asked.items, reply.picks)
        return {"behavior": "allow", "updatedInput": given | {"answers": answers}}
    if not isinstance(reply, Verdict):
        return {"behavior": "deny", "message": "The user declined to answer the questions."}
    plan = call.tool_name == PLAN_TOOL
    if not reply.allow:
        denied = "The user sent the plan back" if plan else "The user denied this"
        return {
            "behavior": "deny",
            "message": f"{denied}: {reply.reason}" if reply.reason else f"{denied}.",
        }
    updates = next((each for offer, each in call.offers().items() if offer.id == reply.offer), None)
    if plan:  # a tool that needs the user takes a hook's word only along with its input
        updates = updates or [offers.MANUAL]
        return {"behavior": "allow", "updatedInput": given, "updatedPermissions": updates}
    return {"behavior": "allow"} | ({"updatedPermissions": updates} if updates else {})
