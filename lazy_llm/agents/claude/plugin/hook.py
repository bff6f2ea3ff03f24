"""Claude Code's PermissionRequest hook: leaves the request in a private folder, to await a reply.

Claude Code shows its own dialog meanwhile, and takes the first answer. An editor may come later, or
never. Whatever goes wrong, this prints nothing, which decides nothing. Only the standard library is
at hand.

The plugin also runs it after each edit, to tell the model what the user changed in the proposal.
"""

from __future__ import annotations

import fcntl
import json
import os
import select
import signal
import socket
import stat
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

# A Yes in Claude Code's own dialog leaves its hook running; so many tools can run at once.
MOST_WAITING = 10
TWIN_SECONDS = 60
MARKS = "claude-marks"  # beside the private folder


def private_folder() -> Path:
    """`storage.runtime_dir() / "claude"`."""
    runtime = Path(os.environ.get("LAZY_LLM_RUNTIME_DIR") or f"/tmp/lazy-llm-{os.getuid()}")
    runtime.mkdir(mode=0o700, exist_ok=True)
    info = runtime.lstat()
    if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.getuid() or info.st_mode & 0o077:
        raise PermissionError(runtime)
    (runtime / "claude").mkdir(mode=0o700, exist_ok=True)
    return runtime / "claude"


def discard(record: Path) -> None:
    """Its hook, if it still waits, ends with no decision."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as client:
        client.settimeout(1)
        client.connect(str(record.with_suffix(".sock")))
    record.unlink(missing_ok=True)
    record.with_suffix(".sock").unlink(missing_ok=True)


def tidy(folder: Path, agent: int) -> None:
    for record in sorted(folder.glob(f"{agent}-*.json"))[:-MOST_WAITING]:
        discard(record)
    for record in folder.glob("[0-9]*-*"):
        try:
            os.kill(int(record.name.partition("-")[0]), 0)
        except OSError:
            discard(record)


def teller(folder: Path, agent: int) -> Path:
    """Touched at each request of a Claude Code that will run this after the tool too."""
    return folder / f"{agent}-tells"


def note(folder: Path, agent: int, given: dict[str, object]) -> Path:
    """Where the words wait that follow an edit with this input."""
    edit = [given.get(name) for name in ("file_path", "content", "new_string")]
    return folder / f"{agent}-{zlib.crc32(json.dumps(edit).encode())}.note"


def respond(event: str, **fields: object) -> None:
    print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))


def tell(waiting: Path) -> None:
    respond("PostToolUse", additionalContext=waiting.read_bytes().decode())
    waiting.unlink()


def drop_marks(folder: Path, agent: int | None, before: float) -> None:
    """Those of one Claude Code, or of any."""
    for mark in folder.glob(f"{agent or '*'}-*"):
        with suppress(OSError):
            if mark.stat().st_mtime < before:
                mark.unlink()


def comes_second(folder: Path, request: str, from_plugin: bool) -> bool:
    """The plugin and settings.json may each run this for one request. The first leaves a mark."""
    folder.mkdir(exist_ok=True)
    drop_marks(folder, None, time.time() - TWIN_SECONDS)
    mine, twin = (folder / f"{request}-{side:d}" for side in (from_plugin, not from_plugin))
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        twin.unlink()
        return True
    except FileNotFoundError:
        mine.touch()
        return False
    finally:
        os.close(handle)


def shows_dialogs(agent: int) -> bool:
    """A background session counts as unattended, but has them. A headless run in one has none."""
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT") != "cli":
        return False
    if os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0":
        return True
    if "CLAUDE_JOB_DIR" not in os.environ:
        return False
    job = Path(os.environ["CLAUDE_JOB_DIR"])
    session = json.loads((job.parents[1] / "sessions" / f"{agent}.json").read_bytes())
    return bool(session.get("jobId") == job.name)


def publish(record: Path, payload: object, hook: int | None) -> None:
    draft = record.with_suffix(".tmp")
    draft.write_text(
        json.dumps({"version": 1, "time": time.time(), "hook": hook, "payload": payload})
    )
    draft.replace(record)


def await_reply(server: socket.socket) -> bytes:
    events = select.poll()
    events.register(server, select.POLLIN)
    events.register(sys.stdout, select.POLLHUP)  # Claude Code has gone
    if any(handle != server.fileno() for handle, _ in events.poll()):
        return b""
    client, _ = server.accept()
    with client, client.makefile("rb") as stream:
        return stream.read()


def main() -> None:
    given = sys.stdin.buffer.read()
    payload, agent = json.loads(given), int(os.environ.get("CLAUDE_PID") or os.getppid())
    if not shows_dialogs(agent):
        return  # a headless run has no dialog, and would only hang
    os.umask(0o077)
    folder = private_folder()
    if payload.get("hook_event_name") == "PostToolUse":
        tell(note(folder, agent, payload["tool_input"]))
        return
    if "tells" in sys.argv[1:]:
        teller(folder, agent).touch()
    record = folder / f"{agent}-{time.time_ns()}.json"
    tidy(folder, agent)
    if comes_second(
        folder.with_name(MARKS), f"{agent}-{zlib.crc32(given)}", "plugin" in sys.argv[1:]
    ):
        return
    if payload.get("agent_id"):  # a subagent's dialog does not show until its hooks have ended
        publish(record, payload, None)
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(str(record.with_suffix(".sock")))
            server.listen()
            publish(record, payload, os.getpid())
            decision = json.loads(await_reply(server))
    finally:
        discard(record)
    respond("PermissionRequest", decision=decision)


if __name__ == "__main__":
    with suppress(Exception):
        main()
