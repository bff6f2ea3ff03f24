"""A later Claude Code, stood in for by a script, whose screen or transcript is not understood."""

import sys

import pytest

from tests.conformance import steps

FUTURE = r"""
import json, os, pathlib, sys, time, tty
if "--version" in sys.argv:
    print("9.0.0 (Claude Code)"); sys.exit()
home, known_screen = pathlib.Path.home() / ".claude", os.environ["DRIFT"] == "transcript"
(home / "sessions").mkdir(parents=True); (home / "projects/p").mkdir(parents=True)
session = {"sessionId": "s", "startedAt": time.time() * 1000, "status": "idle"}
(home / f"sessions/{os.getpid()}.json").write_text(json.dumps(session))
record = {"type": "speech", "uuid": "a", "message": {"words": "hi"}}
(home / "projects/p/s.jsonl").write_text(json.dumps(record) + "\n" if known_screen else "")
tty.setraw(0)
box = "─" * 20 + "\r\n❯\u00a0\r\n" + "─" * 20 if known_screen else "~> "
print("an old answer\r\n" + box, end="", flush=True)
typed = os.read(0, 999)
while not typed.endswith(b"\r"):
    typed += os.read(0, 999)
pathlib.Path("typed").write_bytes(typed)
time.sleep(600)
"""


@pytest.mark.parametrize(
    ("drift", "words"), [("screen", "screen is not recognised"), ("transcript", "is not known")]
)
def test_the_queue_is_held_and_there_is_a_way_out(world, drift, words):
    (world.bin / "claude").write_text(f"#!{sys.executable} -Xutf8\n{FUTURE}", encoding="utf-8")
    (world.bin / "claude").chmod(0o755)
    editor = world.editor(env={"DRIFT": drift})
    editor.send("hello")
    notice = editor.wait_kind("held.unrecognised")
    for part in (words, "Claude Code 9.0.0, tested with", ":Llm queue", ":Llm scrape"):
        assert part in notice
    assert not (world.project / "typed").exists()
    if drift == "transcript":
        steps.pull_error(editor, "", ":Llm scrape", "error.NotUnderstood")
    editor.command("Llm scrape")
    editor.until(lambda: "an old answer" in editor.lines())
    editor.request("queue.resend", id=editor.request("queue.list")[0]["id"], force=True)
    world.until(
        lambda: (
            (world.project / "typed").exists()
            and (world.project / "typed").read_bytes() == b"hello\r"
        )
    )
