import script

CALLS = {
    "ask": ("ask_user_question", {"questions": script.QUESTIONS}),
    "run": ("run_shell_command", {"command": script.COMMAND, "description": "Create a file"}),
}


def speaks(tools):
    return "run_shell_command" in tools


def tidy(body):
    """It makes one message of reminders, unanswered prompts, the new prompt and any @files."""
    message = body["messages"][-1]
    if message["role"] != "user" or isinstance(message["content"], str):
        return
    attached = False
    for text in [part["text"] for part in message["content"] if part["type"] == "text"]:
        attached = attached or text == "\n--- Content from referenced files ---"
        if not attached and not text.startswith("<system-reminder>"):
            message["content"] = text
        attached = attached and text != "\n--- End of content ---"
