"""A marker agent with menus. It logs each byte that it reads while one is open.

Usage: chooser.py LOG [QUESTION]

/menu opens one, in which Down moves a red row, and which only Enter ends. With a QUESTION it starts
in one. /tall prints 120 lines, /late prints once LOG.go exists, and /mute prints nothing.
"""

import os
import re
import signal
import sys
import time
import tty
from pathlib import Path

FRUIT = ("apple", "pear", "plum")
PASTE = re.compile(rb"\x1b\[20[01]~")


def show(text):
    os.write(1, text.replace("\n", "\r\n").encode())


def choose(log, question):
    row = 0

    def draw(*_):
        columns, rows = os.get_terminal_size(1)
        show("\x1b[2J\x1b[H" + "TOP".ljust(columns - 5, ".") + "RIGHT")
        for at, name in enumerate(FRUIT):
            show(f"\x1b[{rows - 3 + at}H" + (f"\x1b[41m{name}\x1b[m" if at == row else name))
        show(f"\x1b[{rows}H{question}\x1b]52;c;c3RvbGVu\x07")

    show("\x1b[?1049h")
    signal.signal(signal.SIGWINCH, draw)
    draw()
    typed = b""
    while (key := os.read(0, 1)) != b"\r":
        typed += key
        with open(log, "ab") as file:
            file.write(key)
        if typed.endswith(b"\x1b[B"):
            row = (row + 1) % len(FRUIT)
            draw()
    signal.signal(signal.SIGWINCH, signal.SIG_DFL)
    show(f"\x1b[?1049lchose {FRUIT[row]}\n")


def read_line():
    line = b""
    while (key := os.read(0, 1)) != b"\r":
        line += key
        os.write(1, b"\r\n" if key == b"\n" else key)
    return PASTE.sub(b"", line).decode().strip()


def main(log, start=""):
    tty.setraw(0)
    show("\x1b[?2004h")
    if start:
        choose(log, start)
    while True:
        show("> ")
        line = read_line()
        show("\n")
        if line == "/menu":
            choose(log, "Which one?")
        elif line == "/tall":
            show("".join(f"\x1b[32mline {number}\x1b[m\n" for number in range(1, 121)))
        elif line == "/late":
            show("> ")
            while not Path(f"{log}.go").exists():
                time.sleep(0.02)
            show("\r\x1b[Kat last\n")
        elif line != "/mute":
            show("heard\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
