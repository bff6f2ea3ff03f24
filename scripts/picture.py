"""Draw doc/screen.svg from a real Neovim and real Claude Code, answered by the scripted model.

Usage: python -m scripts.picture
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from html import escape

from lazy_llm.terminals.cells import cells
from lazy_llm.terminals.escapes import SEQUENCE
from tests.harness import chat
from tests.harness.sandbox import Sandbox
from tests.harness.world import ROOT

COLUMNS, ROWS, CELL, LINE = 132, 37, 8, 17
INK, PAPER = "#e0e2ea", "#14161b"
PALETTE = ["#07080d", "#ffc0b9", "#b3f6c0", "#fce094", "#a6dbff", "#ffcaff", "#8cf8f7", "#eef1f8"]
BEFORE = """def fetch(url, tries=30):
    for _ in range(tries):
        try:
            return get(url)
        except Exception:
            sleep(2)
"""
WHY = "The loop at `fetch.py:5` retries **every** error, even a bad URL."
CALLS = [
    ["Read", {"file_path": "fetch.py"}],
    ["Edit", {"file_path": "fetch.py", "old_string": "Exception", "new_string": "TimeoutError"}],
    ["Bash", {"command": "grep -c Timeout fetch.py"}],
    ["Bash", {"command": "ls tests"}],
]


@dataclass(frozen=True)
class Style:
    ink: str = INK
    paper: str = PAPER
    bold: bool = False


def indexed(number: int) -> str:
    if number < 16:
        return PALETTE[number % 8]
    if number >= 232:
        return "#" + f"{8 + (number - 232) * 10:02x}" * 3
    levels = ((number - 16) // step % 6 for step in (36, 6, 1))
    return "#" + "".join(f"{level and 55 + level * 40:02x}" for level in levels)


def restyle(style: Style, parameters: str) -> Style:
    codes = iter(int(code or 0) for code in re.split("[;:]", parameters))
    for code in codes:
        colour = PALETTE[code % 10] if code // 10 in (3, 4, 9, 10) and code % 10 < 8 else None
        if code in (38, 48):
            colour = (
                indexed(next(codes))
                if next(codes) == 5
                else "#" + "".join(f"{next(codes):02x}" for _ in "rgb")
            )
        if code == 0:
            style = Style()
        elif code in (1, 22):
            style = replace(style, bold=code == 1)
        elif code // 10 in (3, 9):
            style = replace(style, ink=colour or INK)
        elif code // 10 in (4, 10):
            style = replace(style, paper=colour or PAPER)
    return style


def shapes(screen: str) -> Iterator[str]:
    style = Style()
    for row, line in enumerate(screen.split("\n")):
        column, at = 0, 0
        for match in SEQUENCE.finditer(line + "\x0f"):
            for word in re.findall(r" +|[!-~]+|─+|.", line[at : match.start()]):
                width = cells(word) * CELL
                if style.paper != PAPER:
                    yield (
                        f'<rect x="{column}" y="{row * LINE}" '
                        f'width="{width}" height="{LINE}" fill="{style.paper}"/>'
                    )
                if word.strip():
                    look = f'fill="{style.ink}"' + ' font-weight="bold"' * style.bold
                    yield (
                        f'<text x="{column}" y="{row * LINE + 13}" '
                        f'textLength="{width}" {look}>{escape(word)}</text>'
                    )
                column += width
            at, style = match.end(), restyle(style, match[1]) if match[2] == "m" else style


def capture() -> str:
    with closing(Sandbox()) as world:
        (world.project / "fetch.py").write_text(BEFORE)
        (world.root / "mend.json").write_text(json.dumps(CALLS))
        (world.root / "why.md").write_text(WHY)
        command = world.command("claude", "--allowedTools", "Bash,Edit,Read")
        options = {"view": "chat", "split": {"size": 0.5}, "agents": {"claude": {"cmd": command}}}
        editor = world.editor(options=options)
        world.tmux("resize-window", "-t", editor.pane, "-x", COLUMNS, "-y", ROWS)
        editor.until(lambda: editor.nvim.options["columns"] == COLUMNS)
        editor.command("edit fetch.py | set termguicolors number laststatus=3")
        editor.nvim.options["statusline"] = " fetch.py%=%{%v:lua.require'lazy_llm'.statusline()%} "
        editor.ask("Why is fetch.py so slow to fail? [[say why]]")
        editor.ask("Mend it [[call mend]]")
        chat.go(editor, "Edit")
        editor.keys("zaG")
        editor.until(lambda: all(words in world.screen(editor.pane) for words in ("@@", "Changed")))
        return str(world.tmux("capture-pane", "-peN", "-t", editor.pane))


if __name__ == "__main__":
    size = f"{COLUMNS * CELL + 16} {ROWS * LINE + 16}"
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 {size}" '
        'font-family="monospace" font-size="13">'
    )
    back = f'<rect x="-8" y="-8" width="100%" height="100%" rx="6" fill="{PAPER}"/>'
    (ROOT / "doc" / "screen.svg").write_text(
        "\n".join([head, back, *shapes(capture()), "</svg>\n"]), encoding="utf-8"
    )
