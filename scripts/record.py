"""Record a pinned agent's screens and transcript into tests/fixtures/.

Usage: python -m scripts.record AGENT...

An agent whose history is not one text file defines `record(world, folder, scrub)` in its profile
module.
"""

from __future__ import annotations

import importlib
import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lazy_llm.agents.registry import MANIFESTS
from lazy_llm.system.processes import Process
from lazy_llm.terminals.tmux.pane import Pane
from lazy_llm.terminals.tmux.server import Server
from tests.conformance import steps
from tests.harness.sandbox import Sandbox, reply
from tests.harness.world import ROOT, TOOLS

OURS = {reply("rich"), reply("markers")}
MOST_FOREIGN_WORDS = 8  # longer prose is the vendor's own, and not ours to publish


def without_vendor_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_vendor_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_vendor_text(item) for item in value[:20]]
    foreign = (
        isinstance(value, str) and len(value.split()) > MOST_FOREIGN_WORDS and value not in OURS
    )
    return "(removed)" if foreign else value


class Recorder:
    def __init__(self, name: str) -> None:
        # It must load before any of the profiles.
        importlib.import_module("tests.conformance.profile")
        self.module = importlib.import_module(f"tests.conformance.profiles.{name}")
        self.name, self.world, self.folder = name, Sandbox(), ROOT / "tests" / "fixtures" / name

    def scrub(self, text: str) -> str:
        text = text.replace(self.world.root.name.removeprefix("llm-"), "recorded")
        text = text.replace(str((ROOT / ".tools").resolve()), "/tools").replace(
            str(ROOT), "/checkout"
        )
        return re.sub(r"\b(?<!-)[0-9a-f]{32}(?=:pid)", "machine", text)

    def editor(self, width: int, **arguments: Any) -> Any:
        agents = {self.name: {"cmd": self.world.command(self.name)}}
        options = {
            "agent": self.name,
            "agents": agents,
            "split": {"size": width},
            "stale_after": 120,
        }
        return self.world.editor(options=options, **arguments)

    def shoot(self, editor: Any, name: str) -> None:
        pane = Pane(Server(self.world.socket), editor.terminal(), Process.current(), "", None)
        text = json.dumps(asdict(pane.screen()), ensure_ascii=False, indent=0)
        (self.folder / f"{name}.json").write_text(self.scrub(text) + "\n", encoding="utf-8")

    def screens(self, width: int) -> None:
        editor, profile = self.editor(width), self.module.PROFILE
        editor.command("Llm open!")
        editor.wait_state("READY")
        self.shoot(editor, f"ready-{width}")
        editor.ask("[[say rich]]")
        self.shoot(editor, f"replied-{width}")
        editor.send(f"slowly [[hold go{width}]]")
        editor.until(lambda: f"go{width}" in self.world.received()[-1])
        editor.wait_state("BUSY")
        self.shoot(editor, f"busy-{width}")
        steps.open_gate(self.world, f"go{width}")
        editor.send("[[run]]")
        editor.until(
            lambda: (
                editor.status()["state"] == "WAITING"
                and profile.permission[:20] in editor.agent_screen()
            )
        )
        self.shoot(editor, f"permission-{width}")
        editor.agent_type(profile.deny)
        editor.wait_state("READY")
        editor.send("[[say markers]]")
        editor.until(lambda: editor.events("Response")[-1]["text"] == reply("markers"))
        steps.type_draft(editor, "half a thought")
        self.shoot(editor, f"draft-{width}")
        editor.command("Llm close")
        editor.wait_state("CLOSED")

    def trust(self) -> None:
        if words := self.module.PROFILE.trust:
            editor = self.editor(100, env={"RIG_FIRST_RUN": "1"})
            editor.command("Llm open")
            editor.until(
                lambda: editor.status()["state"] == "WAITING" and words in editor.agent_screen()
            )
            self.shoot(editor, "trust-100")
            editor.command("Llm close")
            editor.wait_state("CLOSED")

    def transcript(self) -> None:
        if hasattr(self.module, "record"):
            self.module.record(self.world, self.folder, self.scrub)
            return
        source: Path | None = next(
            MANIFESTS[self.name].load().archive(self.world.project, self.world.env)
        ).source
        assert source
        text = source.read_text(encoding="utf-8")
        if source.suffix == ".jsonl":
            records = (without_vendor_text(json.loads(line)) for line in text.split("\n") if line)
            text = "".join(
                json.dumps(one, ensure_ascii=False, separators=(",", ":")) + "\n" for one in records
            )
        (self.folder / f"transcript{source.suffix}").write_text(self.scrub(text), encoding="utf-8")

    def run(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.trust()
            self.screens(50)
            self.screens(100)
            self.transcript()
        finally:
            self.world.close()


if __name__ == "__main__":
    os.environ["PATH"] = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"
    for agent in sys.argv[1:]:
        Recorder(agent).run()
