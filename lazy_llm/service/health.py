"""What `:checkhealth` learns from Python."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from lazy_llm import __version__, config
from lazy_llm.agents import registry, versions
from lazy_llm.agents.registry import Spec
from lazy_llm.agents.unusable import Unusable
from lazy_llm.errors import LlmError, describe
from lazy_llm.service import imports
from lazy_llm.service.caller import Caller
from lazy_llm.service.setup import setup_files
from lazy_llm.system import formats, log, script_command, shells, storage

OLDEST_TMUX = (3, 2)
OUR_MARK = "LAZY_LLM_"  # in an agent's config, only an entry of ours has it
PATH = re.compile(r"""(?<=')/[^']+|(?<= )/[^\s'";]+""")  # in a shell command, quoted or not
Finding = tuple[str, str, str | None]  # a function of vim.health, the message, and the fix


def _tmux(backend: str) -> Finding:
    version = versions.printed_by(["tmux", "-V"])
    if version and tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_TMUX:
        return (
            "error",
            f"tmux {version} is too old",
            'Install tmux 3.2 or later, or set backend = "terminal".',
        )
    if version and os.environ.get("TMUX"):
        return "ok", f"tmux {version}, and Neovim is inside it", None
    if version and "ZELLIJ" in os.environ:
        return "ok", f"tmux {version}: under zellij, the agents that run in it are found", None
    problem = f"Neovim is not inside tmux ({version})" if version else "tmux is not installed"
    if backend == "tmux":
        return "error", problem, 'Run Neovim inside tmux 3.2 or later, or set backend = "auto".'
    return "info", f"{problem}: agents open in a :terminal", None


def _agent(spec: Spec, wanted: bool) -> Finding:
    manifest, path = spec.manifest, shutil.which(spec.command[0])
    if path is None:
        fix = f"Install it, or correct the option agents.{spec.name}.cmd."
        return (
            "error" if wanted else "info",
            f"{spec.name}: {spec.command[0]} is not installed",
            fix,
        )
    if manifest.tested is None:
        return "ok", f"{spec.name}: {manifest.title}, {path}", None
    command, _ = script_command.unwrap(spec.command)
    if shells.runs_line(command):  # it would lose --version, and start the agent
        return (
            "ok",
            f"{spec.name}: {manifest.title}, through a shell (tested with {manifest.tested})",
            None,
        )
    version = versions.printed_by([*command, "--version"])
    message = (
        f"{spec.name}: {manifest.title} {version or 'of unknown version'} "
        f"(tested with {manifest.tested})"
    )
    if version == manifest.tested:
        return "ok", message, None
    return (
        "warn",
        message,
        "It will probably work. If prompts are held, "
        f"see :help lazy-llm-drift or install {manifest.tested}.",
    )


def _stale_entries(spec: Spec) -> Iterator[Finding]:
    """What `:Llm setup` once wrote and would now write otherwise. A dead hook fails in silence."""
    fix = f"Run :Llm setup {spec.name}, and restart the copies that you started yourself."
    with suppress(LlmError, OSError):  # no such file, or one that its own program will report
        for path, new in setup_files(spec, os.environ).items():
            old = path.read_bytes().decode("utf-8", "replace")
            if OUR_MARK not in old or old.splitlines() == new.splitlines():
                continue
            dropped = set(PATH.findall(old)) - set(PATH.findall(new))
            gone = sorted(name for name in dropped if not os.path.exists(name))
            entry = f"{spec.name}: the entry that :Llm setup wrote in {path}"
            if gone:
                yield "error", f"{entry} does nothing, as {gone[0]} is gone", fix
            else:
                yield "warn", f"{entry} is out of date, and may stop working at an upgrade", fix


def _outside() -> Iterator[Finding]:
    for one in registry.OUTSIDE:
        if one.manifest:
            one.manifest.load()
            one.manifest.process([one.name], config.AgentOptions())
        if one.problem:
            yield "error", one.complaint, "See :help lazy-llm-adapters to mend it."
        elif private := imports.beyond_api(one.module):
            problem = f"the adapter {one.name} ({one.origin}) imports {', '.join(private)}"
            yield "warn", problem, "Only lazy_llm.api will stay as it is."
        else:
            yield "ok", f"the adapter {one.name} comes from {one.origin}", None


def _libraries() -> list[Finding]:
    """The host starts without these, so an interpreter of the user's own may lack them."""
    try:
        for parse in (formats.toml, formats.yaml, formats.jsonc, formats.dotenv):
            parse("")
    except ModuleNotFoundError as error:
        return [("error", describe(error), None)]
    return []


def _folders() -> Finding:
    try:
        storage.runtime_dir()
        if not os.access(storage.private_dir(storage.state_dir()), os.W_OK):
            raise LlmError(f"{storage.state_dir()} is not writable")
    except (LlmError, OSError) as error:
        return (
            "error",
            describe(error),
            "Make that folder writable, or point $XDG_STATE_HOME at one that is.",
        )
    return "ok", f"state is kept in {storage.state_dir()}", None


def health(caller: Caller, options: dict[str, Any]) -> dict[str, list[Finding]]:
    host: Finding = (
        "ok",
        f"round trip to lazy-llm {__version__} on Python {sys.version.split()[0]}",
        None,
    )
    try:
        parsed = config.parse(options)
        specs = [s for s in registry.specs(parsed).values() if not issubclass(s.adapter, Unusable)]
        if parsed.agent:
            registry.named(parsed, parsed.agent)
    except LlmError as error:
        return {
            "host": [host],
            "adapters": list(_outside()),
            "options": [("error", str(error), "Correct it in your call to setup().")],
        }
    with ThreadPoolExecutor() as pool:
        agents = list(
            pool.map(lambda s: _agent(s, s.name == parsed.agent or s.name in parsed.agents), specs)
        )
    for spec in {spec.manifest.name: spec for spec in reversed(list(specs))}.values():
        with log.swallowing(f"{spec.name}: checking its set-up", Exception):
            agents += _stale_entries(spec)
    return {
        "host": [host, *_libraries(), _folders()],
        "tmux": [_tmux(parsed.backend)],
        "agents": agents,
        "adapters": list(_outside()),
    }
