"""The options of a permission dialog, and what those that last for the session cover.

An offer's id is the words of its option. Those for future sessions write a policy file.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.api import Choice, Offer, Record

ONCE, SESSION = "Allow once", "Allow for this session"
TOOL, SERVER = "Allow tool for this session", "Allow all server tools for this session"
AUTO, MANUAL = "Yes, automatically accept edits", "Yes, manually accept edits"
FEEDBACK = "Type your feedback"
OPTION = re.compile(r"^[● ] +(\d)\. +(.*(?:\n {5}.*)*)", re.MULTILINE)
LEAST_CHARS = len("Allow for t")
ACCEPTING = "Edits in the workspace and web fetches are no longer asked about"
APPROVE = Choice("Approve, and go on in manual mode", "Each edit is asked about")
APPROVE_ALL = Offer(AUTO, "Approve, and go on in accept-edits mode", ACCEPTING)
# The argument to which it narrows the rule for a tool.
NARROWED = {
    "read_file": "file_path",
    "list_directory": "dir_path",
    "glob": "pattern",
    "grep_search": "pattern",
    "read_many_files": "include",
}
INERT = re.compile(r"""'[^']*'|"[^"`$\\]*"|\d?>[>&]? *[\w./-]+""")  # quoted text, and redirections
PROGRAM = re.compile(r"(?!(if|for|while|until|case|select|time|(.*/)?(ba|z)?sh)$)[\w./+-]+")


def number(rows: Sequence[str], label: str) -> int | None:
    """Only the last list counts: a plan may have lists of its own.

    A narrow pane cuts labels. Of those that then read alike, the one that is saved comes later.
    """
    found = None
    for digit, words in reversed(OPTION.findall("\n".join(rows))):
        shown, cut, _ = " ".join(words.split()).partition("…")
        if shown.startswith(label) or (
            cut and len(shown) >= LEAST_CHARS and label.startswith(shown)
        ):
            found = int(digit)
        if digit == "1":
            break
    return found


def _programs(line: str) -> str:
    """By name, where the command is plain enough to be sure of them."""
    bare = INERT.sub("=", line)
    names = [words[0] for part in re.split(r"[;&|\n]", bare) if (words := part.split())]
    if re.search(r"""[`(){}<>'"\\#]""", bare) or not all(map(PROGRAM.fullmatch, names)):
        return "each program that this command runs"
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def _covered(call: Record, expands: bool) -> str:
    name, args = call["name"], call["args"]
    if expands:
        return "This access beyond the sandbox, for any later run of this command's program"
    if name == "run_shell_command":
        signs = {"redirections": "[<>]", "substitutions": r"`|[$<>]\("}
        also = [what for what, sign in signs.items() if re.search(sign, args["command"])]
        programs = _programs(args["command"])
        return f"Any run of {programs}, with any {' and '.join(['arguments', *also])}"
    same = f" with the same {NARROWED[name]}" if name in NARROWED else ""
    return f"Any use of {call.get('displayName') or name}{same}"


def find(rows: Sequence[str], call: Record, is_edit: bool, expands: bool) -> tuple[Offer, ...]:
    known = [
        Offer(SESSION, "Allow, and switch to accept-edits mode", ACCEPTING)
        if is_edit
        else Offer(SESSION, SESSION, _covered(call, expands)),
        Offer(TOOL, "Allow this tool for this session", "Any use of it, with any arguments"),
        Offer(
            SERVER, "Allow its server for this session", "Any use of any tool of this MCP server"
        ),
    ]
    return tuple(offer for offer in known if number(rows, offer.id))
