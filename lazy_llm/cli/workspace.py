"""lazy-llm: a tmux session per folder, and in it a window per agent, with Neovim beside it."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lazy_llm import config
from lazy_llm.agents import registry
from lazy_llm.cli.main import say
from lazy_llm.errors import LlmError
from lazy_llm.session import discovery
from lazy_llm.system import storage
from lazy_llm.terminals.tmux.backend import EDITOR_VARIABLES, LAUNCH_SECONDS, LAUNCHER, Tmux
from lazy_llm.terminals.tmux.server import Server, TmuxError, literal

PACKAGE = Path(__file__).resolve().parent.parent
# In a wheel, or in a checkout.
RUNTIME = PACKAGE / "runtime" if (PACKAGE / "runtime").is_dir() else PACKAGE.parent
WINDOW_TAG, EDITOR_TAG = "@lazy_llm_workspace", "@lazy_llm_editor"
PLACE = "#{session_id} #{window_id} #{pane_id}"
SCRIPT = "dofile(vim.env.LAZY_LLM_ROOT .. '/lua/lazy_llm/workspace.lua')"
CONFIG_SECONDS = 10
OPENED, OPENING_SECONDS = "LAZY_LLM_OPENED", 20


class Place(NamedTuple):
    session: str
    window: str
    pane: str


def _neovim(function: str, *flags: str) -> list[str]:
    return ["nvim", *flags, "--cmd", f"lua {SCRIPT}.prepare()", "-c", f"lua {SCRIPT}.{function}()"]


def _report(folder: Path, env: dict[str, str]) -> dict[str, Any] | None:
    """Only the user's Neovim config knows the user's own agents, commands and PATH."""
    with suppress(subprocess.TimeoutExpired):
        done = subprocess.run(
            [*_neovim("report", "--headless", "-n", "-i", "NONE"), "-c", "qall!"],
            cwd=folder,
            env=env | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CONFIG_SECONDS,
        )
        if line := re.search(r"^lazy-llm: (\{.*)$", os.fsdecode(done.stdout), re.MULTILINE):
            return dict(json.loads(line[1]))
    return None


def _check(agent: str, folder: Path, env: dict[str, str]) -> None:
    """Fails where Neovim would find no agent to open. A config that gives no answer passes."""
    if (report := _report(folder, env)) is None:
        return
    folders, own = ([Path(path) for path in report[name]] for name in ("folders", "own"))
    registry.add_folders(folders, folder, own)
    settings = config.parse(report["options"])
    specs = registry.specs(settings)
    agent = agent or settings.agent or ""
    if agent and agent not in specs and not registry.is_outside(agent):
        raise LlmError(f"no agent is named {agent!r}: choose from {', '.join(sorted(specs))}")
    real = [spec for spec in specs.values() if spec.manifest.name != registry.DEMO]
    wanted = [registry.named(settings, agent)] if agent else real
    for program in (spec.command[0] for spec in wanted):
        if shutil.which(folder / program if "/" in program else program, path=report["path"]):
            return
    for found in discovery.search([Tmux()], settings, folder):
        if not found.foreign and agent in ("", found.spec.name):
            return
    if not agent:
        names = ", ".join(spec.name for spec in wanted)
        raise LlmError(f"no agent is installed (looked for {names}); -t demo needs none")
    raise LlmError(
        f"{agent} is not installed: {wanted[0].command[0]!r} is not an executable. "
        f"Install it, or set agents.{agent}.cmd in your Neovim config"
    )


def _digest(text: object) -> str:
    return hashlib.sha256(os.fsencode(str(text))).hexdigest()[:8]


def _panes(server: Server, folder: Path) -> list[tuple[Place, str, bool]]:
    """Those of this folder's workspaces.

    Each comes with the digest of its window's agent and whether it is the editor.
    """
    editor = f"#{{&&:#{{==:#{{{EDITOR_TAG}}},#{{pane_pid}}}},#{{!=:#{{pane_dead}},1}}}}"
    try:
        rows = [
            row.split(" ")
            for row in server.run(["list-panes", "-aF", f"{PLACE} {editor} #{{{WINDOW_TAG}}}"])
        ]
    except TmuxError:  # no server yet
        return []
    return [
        (Place(*row[:3]), row[5], row[3] == "1")
        for row in rows
        if len(row) == 6 and row[4] == _digest(folder)
    ]


def _fitting(panes: list[tuple[Place, str, bool]], agent: str) -> list[tuple[Place, bool]]:
    return [
        (place, editor) for place, digest, editor in panes if not agent or digest == _digest(agent)
    ]


def _editor(server: Server, folder: Path, agent: str) -> Place | None:
    fitting = _fitting(_panes(server, folder), agent)
    return next((place for place, editor in fitting if editor), None)


def _await_agent(server: Server, channel: str) -> None:
    """So that an llm-send which follows finds it, and does not open a second one."""
    argv = [server.program, *server.flags, "wait-for", channel]
    try:
        subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=OPENING_SECONDS)
    except subprocess.TimeoutExpired:
        say("Neovim has yet to open the agent; it may be waiting for a key")


def _start(server: Server, how: list[str], folder: Path, env: dict[str, str]) -> Place:
    """Through the launcher, so Neovim and its agent get this shell's variables, not tmux's."""
    order = json.dumps(
        {"argv": _neovim("start"), "cwd": str(folder), "env": env | {"PWD": str(folder)}}
    )
    with storage.scratch_dir() as private:
        pipe = Path(private, "order")
        os.mkfifo(pipe, 0o600)
        program = ["-c", literal(folder), "--", sys.executable, "-SI", str(LAUNCHER), str(pipe)]
        *ids, pid = server.run([*how, "-P", "-F", PLACE + " #{pane_pid}", *program])[-1].split(" ")
        place = Place(*ids)
        server.run(["set-option", "-p", "-t", place.pane, EDITOR_TAG, pid])
        writer = threading.Thread(target=pipe.write_text, args=[order, "ascii"], daemon=True)
        writer.start()
        writer.join(LAUNCH_SECONDS)
        if writer.is_alive():
            raise LlmError(f"nothing started in pane {place.pane}")
    return place


def _open(server: Server, folder: Path, agent: str, env: dict[str, str]) -> Place:
    panes = _panes(server, folder)
    fitting = _fitting(panes, agent)
    if fitting:  # Neovim has quit, and the agent is still there
        return _start(
            server, ["split-window", "-fhb", "-l", "60%", "-t", fitting[0][0].window], folder, env
        )
    if panes:
        how = ["new-window", "-t", f"{panes[0][0].session}:"]
    else:
        name = re.sub(r"[^\w-]+", "-", folder.name, flags=re.ASCII).strip("-") or "project"
        name, taken = f"llm-{name}", []
        with suppress(TmuxError):
            taken = server.run(["list-sessions", "-F", "#{session_name}"])
        name = next(
            n for n in (name, *(f"{name}-{i}" for i in range(2, len(taken) + 2))) if n not in taken
        )
        size = shutil.get_terminal_size((200, 50))
        how = ["new-session", "-d", "-s", name, "-x", str(size.columns), "-y", str(size.lines)]
    place = _start(server, how, folder, env)
    server.run(
        ["set-option", "-w", "-t", place.window, WINDOW_TAG, f"{_digest(folder)} {_digest(agent)}"]
    )
    return place


def run(options: Namespace) -> None:
    folder, agent, server = (
        Path(options.directory).expanduser().resolve(),
        options.agent or "",
        Server(),
    )
    if not folder.is_dir():
        raise LlmError(f"there is no folder {folder}")
    if not shutil.which("nvim"):
        raise LlmError("Neovim (nvim) is not installed")
    env = {name: value for name, value in os.environ.items() if name not in EDITOR_VARIABLES}
    env |= {
        "LAZY_LLM_ROOT": str(RUNTIME),
        "LAZY_LLM_PYTHON": sys.executable,
        "LAZY_LLM_AGENT": agent,
    }
    # With neither, Neovim opens all the same, and says what is missing.
    if (agent or options.detach) and not _editor(server, folder, agent):
        _check(agent, folder, env)
    with storage.locked("workspace"):
        place = _editor(server, folder, agent)
        awaited = options.detach and not place
        if awaited:
            env[OPENED] = f"lazy-llm-{secrets.token_hex(8)}"
        place = place or _open(server, folder, agent, env)
    if awaited:
        _await_agent(server, env[OPENED])
    server.run(["select-window", "-t", place.window], ["select-pane", "-t", place.pane])
    if not options.detach and os.environ.get("TMUX"):
        with suppress(TmuxError):  # nobody is attached
            server.run(["switch-client", "-t", place.session])
            return
    elif not options.detach and sys.stdin.isatty():
        os.execv(
            server.program, [server.program, *server.flags, "attach-session", "-t", place.session]
        )
    print(*server.run(["display-message", "-p", "-t", place.pane, "#{session_name}"]))
