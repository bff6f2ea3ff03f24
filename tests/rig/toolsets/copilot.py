import re

import script

from toolsets import text_of

COMPACTION = "Please create a detailed summary of the conversation so far."
ADDED = re.compile(
    r"<(current_datetime|mode_changed_notice)>.*?</\1>\n*|\[\[PLAN\]\] .*?My request: "
    r"|\n*<(system_reminder|reminder)>.*?</\2>",
    re.DOTALL,
)
ROWS = [
    f"('{at}', '{text}', '{status.replace('completed', 'done')}')"
    for at, (text, status) in enumerate(script.TODOS)
]
TODOS = f"INSERT INTO todos (id, title, status) VALUES {', '.join(ROWS)}"


def field(question):
    choice = {"type": "string", "enum": [option["label"] for option in question["options"]]}
    kind = {"type": "array", "items": choice} if question["multiSelect"] else choice
    return {"title": question["header"], "description": question["question"], **kind}


FORM = {"properties": {question["header"]: field(question) for question in script.QUESTIONS}}
CALLS = {
    "ask": ("ask_user", {"message": "Two questions first.", "requestedSchema": FORM}),
    "run": ("bash", {"command": script.COMMAND, "description": "Create a file"}),
    "good": ("bash", {"command": script.GOOD_COMMAND, "description": "Look"}),
    "bad": ("bash", {"command": script.BAD_COMMAND, "description": "Look again"}),
    "edit": ("edit", {"path": script.EDITED, "old_str": script.OLD, "new_str": script.NEW}),
    "todo": ("sql", {"description": "List the work", "query": TODOS}),
}


def speaks(tools):
    return "read_bash" in tools


def chore(body):
    return "Scripted summary" if COMPACTION in text_of(body["messages"][-1]) else None


def tidy(body):
    for message in body["messages"]:
        if isinstance(message["content"], str):
            message["content"] = ADDED.sub("", message["content"])
