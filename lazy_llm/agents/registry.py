"""From a name in the user's config to the adapter and options behind it."""

from __future__ import annotations

import base64
import importlib
import importlib.util
import json
import pkgutil
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from lazy_llm import agents
from lazy_llm.agents import marker, outside, unusable
from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.manifest import Manifest
from lazy_llm.config import AgentOptions, BadOption, Config
from lazy_llm.errors import LlmError
from lazy_llm.terminals import keys
from lazy_llm.values import frozen

# A user may have had an agent of their own under one of these names, or run by its command.
NEWER = ("qwen", "copilot", "pi")
PREFERENCE = ("claude", "codex", "gemini", "opencode", "aider", *NEWER)  # for choosing a default
DEMO = "demo"
ELSEWHERE = (
    "its adapter, {}, is not installed here; the shell commands see only one that is "
    "a Python entry point (:help lazy-llm-adapters)"
)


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
    return list(filter(None, map(_manifest, ordered)))


MANIFESTS = {manifest.name: manifest for manifest in _manifests()}
OUTSIDE: list[outside.Outside] = []  # broken ones too


def _admit(found: Iterable[outside.Outside]) -> None:
    """A later one takes the place of one with its name, if it works."""
    global MANIFESTS
    for one in found:
        OUTSIDE.append(one)
        if one.manifest and one.name in MANIFESTS:
            one.manifest.load()
        if one.manifest and not one.problem:
            MANIFESTS = MANIFESTS | {one.name: one.manifest}  # other threads may be reading it


def add_folders(folders: Sequence[Path], cwd: Path, own: Sequence[Path] = ()) -> None:
    """Each is read once. Of two with one name, the first counts, as is usual on 'runtimepath'."""
    known = {one.origin for one in OUTSIDE}
    new = (folder for folder in dict.fromkeys(reversed(folders)) if str(folder) not in known)
    _admit(outside.from_folder(folder, cwd, own) for folder in new)


_admit(outside.from_entry_points())


def is_outside(name: str) -> bool:
    return any(one.name == name for one in OUTSIDE)


def _yields(name: str) -> bool:
    """Whether an agent that the user has defined comes before the adapter of this name."""
    return name in NEWER or (is_outside(name) and name not in PREFERENCE)


def _problem(name: str) -> str | None:
    """Why there is no adapter of this name, though one was offered."""
    offered = (one.complaint for one in OUTSIDE if one.name == name)
    return None if name in MANIFESTS else next(offered, None)


@frozen
class Spec:
    name: str
    options: AgentOptions

    @property
    def manifest(self) -> Manifest:
        options, name = self.options, self.options.adapter or self.name
        has_patterns = options.ready is not None or options.busy or options.waiting
        if name == marker.NAME or (has_patterns and not options.adapter and _yields(name)):
            return marker.MANIFEST
        if name in MANIFESTS:
            return MANIFESTS[name]
        if options.adapter or is_outside(name):  # perhaps on another editor's 'runtimepath'
            return unusable.manifest(name, _problem(name) or ELSEWHERE.format(name))
        return marker.MANIFEST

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
        if is_outside(self.name):  # whoever lacks it must not take it for a marker agent
            options["adapter"] = self.manifest.name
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
    """Every agent that can be named, in order of preference."""
    found = {
        name: Spec(name, options)
        for name, options in (dict.fromkeys(MANIFESTS, AgentOptions()) | config.agents).items()
    }
    for name, spec in found.items():
        adapter = spec.options.adapter
        if adapter not in (None, marker.NAME, *MANIFESTS) and not is_outside(adapter or ""):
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
    return dict(sorted(found.items(), key=lambda item: _yields(item[1].manifest.name)))


def named(config: Config, name: str) -> Spec:
    known = specs(config)
    if name not in known and (problem := _problem(name)):
        raise UnknownAgent(problem)
    if name not in known:
        raise UnknownAgent(
            f"no agent is named {name!r}: choose from {', '.join(known)}, "
            "or add it to the `agents` option"
        )
    return known[name]


def default(config: Config) -> Spec:
    if config.agent:
        return named(config, config.agent)
    real = [spec for spec in specs(config).values() if spec.manifest.name != DEMO]
    if spec := next(filter(Spec.installed, real), None):
        return spec
    names = ", ".join(spec.name for spec in real)
    raise LlmError(
        f"no agent is installed (looked for {names}); `:Llm open demo` starts an offline stand-in"
    )
