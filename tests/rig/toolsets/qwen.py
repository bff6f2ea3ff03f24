import json
import re

import script

from toolsets import text_of

COMPACTION = "You are the component that summarizes a conversation", "First, reason in your"
SUGGESTION = "[SUGGESTION MODE:"
TODOS = [
    {"id": str(at), "content": text, "status": status}
    for at, (text, status) in enumerate(script.TODOS)
]
CALLS = {
    "ask": ("ask_user_question", {"questions": script.QUESTIONS}),
    "run": ("run_shell_command", {"command": script.COMMAND, "description": "Create a file"}),
    "good": ("run_shell_command", {"command": script.GOOD_COMMAND}),
    "bad": ("run_shell_command", {"command": script.BAD_COMMAND}),
    "todo": ("todo_write", {"todos": TODOS}),
}


def speaks(tools):
    return "run_shell_command" in tools


def texts_of(message):
    parts = message["content"] if isinstance(message["content"], list) else []
    return [part.get("text", "") for part in parts] or [text_of(message)]


def chore(body):
    texts = texts_of(body["messages"][-1])
    if any(text.startswith(SUGGESTION) for text in texts):
        return '{"suggestion": "run the tests"}'
    if any(text.startswith(COMPACTION) for text in texts):
        return "<state_snapshot>Scripted summary</state_snapshot>"
    return None


def read_before_editing(body):
    """It edits only a file that has been read, and takes only absolute paths."""
    if script.to_come and script.to_come[0].action == "edit":
        folder = re.search(r"working in the directory: ([^\\]+)", json.dumps(body))[1]
        file = {"file_path": f"{folder}/{script.EDITED}"}
        change = file | {"old_string": script.OLD, "new_string": script.NEW}
        calls = ("read_file", file), ("edit", change)
        script.to_come[:1] = [script.Move("", calls=(call,)) for call in calls]


def tidy(body):
    """It makes one message of reminders, unanswered prompts, the new prompt and any @files."""
    read_before_editing(body)
    if all(text.startswith("<system-reminder>") for text in texts_of(body["messages"][-1])):
        body["messages"].pop()  # of its to-dos, after a tool's result
    message = body["messages"][-1]
    if message["role"] != "user" or isinstance(message["content"], str):
        return
    attached = False
    for text in [part["text"] for part in message["content"] if part["type"] == "text"]:
        attached = attached or text == "\n--- Content from referenced files ---"
        if not attached and not text.startswith("<system-reminder>"):
            message["content"] = text
        attached = attached and text != "\n--- End of content ---"
