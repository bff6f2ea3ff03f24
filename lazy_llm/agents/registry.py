"""From a name in the user's config to the adapter and options behind it."""

from __future__ import annotations

import base64
import importlib
import importlib.util
import json
import pkgutil
import shutil
from dataclasses import dataclass

from lazy_llm import agents
from lazy_llm.agents import demo, marker
from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.manifest import Manifest
from lazy_llm.config import AgentOptions, BadOption, Config
from lazy_llm.errors import LlmError
from lazy_llm.terminals import keys

PREFERENCE = ("claude", "codex", "gemini", "opencode", "aider")  # for choosing a default


class UnknownAgent(LlmError):
    pass


def _manifest(name: str) -> Manifest | None:
    """Each package in agents/ is one adapter. One with no manifest is of the first contract."""
    package = f"{agents.__name__}.{name}"
    if importlib.util.find_spec(f"{package}.manifest"):
        manifest: Manifest = importlib.import_module(f"{package}.manifest").MANIFEST
        return manifest
    from lazy_llm.agents import legacy

    return legacy.find(importlib.import_module(f"{package}.agent"), name)


def _manifests() -> list[Manifest]:
    names = {module.name for module in pkgutil.iter_modules(agents.__path__) if module.ispkg}
    ordered = [*(name for name in PREFERENCE if name in names), *sorted(names - set(PREFERENCE))]
    return [*filter(None, map(_manifest, ordered)), demo.MANIFEST]


MANIFESTS = {manifest.name: manifest for manifest in _manifests()}


@dataclass(frozen=True)
class Spec:
    name: str
    options: AgentOptions

    @property
    def manifest(self) -> Manifest:
        return MANIFESTS.get(self.options.adapter or self.name, marker.MANIFEST)

    @property
    def adapter(self) -> type[Adapter]:
        return self.manifest.load()

    @property
    def command(self) -> list[str]:
        return self.options.cmd or list(self.manifest.command) or [self.manifest.name]

    def installed(self) -> bool:
        return shutil.which(self.command[0]) is not None

    def tag(self) -> str:
        """Left on a terminal that we open.

        With it another editor, or the shell, can attach without this config.
        """
        # A command may hold a secret.
        options = self.options.model_dump(exclude={"cmd"}, exclude_defaults=True)
        return base64.urlsafe_b64encode(
            json.dumps({"version": 1, "name": self.name, **options}).encode()
        ).decode()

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
        name: Spec(name, options)
        for name, options in (dict.fromkeys(MANIFESTS, AgentOptions()) | config.agents).items()
    }
    for name, spec in found.items():
        if spec.options.adapter not in (None, marker.NAME, *MANIFESTS):
            raise BadOption(
                f"option agents.{name}.adapter: choose from {', '.join([*MANIFESTS, marker.NAME])}"
            )
        if spec.manifest is marker.MANIFEST and not spec.options.cmd:
            raise BadOption(f"option agents.{name}.cmd: an agent of your own needs a command")
        for action, key in spec.options.keys:
            try:
                keys.sequence(key or "")
            except keys.UnknownKey as error:
                raise BadOption(f"option agents.{name}.keys.{action}: {error}") from None
    return found


def named(config: Config, name: str) -> Spec:
    known = specs(config)
    if name not in known:
        raise UnknownAgent(
            f"no agent is named {name!r}: choose from {', '.join(known)}, "
            "or add it to the `agents` option"
        )
    return known[name]


def default(config: Config) -> Spec:
    if config.agent:
        return named(config, config.agent)
    real = [spec for spec in specs(config).values() if spec.manifest is not demo.MANIFEST]
    if spec := next(filter(Spec.installed, real), None):
        return spec
    names = ", ".join(spec.name for spec in real)
    raise LlmError(
        f"no agent is installed (looked for {names}); `:Llm open demo` starts an offline stand-in"
    )
