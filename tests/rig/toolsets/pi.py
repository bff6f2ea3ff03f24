"""The tools named rig_* come from agents/pi-asks.js."""

import script

from toolsets import text_of

SUMMARISER = "You are a context summarization assistant"
CHANGE = {"path": script.EDITED, "edits": [{"oldText": script.OLD, "newText": script.NEW}]}
TODOS = [{"content": text, "status": status} for text, status in script.TODOS]
CALLS = {
    "ask": ("rig_ask", {"questions": script.QUESTIONS}),
    "run": ("bash", {"command": script.COMMAND}),
    "good": ("bash", {"command": script.GOOD_COMMAND}),
    "bad": ("bash", {"command": script.BAD_COMMAND}),
    "edit": ("edit", CHANGE),
    "todo": ("rig_todo", {"todos": TODOS}),
}


def speaks(tools):
    return "rig_ask" in tools


def chore(body):
    return "Scripted summary" if text_of(body["messages"][0]).startswith(SUMMARISER) else None
