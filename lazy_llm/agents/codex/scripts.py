"""Most models call tools from JavaScript. This reads the calls whose input is spelt out."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|[\w$]+|\S""",
    re.DOTALL,
)
ESCAPE = re.compile(r"\\(u\{[\da-fA-F]+\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)", re.DOTALL)
LETTERS = dict(zip("ntrbfv0\n", [*"\n\t\r\b\f\v\0", ""], strict=True))
# Without these, a script makes each of its calls once, in the order written.
BRANCHING = {
    "if",
    "?",
    "&",
    "|",
    "for",
    "while",
    "switch",
    "try",
    "catch",
    "function",
    ">",
    "Promise",
}
SKIPPING = {"if", "?", "&", "|", "while", "switch", "catch", "function", "return", "exit"}
SCOPING = {"function", "for", ">"}  # these can give a name another value


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:].strip("{}"), 16)) if code[1:] else LETTERS.get(code, code)


def _json(token: str) -> str:
    """A string as JSON. Any other token stays, as does a template with something to fill in."""
    if len(token) < 2 or token[0] not in "\"'`":
        return token
    if token[0] == "`" and "${" in ESCAPE.sub("", token):
        return token
    with suppress(ValueError, OverflowError):
        return json.dumps(ESCAPE.sub(_unescaped, token[1:-1]))
    return token


def _value(tokens: list[str], constants: dict[str, str]) -> Any:
    """Of a call's one argument, with which the tokens begin; None if it is computed."""
    parts = []
    for before, token, after in zip(["(", *tokens], tokens, tokens[1:], strict=False):
        if token == ")":
            break
        if token.isidentifier() and after == ":":
            parts.append(f'"{token}"')
        elif token in constants and before in ("{", ","):
            parts.append(f'"{token}": {constants[token]}')
        elif token != "," or after not in ("}", "]", ")"):
            parts.append(constants.get(token, token))
    with suppress(ValueError, RecursionError):
        return json.loads("".join(parts))
    return None


def _tokens(script: str) -> list[str]:
    return [_json(token) for token in TOKEN.findall(script) if token[:2] not in ("//", "/*")]


def is_straight(script: str) -> bool:
    tokens = _tokens(script)
    return not BRANCHING & set(tokens) and tokens.count("await") == tokens.count("tools")


def may_skip(script: str) -> bool:
    """Whether a call may not be made, though nothing fails."""
    tokens = _tokens(script)
    last = max((at for at, token in enumerate(tokens) if token == "tools"), default=0)
    return bool(SKIPPING & set(tokens[:last]))


def _constants(tokens: list[str]) -> dict[str, str]:
    """The names that stand for one string throughout."""
    found = {}
    for at in range(0 if SCOPING & set(tokens) else len(tokens)):
        match tokens[at : at + 5]:
            case ["const", name, "=", text, after] if after == ";" or after.isidentifier():
                bindings = sum(pair == (name, "=") for pair in pairwise(tokens))
                if text[0] == '"' and bindings == 1:
                    found[name] = text
    return found


def calls(script: str) -> list[tuple[str, Any]]:
    """Each tool and its input."""
    tokens = [*_tokens(script), ";"]
    constants = _constants(tokens)
    return [
        (tokens[at + 2], _value(tokens[at + 4 :], constants))
        for at in range(len(tokens) - 4)
        if (tokens[at], tokens[at + 1], tokens[at + 3]) == ("tools", ".", "(")
    ]
