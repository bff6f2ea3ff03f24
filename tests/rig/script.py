"""Decides what the scripted model answers, from directives in the newest user message.

[[say NAME]]   answer with the file NAME.md
[[slow N]]     spread the answer over N seconds
[[hold NAME]]  stop half way through the answer until the file NAME exists beside $RIG_LOG
[[stall]]      never begin the answer
[[ask]]        call the agent's own question tool with QUESTIONS
[[run]]        call the agent's shell tool with COMMAND, which needs permission
[[call NAME]]  make the tool calls in the file NAME.json, a list of [tool, input], all at once;
               the input of Codex's apply_patch is a string. Aider has no tools: use [[say]].
[[steps]]      take the turn in STEPS: think, speak, run two commands, edit, list to-dos, conclude
[[fail]]       answer with HTTP 400
none           answer "Reply to: <the first line that is neither empty nor a marker>"

Without a directive, plays.json can map a prompt's words to its turn: a list of [text, calls].
Asked to read an image with a tool, it does. The log has each request's images, in base64,
and its words that begin with ATTACHED_, which show that a file's text came with the prompt.

A file is looked for beside $RIG_LOG, and then in replies/ (or $RIG_REPLIES). So a test can write
its own: `(world.root / "NAME.json").write_text(json.dumps([[tool, input]]))`.
"""

from __future__ import annotations

import json
import os
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

REPLIES = Path(os.environ.get("RIG_REPLIES", Path(__file__).parent / "replies"))
COMMAND = "touch made-by-agent.txt"
GOOD_COMMAND, BAD_COMMAND = "echo all-is-well", "ls no-such-file"
EDITED, OLD, NEW = "steps.txt", "the old line", "the new line"  # the test writes the file
TODOS = [("Look around", "completed"), ("Tidy up", "in_progress"), ("Report", "pending")]
QUESTIONS = [
    {
        "question": "Which database should the service use?",
        "header": "Database",
        "options": [
            {"label": "SQLite", "description": "One file, no server"},
            {"label": "Postgres", "description": "A server, many writers"},
        ],
        "multiSelect": False,
    },
    {
        "question": "Which checks should run on commit?",
        "header": "Checks",
        "options": [
            {"label": "Lint", "description": "Style and likely bugs"},
            {"label": "Types", "description": "The type checker"},
            {"label": "Tests", "description": "The whole suite"},
        ],
        "multiSelect": True,
    },
]


@dataclass(frozen=True)
class Move:
    """One answer: text, then perhaps a tool call."""

    text: str
    action: Literal["say", "ask", "run", "fail", "good", "bad", "edit", "todo"] = "say"
    seconds: float = 0.0
    gate: Path | None = None
    calls: tuple[tuple[str, Any], ...] = ()
    thinking: str = ""

    def chunks(self, count: int = 20) -> Iterator[str]:
        size = max(1, -(-len(self.text) // count))
        parts = [self.text[i : i + size] for i in range(0, len(self.text), size)]
        for at, part in enumerate(parts):
            while self.gate and at == len(parts) // 2 and not self.gate.exists():
                time.sleep(0.02)
            time.sleep(self.seconds / len(parts))
            yield part


STEPS = [
    Move("First a look.", "good", thinking="Let me think."),
    Move("", "bad"),
    Move("", "edit"),
    Move("", "todo"),
    Move("All done."),
]
IMAGE = re.compile(rb'[",]((?:iVBORw0KGgo|/9j/)[\w+/=]+)')  # a PNG or a JPEG in base64
request = threading.local()  # its `body` is that of the request being answered
to_come: list[Move] = []  # the rest of STEPS, one for each tool result


def record(kind: str, text: str) -> None:
    """Append what the model received to $RIG_LOG, one JSON object a line."""
    if kind != "images" and (images := IMAGE.findall(getattr(request, "body", b""))):
        record("images", b" ".join(images).decode())
    with open(os.environ.get("RIG_LOG", os.devnull), "a", encoding="utf-8") as log:
        log.write(json.dumps({"time": time.time(), "kind": kind, "text": text}) + "\n")


def on_prompt(prompt: str) -> Move:
    """The answer to a user's prompt. Call it for the main conversation only."""
    if attached := re.findall(rb"ATTACHED_[A-Z]+", getattr(request, "body", b"")):
        record("attached", b" ".join(attached).decode())
    record("prompt", prompt)
    if play := played(prompt):
        to_come[:] = play[1:]
        return play[0]
    to_come[:] = STEPS[1:] if "[[steps]]" in prompt else []
    hold = re.search(r"\[\[hold (\w+)\]\]", prompt)
    return replace(
        choose(prompt), gate=Path(os.environ["RIG_LOG"]).with_name(hold[1]) if hold else None
    )


def played(prompt: str) -> list[Move]:
    try:
        plays = json.loads(read("plays.json"))
    except FileNotFoundError:
        return []
    moves = next((moves for words, moves in plays.items() if words in prompt), ())
    return [Move(text, calls=tuple(calls)) for text, calls in moves]


def read(name: str) -> str:
    own = Path(os.environ.get("RIG_LOG", os.devnull)).with_name(name)
    return (own if own.exists() else REPLIES / name).read_text(encoding="utf-8")


def choose(prompt: str) -> Move:
    slow = re.search(r"\[\[slow ([\d.]+)\]\]", prompt)
    seconds = float(slow[1]) if slow else 0.0
    if "[[steps]]" in prompt:
        return STEPS[0]
    if "[[stall]]" in prompt:
        return Move("late", "say", 3600)
    if "[[fail]]" in prompt:
        return Move("scripted failure", "fail")
    if "[[ask]]" in prompt:
        return Move("Two questions first.", "ask", seconds)
    if "[[run]]" in prompt:
        return Move("I will create the file.", "run", seconds)
    if call := re.search(r"\[\[call ([\w-]+)\]\]", prompt):
        calls = tuple(json.loads(read(f"{call[1]}.json")))
        return Move("I will use my tools.", "say", seconds, calls=calls)
    if unread := re.findall(r"@(\S+); if it is not attached, read it with (\w+)", prompt):
        return Move("", calls=tuple((tool, {"file_path": path}) for path, tool in unread))
    if say := re.search(r"\[\[say ([\w-]+)\]\]", prompt):
        return Move(read(f"{say[1]}.md").rstrip("\n"), "say", seconds)
    lines = (line.strip() for line in prompt.splitlines())
    first = next((line for line in lines if line and not line.startswith("### ")), "")
    return Move(f"Reply to: {first[:200]}", "say", seconds)


def on_tool_result(result: str) -> Move:
    """The answer to a tool's result."""
    record("tool_result", result)
    return to_come.pop(0) if to_come else Move("The tool has finished.")
