import script

from toolsets import text_of

COMPACTION = "Here is the conversation so far:\n\n<conversation>"  # asked of the main model
TODOS = [{"content": text, "status": status, "priority": "low"} for text, status in script.TODOS]
QUESTIONS = [
    {key: question[key] for key in ("question", "header", "options")}
    | {"multiple": question["multiSelect"]}
    for question in script.QUESTIONS
]
CALLS = {
    "ask": ("question", {"questions": QUESTIONS}),
    "run": ("bash", {"command": script.COMMAND, "description": "Create a file"}),
    "good": ("bash", {"command": script.GOOD_COMMAND, "description": "Look"}),
    "bad": ("bash", {"command": script.BAD_COMMAND, "description": "Look again"}),
    "edit": ("edit", {"filePath": script.EDITED, "oldString": script.OLD, "newString": script.NEW}),
    "todo": ("todowrite", {"todos": TODOS}),
}


def speaks(tools):
    return bool(tools & {"webfetch", "todowrite", "question"})


def chore(body):
    last = next(message for message in reversed(body["messages"]) if message["role"] != "system")
    return "Scripted summary" if text_of(last).startswith(COMPACTION) else None
