"""Draw doc/screen.svg: the chat beside a review.

It runs a real Neovim and real Claude Code, answered by the scripted model.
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

COLUMNS, ROWS, CELL, LINE = 130, 27, 8, 17
COLOURS = {  # as a colour scheme would set them
    "DiffAdd": {"bg": "#1d3b2a"},
    "DiffChange": {"bg": "#1f2a3d"},
    "DiffText": {"bg": "#34507f"},
    "LineNr": {"fg": "#646a78"},
    "Statement": {"fg": "#d3aaff"},
    "StatusLine": {"fg": "#e0e2ea", "bg": "#2a2e38"},
    "Visual": {"bg": "#2a3550"},
    "WinSeparator": {"fg": "#454a57"},
}
INK, PAPER = "#e0e2ea", "#14161b"
PALETTE = ["#07080d", "#ffc0b9", "#b3f6c0", "#fce094", "#a6dbff", "#ffcaff", "#8cf8f7", "#eef1f8"]
FILES = {
    "fetch.py": """from time import sleep

from client import get


def fetch(url, tries=30):
    for attempt in range(tries):
        try:
            return get(url)
        except Exception:
            sleep(2)


def fetch_all(urls):
    return [fetch(u) for u in urls]
""",
    "client.py": """def get(url):
    if "://" not in url:
        raise ValueError(url)
    raise TimeoutError(url)
""",
}
OLD = """        except Exception:
            sleep(2)
"""
NEW = """        except TimeoutError:
            sleep(2**attempt)
    raise TimeoutError(url)
"""
TEST = """import unittest

from fetch import fetch


class Fetch(unittest.TestCase):
    def test_a_bad_url_fails_at_once(self):
        self.assertRaises(ValueError, fetch, "nowhere")
"""
PROMPT = "Why is fetch() so slow to fail? Fix it."
EDIT = {"file_path": "fetch.py", "old_string": OLD, "new_string": NEW}
FEWER = {"file_path": "fetch.py", "old_string": "tries=30", "new_string": "tries=4"}
PLAY = [
    ["", [["Read", {"file_path": "fetch.py"}]]],
    ["It retries **every** error 30 times, even a bad URL.", [["Edit", EDIT]]],
    ["", [["Edit", FEWER]]],
    ["", [["Write", {"file_path": "test_fetch.py", "content": TEST}]]],
    ["", [["Bash", {"command": "python3 -Bm unittest 2>&1 | tail -1"}]]],
    ["Now only a timeout is retried, with a longer wait each time. The new test passes.", []],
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
        for name, text in FILES.items():
            (world.project / name).write_text(text)
        (world.root / "plays.json").write_text(json.dumps({PROMPT: PLAY}))
        command = world.command("claude", "--allowedTools", "Bash,Edit,Read,Write")
        options = {"view": "chat", "split": {"size": 47}, "agents": {"claude": {"cmd": command}}}
        editor = world.editor(options=options)
        world.tmux("resize-window", "-t", editor.pane, "-x", COLUMNS, "-y", ROWS)
        editor.until(lambda: editor.nvim.options["columns"] == COLUMNS)
        editor.command("set termguicolors number laststatus=3 cmdheight=0 diffopt+=foldcolumn:0")
        editor.command("set fillchars+=diff:\\ ,eob:\\ ")
        for group, colours in COLOURS.items():
            editor.nvim.api.set_hl(0, group, colours)
        editor.command("edit fetch.py")
        editor.nvim.options["statusline"] = " fetch.py%=%{%v:lua.require'lazy_llm'.statusline()%} "
        editor.ask(PROMPT)
        chat.wait(editor, "Changed 2 files")
        editor.command("Llm changes")
        editor.until(lambda: all(word in world.screen(editor.pane) for word in ("Before", "=30")))
        return str(world.tmux("capture-pane", "-peN", "-t", editor.pane))


if __name__ == "__main__":
    size = f"{COLUMNS * CELL + 16} {ROWS * LINE + 16}"
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 {size}" '
        'font-family="monospace" font-size="13" shape-rendering="crispEdges">'
    )
    back = f'<rect x="-8" y="-8" width="100%" height="100%" fill="{PAPER}"/>'
    (ROOT / "doc" / "screen.svg").write_text(
        "\n".join([head, back, *shapes(capture()), "</svg>\n"]), encoding="utf-8"
    )
