"""The folder whose files are followed, and what is read from its repository. Nothing is written."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from lazy_llm.changes.git import Git, split
from lazy_llm.errors import LlmError
from lazy_llm.system import storage
from lazy_llm.system.folders import repository

MAX_LOOSE_FILES = 20_000
# Other version control, and the files that editors and we keep while at work.
NEVER = (".hg/", ".svn/", ".jj/", ".*.sw[a-p]", ".*.un~", "*~", ".lazy-llm-*.tmp")


class Off(LlmError):
    """Changes are not recorded in this folder."""


def _holds_home(folder: Path) -> bool:
    return Path.home().resolve().is_relative_to(folder)


def root_of(folder: Path) -> Path:
    """A repository of dotfiles does not make one project of all that is in $HOME."""
    folder = folder.resolve()
    found = repository(folder)
    return folder if found is None or _holds_home(found) else found


class Project:
    """`left_out` has further patterns, as in .gitignore."""

    def __init__(self, root: Path, left_out: Sequence[str] = ()) -> None:
        self.root, self._left_out = root, left_out

    def check(self) -> None:
        if _holds_home(self.root):
            raise Off("it holds your home folder")
        if shutil.which("git") is None:
            raise Off("git is not installed")

    def check_size(self) -> None:
        counts = accumulate(len(files) for _, _, files in os.walk(self.root))
        if not self._folders and any(count > MAX_LOOSE_FILES for count in counts):
            raise Off(f"it is no git repository, and has over {MAX_LOOSE_FILES:,} files")

    def head(self) -> str:
        return self._line("rev-parse", "--quiet", "--verify", "HEAD") if self._folders else ""

    def tracked_but_ignored(self) -> list[str]:
        listing = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return split(self._git(*listing).attempt()) if self._folders else []

    def objects(self) -> Iterator[Path]:
        """The repository's folders of objects, and its submodules'."""
        for common in self._folders[1:]:
            yield common / "objects"
            for folder, inner, files in os.walk(common / "modules"):
                if "HEAD" in files:
                    yield Path(folder, "objects")
                    inner[:] = {"modules"}.intersection(inner)

    def index_stamp(self) -> list[int]:
        return _stamps([own / "index" for own in self._folders[:1]])

    def packs_stamp(self) -> list[int]:
        """It changes with a `git gc`."""
        return _stamps([objects / "pack" for objects in self.objects()])

    def excludes(self) -> str:
        """What is ignored apart from .gitignore files. Later patterns win."""
        texts = []
        for path in (self._personal, *(common / "info/exclude" for common in self._folders[1:])):
            with suppress(OSError):
                texts.append(path.read_text("utf-8-sig", "surrogateescape"))
        for ours in (storage.state_dir().resolve(), storage.runtime_dir().resolve()):
            if ours.is_relative_to(self.root):
                texts.append("/" + re.sub(r"[^\w/]", r"\\\g<0>", str(ours.relative_to(self.root))))
        return "\n".join([*texts, *NEVER, *self._left_out, ""])

    @cached_property
    def _personal(self) -> Path:
        named = self._line("config", "--path", "core.excludesFile")
        base = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return self.root / named if named else base / "git/ignore"

    @cached_property
    def _folders(self) -> list[Path]:
        """The git folder of this worktree and the one that worktrees share, or none."""
        if not (self.root / ".git").exists():
            return []
        found = [self._line("rev-parse", which) for which in ("--git-dir", "--git-common-dir")]
        return [self.root / name for name in found] if all(found) else []

    def _line(self, *arguments: str) -> str:
        return os.fsdecode(self._git(*arguments).attempt() or b"").removesuffix("\n")

    def _git(self, *arguments: str) -> Git:
        elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        env = {name: value for name, value in os.environ.items() if name not in elsewhere}
        no_hook = ("-c", "core.fsmonitor=")
        return Git([*no_hook, *arguments], self.root, env | {"GIT_OPTIONAL_LOCKS": "0"})


def _stamps(paths: list[Path]) -> list[int]:
    return [path.stat().st_mtime_ns for path in paths if path.exists()]
