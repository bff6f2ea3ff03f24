"""A marker agent whose keys are its own: Ctrl-S submits, and it then works until Ctrl-X F2."""

import os
import tty


def read_until(keys, echo):
    heard = b""
    while keys not in heard:
        data = os.read(0, 4096)
        heard += data
        if echo:
            os.write(1, data.replace(b"\n", b"\r\n"))


tty.setraw(0)
while True:
    os.write(1, b"\r\n> ")
    read_until(b"\x13", echo=True)
    os.write(1, b"\r\nworking" + b"\r\n." * 12)
    read_until(b"\x18\x1bOQ", echo=False)
    os.write(1, b"\r\nstopped")
