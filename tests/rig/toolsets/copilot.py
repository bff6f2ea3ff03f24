import re

import script

CLOCK = re.compile(r"\A<current_datetime>[^<]*</current_datetime>\n\n")


def field(question):
    choice = {"type": "string", "enum": [option["label"] for option in question["options"]]}
    kind = {"type": "array", "items": choice} if question["multiSelect"] else choice
    return {"title": question["header"], "description": question["question"], **kind}


FORM = {"properties": {question["header"]: field(question) for question in script.QUESTIONS}}
CALLS = {
    "ask": ("ask_user", {"message": "Two questions first.", "requestedSchema": FORM}),
    "run": ("bash", {"command": script.COMMAND, "description": "Create a file"}),
}


def speaks(tools):
    return "read_bash" in tools


def tidy(body):
    for message in body["messages"]:
        if isinstance(message["content"], str):
            message["content"] = CLOCK.sub("", message["content"])
