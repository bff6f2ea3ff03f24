"""Adapters from other plugins and packages. Whatever one does as it loads costs only itself."""

from __future__ import annotations

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from types import ModuleType

from lazy_llm.agents import unusable
from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.manifest import API_VERSION, Manifest
from lazy_llm.config import AgentOptions
from lazy_llm.errors import LlmError
from lazy_llm.lazy import regex
from lazy_llm.system.folders import project_root

GROUP = "lazy_llm.agents"  # of entry points
NAME = regex(r"[A-Za-z][\w-]*", re.ASCII)
RESERVED = ("marker", "demo")
PACKAGE = str(Path(__file__).parent.parent)

_numbers = count(1)


@dataclass
class Outside:
    name: str
    origin: str  # its folder, or its Python package
    module: str = ""  # that holds its manifest
    manifest: Manifest | None = None
    problem: str | None = None

    @property
    def complaint(self) -> str:
        return f"the adapter {self.name} ({self.origin}) cannot be used: {self.problem}"

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except LlmError as error:
            self.problem = str(error)
        except (Exception, SystemExit) as error:
            self.problem = _described(error)

    def read(self, find: Callable[[], object]) -> Outside:
        with self._guard(), redirect_stdout(sys.stderr):  # standard output is for responses
            if not NAME.fullmatch(self.name) or self.name in RESERVED:
                raise LlmError("its name must be one plain word, and not marker or demo")
            found = _checked(find(), self.name)
            load, process = partial(self._load, found), partial(self._recognises, found)
            self.manifest = replace(found, load=load, process=process)
        return self

    def _load(self, manifest: Manifest) -> type[Adapter]:
        if self.problem is None:
            with self._guard():
                adapter = manifest.load()
                if not (isinstance(adapter, type) and issubclass(adapter, Adapter)):
                    raise LlmError("what its manifest loads is no subclass of Adapter")
                if inspect.isabstract(adapter):
                    raise LlmError(f"it lacks {', '.join(sorted(adapter.__abstractmethods__))}")
                return adapter
        return unusable.adapter(self.complaint)

    def _recognises(self, manifest: Manifest, argv: Sequence[str], options: AgentOptions) -> bool:
        with self._guard():
            return manifest.process(argv, options)
        return False


def _described(error: BaseException) -> str:
    """With the last line of its own code that ran."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    own = [one for one in frames if not one.filename.startswith((PACKAGE, "<", sys.base_prefix))]
    named = own and not isinstance(error, SyntaxError)  # which names its own place
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if named else ""
    return f"{type(error).__name__}: {error}{place}"


def _are_words(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)


def _checked(found: object, name: str) -> Manifest:
    if not isinstance(found, Manifest):
        raise LlmError("it has no MANIFEST that is a Manifest")
    if not isinstance(found.api, int):
        raise LlmError(f"its manifest must state the API version that it needs: api={API_VERSION}")
    if found.api > API_VERSION:
        raise LlmError(f"it needs API version {found.api}, and lazy-llm has {API_VERSION}")
    if found.name != name:
        raise LlmError(f"its manifest names it {found.name!r}")
    if not (_are_words(found.command) and _are_words(found.own_files)):
        raise LlmError("`command` and `own_files` in its manifest must be lists of strings")
    return found


def in_project(path: Path, cwd: Path, own: Sequence[Path]) -> bool:
    """Whoever wrote a project must not get to run code. `own` are the user's installed things."""
    if not path.is_absolute():
        return True
    if any(path.is_relative_to(folder) for folder in own):
        return False
    home, cwd = Path.home().resolve(), cwd.resolve()
    # A home folder is no project, even as a repository of dotfiles.
    roots = [root for root in (project_root(cwd), cwd) if not home.is_relative_to(root)]
    return any(one.is_relative_to(root) for root in roots for one in (path, path.resolve()))


def _import_folder(folder: Path, package: str) -> object:
    """As a package of its own, so that nothing beside it can be imported."""
    module = sys.modules[package] = ModuleType(package)
    module.__path__ = [str(folder)]
    return getattr(importlib.import_module(f"{package}.manifest"), "MANIFEST", None)


def from_folder(folder: Path, cwd: Path, own: Sequence[Path]) -> Outside:
    if in_project(folder, cwd, own):
        problem = "it is in the project that you are editing, from which no code is loaded"
        return Outside(folder.name, str(folder), problem=problem)
    package = f"lazy_llm_outside_{next(_numbers)}"
    found = Outside(folder.name, str(folder), f"{package}.manifest")
    return found.read(partial(_import_folder, folder, package))


def _library_path() -> Iterator[str]:
    """$PYTHONPATH often names the project, if only by an empty entry."""
    own = [Path(sys.prefix), Path(sys.base_prefix)]
    try:
        cwd = Path.cwd()
    except OSError:  # it has been removed
        cwd = Path.home()
    return (entry for entry in sys.path if not in_project(Path(entry), cwd, own))


def _may_offer(library: str) -> bool:
    """Whether a package there names our group. As a rule none does, which spares a slow import."""
    try:
        names = os.listdir(library)
    except OSError:
        return os.path.isfile(library)  # an archive
    for name in names:
        if name.lower().endswith("-info"):
            with suppress(OSError), open(f"{library}/{name}/entry_points.txt", "rb") as file:
                if GROUP.encode() in file.read():
                    return True
    return False


def from_entry_points() -> Iterator[Outside]:
    if not (libraries := list(filter(_may_offer, _library_path()))):
        return
    from importlib import metadata

    for package in metadata.distributions(path=libraries):
        try:
            entries = package.entry_points.select(group=GROUP)
        except (OSError, TypeError, ValueError):  # damaged metadata, most likely not an adapter's
            continue
        for entry in entries:
            module = entry.value.partition(":")[0].strip()
            yield Outside(entry.name, f"the Python package {package.name}", module).read(entry.load)
