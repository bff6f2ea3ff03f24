"""Which agent runs in a terminal."""

from __future__ import annotations

from collections.abc import Mapping

from lazy_llm.agents.registry import Spec
from lazy_llm.config import AgentOptions, Config
from lazy_llm.system import relays
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Terminal


def _reads_keys(route: relays.Route) -> bool:
    """A headless run leaves its terminal collecting lines, or leaves it to the shell."""
    return route.process.in_foreground() and not relays.reads_lines(route.tty)


def identify(
    terminal: Terminal, config: Config, known: Mapping[str, Spec]
) -> tuple[Spec, Process] | None:
    """`known` is `registry.specs(config)`, which a search works out once for all terminals."""
    if terminal.tag and (tagged := Spec.from_tag(terminal.tag)):
        spec = known.get(tagged.name, tagged)
        if spec.name not in config.agents and spec.manifest.name != tagged.manifest.name:
            spec = tagged  # its editor had an agent of its own under an adapter's name
        return spec, locate(spec, terminal) or terminal.root
    rules = [(spec, spec.manifest.process) for spec in known.values()]
    # Outermost first, as an agent may run another as a tool.
    for route in relays.reachable(terminal.root, terminal.tty):
        argv = route.process.argv()
        found = next((spec for spec, rule in rules if rule(argv, spec.options)), None)
        if found and route.process.reads_from(route.tty):
            if found.manifest.hides_arguments and not _reads_keys(route):
                return None
            return found, locate(found, terminal) or route.process
    if terminal.hint is None:
        return None
    spec = known.get(terminal.hint) or Spec(
        terminal.hint or "agent", AgentOptions(adapter="marker")
    )
    located = locate(spec, terminal)
    return (spec, located) if located else None


def locate(spec: Spec, terminal: Terminal) -> Process | None:
    """This agent's process. In a terminal of the user's, only one that our keys would reach."""
    located = spec.manifest.locate(terminal, spec.options)
    if located is None or terminal.tag:
        return located
    reachable = [route.process for route in relays.reachable(terminal.root, terminal.tty)]
    if located in reachable:
        return located
    return next((one for one in reachable if spec.manifest.process(one.argv(), spec.options)), None)
