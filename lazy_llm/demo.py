"""A stand-in for an agent, to try lazy-llm offline. It has no model, and describes what it gets."""

from __future__ import annotations

import codecs
import difflib
import json
import os
import re
import stat
import sys
import termios
import time
import tty
from collections.abc import Iterator
from typing import NamedTuple, TextIO

BANNER = (
    "lazy-llm demo agent. There is no model here:\nit only describes each prompt.\n"
    'Send "ask", and it asks you back.\n'
    'Send "edit", and it edits demo.txt.\n'
    'Send "fix", and it proposes a patch.\n'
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


class Patch(NamedTuple):
    why: str
    old: str  # empty where it makes the file
    new: str


CODE_FILE, CODE_HEADING = "demo_cart.py", f"# {HEADING}"
CODE = f"""{CODE_HEADING}
PRICES = {{"tea": 4.5, "jam": 3.2}}


def total(cart):
    amount = 0
    for name, count in cart.items():
        amount += PRICES[name]
    return amount


def discounted(amount, percent):
    return amount - percent


def receipt(cart):
    return f"Total: {{total(cart)}}"
"""
PATCHES = {
    "0": Patch("First I need some code to mend.", "", CODE),
    "1": Patch(
        "`total` ignores the count.",
        "        amount += PRICES[name]\n",
        "        amount += PRICES[name] * count\n",
    ),
    "2": Patch(
        "`percent` is taken for money.",
        "    return amount - percent\n",
        "    saved = amount * percent / 100\n    return amount - saved\n",
    ),
    "3": Patch(
        "`receipt` needs two decimals.",
        '    return f"Total: {total(cart)}"\n',
        '    return f"Total: {total(cart):.2f}"\n',
    ),
}
APPLIED = "Applied."


class NotMine(Exception):
    pass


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


def open_plain(name: str, mode: str) -> TextIO:
    """A link could lead to a file of the user's, even one that does not exist yet."""
    if os.path.lexists(name) and not stat.S_ISREG(os.lstat(name).st_mode):
        raise NotMine
    return open(name, mode, encoding="utf-8", errors="surrogateescape", newline="")  # type: ignore[return-value]


def edit_file(number: int) -> str:
    """Writes demo.txt in the current folder, or changes it. A file of the user's is left alone."""
    try:
        with open_plain(FILE, "a+") as file:
            file.seek(0)
            lines = file.readlines()
            if lines[:1] not in ([], [HEADING]):
                raise NotMine
            if lines:
                lines[2:3] = [f"Line 3 was changed in reply {number}.\n"]
                lines.append(f"This line was added in reply {number}.\n")
            file.truncate(0)
            file.writelines(lines or [HEADING, *(f"Line {row}\n" for row in range(2, 21))])
    except NotMine:
        return f"{FILE} is not mine, so I left it alone."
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


def read_message(keys: Iterator[str], one_line: bool = False) -> str | None:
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
            typed = typed.replace("\n", " ") if one_line else typed
            message += typed
            show(typed.replace("\n", "\n  "))
    return None


def read_code() -> str:
    """Empty if there is no such file yet."""
    try:
        with open_plain(CODE_FILE, "r") as file:
            code = file.read()
    except FileNotFoundError:
        return ""
    if not code.startswith(CODE_HEADING):
        raise NotMine
    return code


def patched(code: str, patch: Patch) -> str | None:
    """None where the patch does not fit."""
    fits = code.count(patch.old) == 1 if patch.old else not code
    return code.replace(patch.old, patch.new, 1) if fits else None


def apply(patch: Patch) -> str:
    """To the file as it is now, which the user may have saved since the question."""
    try:
        if (code := patched(read_code(), patch)) is None:
            return f"Failed: {CODE_FILE} has changed, and the patch no longer fits."
        with open_plain(CODE_FILE, "r+" if patch.old else "x") as file:
            file.write(code)
            file.truncate()
    except NotMine:
        return f"Failed: {CODE_FILE} is not mine."
    except OSError as error:
        return f"Failed: {error.strerror}."
    return APPLIED


def settle(patch: Patch, keys: Iterator[str]) -> str:
    """Reads the answer. One paragraph gives the outcome, and the rest is the demo's comment."""
    answer: str | None = ""
    while answer is not None and not answer.strip():
        answer = read_message(keys, one_line=True)
    answer = (answer or "").strip()
    if answer.lower() not in ("y", "yes"):
        reason = re.sub(r"(?i)^no?([\s,:]+|$)", "", answer)
        heard = f"\nA model would act on your reason:\n\n> {reason}" if reason else ""
        return f"Denied.\n\nI left {CODE_FILE} as it was.{heard}"
    if (outcome := apply(patch)) != APPLIED:
        return outcome
    return f"{outcome}\n\nDone. Try `:Llm changes`,\n`:Llm undo` and `:Llm redo`."


def propose(number: int, keys: Iterator[str]) -> str:
    """Shows the first patch that fits, and asks leave. agents/demo/ reads these words."""
    heading = f"## Demo reply {number}\n\n"
    try:
        code = read_code()
    except NotMine:
        return f"{heading}{CODE_FILE} is not mine, so I left it alone."
    except OSError as error:
        return f"{heading}I could not read {CODE_FILE}: {error.strerror}."
    for name, patch in PATCHES.items():
        if (new := patched(code, patch)) is not None:
            lines = difflib.unified_diff(
                code.splitlines(), new.splitlines(), CODE_FILE, CODE_FILE, n=1, lineterm=""
            )
            diff = "\n".join("".join(filter(str.isprintable, line)) for line in lines)
            show(
                f"{heading}A script says this, not a model:\n{patch.why}\n\n"
                f"Patch {name}:\n\n```diff\n{diff}\n```\n\n"
                f"Allow patch {name} of reply {number}? y, n, or why not: "
            )
            try:
                return "\n\n" + settle(patch, keys)
            except KeyboardInterrupt:
                show("\n\nInterrupted.")
                raise
    return f"{heading}I have no more patches for {CODE_FILE}. Undo one, or delete the file."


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
                fixes = WRAPPED.sub(r"\1", message).strip().lower() == "fix"
                show((propose(number, keys) if fixes else reply(number, message)) + "\n")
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
