"""A stand-in for an agent, to try lazy-llm offline. It has no model, and describes what it gets."""

from __future__ import annotations

import codecs
import json
import os
import re
import sys
import termios
import time
import tty
from collections.abc import Iterator

BANNER = (
    "lazy-llm demo agent. There is no model here:\nit only describes each prompt.\n"
    'Send "ask", and it asks you back.\n'
    'Send "edit", and it edits demo.txt.\n'
)
PROMPT = "demo> "
FILE, HEADING = "demo.txt", "Written by the lazy-llm demo agent.\n"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
WRAPPED = re.compile(r"\A### PROMPT [\d: -]+\n\n(.*)\n\n### END PROMPT\Z", re.DOTALL)
KEY = re.compile(r"\x1b\[200~.*?\x1b\[201~|\x1b\[(?!200~)[0-?]*[@-~]|\x1b[^\[]|[^\x1b]", re.DOTALL)
QUESTIONS = [
    {
        "question": "Which database should the service use?",
        "header": "Database",
        "options": [
            {"label": "SQLite", "description": "One file, no server"},
            {"label": "Postgres", "description": "A server, many writers"},
        ],
    },
    {
        "question": "Which checks should run on commit?",
        "header": "Checks",
        "multi_select": True,
        "options": [
            {"label": "Lint", "description": "Style and likely bugs"},
            {"label": "Types", "description": "The type checker"},
            {"label": "Tests", "description": "The whole suite"},
        ],
    },
]


def about_questions(text: str) -> str | None:
    """The reply to "ask", and to the answers that follow."""
    if text.lower().split()[:1] == ["ask"]:
        parameters = json.dumps({"questions": QUESTIONS})
        return (
            "<tool_use><name>AskUserQuestion</name>"
            f"<parameters>{parameters}</parameters></tool_use>"
        )
    try:
        answers = json.loads(text)["answers"].items()
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    return (
        "\n".join(f"- {question} **{answer}**" for question, answer in answers)
        or "You gave no answer."
    )


def edit_file(number: int) -> str:
    """Writes demo.txt in the current folder, or changes it. A file of the user's is left alone."""
    try:
        with open(FILE, "a+", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.seek(0)
            lines = file.readlines()
            if lines[:1] not in ([], [HEADING]):
                return f"{FILE} is not mine, so I left it alone."
            if lines:
                lines[2:3] = [f"Line 3 was changed in reply {number}.\n"]
                lines.append(f"This line was added in reply {number}.\n")
            file.truncate(0)
            file.writelines(lines or [HEADING, *(f"Line {row}\n" for row in range(2, 21))])
    except OSError as error:
        return f"I could not write {FILE}: {error.strerror}."
    return f"I edited {FILE}. Try `:Llm changes` and `:Llm undo`."


def reply(number: int, message: str) -> str:
    text = WRAPPED.sub(r"\1", message)
    if slow := re.search(r"\bsleep (\d+(?:\.\d+)?)", text):
        time.sleep(float(slow[1]))
    if special := edit_file(number) if text.strip().lower() == "edit" else about_questions(text):
        return f"## Demo reply {number}\n\n{special}"
    lines = text.split("\n")
    return "\n".join(
        [
            f"## Demo reply {number}",
            "",
            f"You wrote {len(lines)} line(s), starting:",
            "",
            "```text",
            lines[0][:200].replace("```", "'''"),
            "```",
        ]
    )


def show(text: str) -> None:
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    sys.stdout.flush()


def keystrokes() -> Iterator[str]:
    """Single keys, and each paste as one."""
    decoder, pending = codecs.getincrementaldecoder("utf-8")("replace"), ""
    while data := os.read(0, 1 << 16):
        pending += decoder.decode(data)
        while not (pending.startswith(PASTE_START) and PASTE_END not in pending) and (
            match := KEY.match(pending)
        ):
            pending = pending[match.end() :]
            yield match[0]


def read_message(keys: Iterator[str]) -> str | None:
    message = ""
    for key in keys:
        if key in "\r\n":
            return message
        if key == "\x04" and not message:
            break
        if key in "\x7f\x15":  # Backspace, Ctrl-U
            kept = message[:-1] if key == "\x7f" else ""
            erased = message[len(kept) :]
            # A backspace cannot climb to the row above.
            redrawn = "\n" + PROMPT + kept.replace("\n", "\n  ")
            show(redrawn if "\n" in erased else "\b \b" * len(erased))
            message = kept
        elif key.startswith(PASTE_START) or key.isprintable():
            typed = key.removeprefix(PASTE_START).removesuffix(PASTE_END).replace("\r", "\n")
            message += typed
            show(typed.replace("\n", "\n  "))
    return None


def converse() -> None:
    keys, number = keystrokes(), 0
    while True:
        try:
            show(f"\n{PROMPT}")
            message = read_message(keys)
            if message is None:
                return
            if message.strip():
                number += 1
                show("\n\n")
                show(reply(number, message) + "\n")
        except KeyboardInterrupt:
            keys = keystrokes()
            show("\n")


def main() -> None:
    saved = termios.tcgetattr(0)
    tty.setcbreak(0)
    show(f"\x1b[?2004h{BANNER}")
    try:
        converse()
    finally:
        show("\x1b[?2004l\n")
        termios.tcsetattr(0, termios.TCSADRAIN, saved)


if __name__ == "__main__":
    main()
