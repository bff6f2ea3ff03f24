"""From a name in the user's config to the adapter and options behind it."""

from __future__ import annotations

import base64
import importlib
import json
import pkgutil
import shutil
from dataclasses import dataclass

from lazy_llm import agents
from lazy_llm.agents.base import Agent
from lazy_llm.agents.demo import Demo
from lazy_llm.agents.marker import Marker
from lazy_llm.config import AgentOptions, Config
from lazy_llm.errors import LlmError
from lazy_llm.terminals import keys

PREFERENCE = ("claude", "codex", "gemini", "opencode", "aider")  # for choosing a default


def _adapters() -> list[type[Agent]]:
    """Each package in agents/ is one adapter: the Agent in its agent.py that bears the package's name."""
    names = {module.name for module in pkgutil.iter_modules(agents.__path__) if module.ispkg}
    return [
        value
        for name in [*(name for name in PREFERENCE if name in names), *sorted(names - set(PREFERENCE))]
        for value in vars(importlib.import_module(f"{agents.__name__}.{name}.agent")).values()
        if getattr(value, "name", None) == name and isinstance(value, type) and issubclass(value, Agent)
    ]


ADAPTERS: dict[str, type[Agent]] = {adapter.name: adapter for adapter in _adapters()} | {Demo.name: Demo}


@dataclass(frozen=True)
class Spec:
    name: str
    options: AgentOptions

    @property
    def adapter(self) -> type[Agent]:
        return ADAPTERS.get(self.options.adapter or self.name, Marker)

    @property
    def command(self) -> list[str]:
        return self.options.cmd or self.adapter.default_command()

    def installed(self) -> bool:
        return shutil.which(self.command[0]) is not None

    def tag(self) -> str:
        """Left on a terminal that we open, so that another editor, or the shell, can attach without this config."""
        options = self.options.model_dump(exclude={"cmd"}, exclude_defaults=True)  # a command may hold a secret
        return base64.urlsafe_b64encode(json.dumps({"version": 1, "name": self.name, **options}).encode()).decode()

    @staticmethod
    def from_tag(tag: str) -> Spec | None:
        try:
            fields = json.loads(base64.urlsafe_b64decode(tag))
            return Spec(str(fields["name"]), AgentOptions.model_validate(fields))
        except (ValueError, KeyError, TypeError):
            return None


def specs(config: Config) -> dict[str, Spec]:
    """Every agent that can be named: the built-in ones, then the user's."""
    found = {
        name: Spec(name, options) for name, options in (dict.fromkeys(ADAPTERS, AgentOptions()) | config.agents).items()
    }
    for name, spec in found.items():
        if spec.options.adapter not in (None, Marker.name, *ADAPTERS):
            raise LlmError(f"option agents.{name}.adapter: choose from {', '.join([*ADAPTERS, Marker.name])}")
        if spec.adapter is Marker and not spec.options.cmd:
            raise LlmError(f"option agents.{name}.cmd: an agent of your own needs a command")
        for action, key in spec.options.keys:
            try:
                keys.sequence(key or "")
            except keys.UnknownKey as error:
                raise LlmError(f"option agents.{name}.keys.{action}: {error}") from None
    return found


def named(config: Config, name: str) -> Spec:
    known = specs(config)
    if name not in known:
        raise LlmError(f"no agent is named {name!r}: choose from {', '.join(known)}, or add it to the `agents` option")
    return known[name]


def default(config: Config) -> Spec:
    if config.agent:
        return named(config, config.agent)
    real = [spec for spec in specs(config).values() if spec.adapter is not Demo]
    if spec := next(filter(Spec.installed, real), None):
        return spec
    names = ", ".join(spec.name for spec in real)
    raise LlmError(f"no agent is installed (looked for {names}); `:Llm open demo` starts an offline stand-in")
