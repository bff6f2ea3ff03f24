"""Claude Code's task list. Its tools record one change at a time, so the list is replayed."""

from __future__ import annotations

from itertools import dropwhile, islice

from lazy_llm.agents.claude.messages import Note, Tag
from lazy_llm.api import Log, Record, Todo, dig

LOOK_NOTES = 2000  # how far back the list's last whole form is looked for
Items = dict[str, Todo]


def _whole(record: Record) -> Items | None:
    listed = dig(record, "toolUseResult", "tasks")
    if listed is None:
        listed = dig(record, "attachment", "content")
    if listed is None:
        return None
    return {str(one["id"]): Todo(str(one["subject"]), str(one["status"])) for one in listed}


def _apply(items: Items, record: Record, calls: dict[str, Record]) -> Items:
    """`calls` gathers the inputs, as a result does not have a task's new subject."""
    blocks = record["message"]["content"]
    if record["type"] == "assistant":
        calls.update((block["id"], block["input"]) for block in blocks if "input" in block)
        return items
    report = record["toolUseResult"]
    if task := report.get("task"):
        name = str(task["id"])
        # It drops a list that is all done.
        if name not in items and all(one.status == "completed" for one in items.values()):
            items = {}
        return items | {name: Todo(str(task["subject"]), task.get("status", "pending"))}
    if not report.get("success"):
        return items
    name, given = str(report["taskId"]), calls.get(blocks[0]["tool_use_id"], {})
    old = items.get(name, Todo(f"Task {name}", "pending"))
    status = dig(report, "statusChange", "to") or old.status
    items = items | {name: Todo(str(given.get("subject") or old.text), str(status))}
    return {name: one for name, one in items.items() if one.status != "deleted"}


class Tasks:
    def __init__(self, log: Log[Note]) -> None:
        self._log = log
        self._known: dict[Note, tuple[Items, dict[str, Record]]] = {}

    def after(self, note: Note) -> tuple[Todo, ...]:
        """The list as this record left it."""
        older = dropwhile(lambda one: one.offset > note.offset, self._log.newest_first())
        changes: list[tuple[Note, Record]] = []
        items: Items = {}
        calls: dict[str, Record] = {}
        for one in islice(older, LOOK_NOTES):
            if one in self._known:
                items, calls = self._known[one]
                break
            if one.tag is Tag.TASKS:
                changes.append((one, self._log.load(one.span)))
                if "attachment" in changes[-1][1]:  # no call is open at a reminder
                    break
        for one, record in reversed(changes):
            whole = _whole(record)
            items = _apply(items, record, calls) if whole is None else whole
            self._known[one] = items, calls
        return tuple(items.values())
