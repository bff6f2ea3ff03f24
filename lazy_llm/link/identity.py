"""Which agent runs in a terminal."""

from __future__ import annotations

from lazy_llm.agents import registry
from lazy_llm.agents.registry import Spec
from lazy_llm.config import AgentOptions, Config
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Terminal


def identify(terminal: Terminal, config: Config) -> tuple[Spec, Process] | None:
    known = registry.specs(config)
    if tagged := Spec.from_tag(terminal.tag):
        spec = known.get(tagged.name, tagged)
        return spec, spec.adapter.locate(terminal, spec.options) or terminal.root
    # Outermost first: an agent may run another as a tool, and an editor in the pane has terminals of its own.
    for process in terminal.root.family():
        argv = process.argv()
        spec_found = next((s for s in known.values() if s.adapter.recognises(argv, s.options)), None)
        if spec_found and process.reads_from(terminal.tty):
            return spec_found, spec_found.adapter.locate(terminal, spec_found.options) or process
    if terminal.hint is None:
        return None
    spec = known.get(terminal.hint) or Spec(terminal.hint or "agent", AgentOptions(adapter="marker"))
    located = spec.adapter.locate(terminal, spec.options)
    return (spec, located) if located else None
