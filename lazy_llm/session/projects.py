"""The projects that one editor has been in, and the target of each.

lua/lazy_llm/project.lua finds a folder's project by the same rule, so that a statusline need not
ask.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lazy_llm.session.session import Session
from lazy_llm.system.folders import repository


@dataclass(frozen=True)
class Target:
    session: Session
    chosen: bool  # by the user, so no other kind of agent replaces it


def _enclosing(folder: Path) -> Iterator[Path]:
    """It and its parents, short of the home folder, which holds unrelated things."""
    yield folder
    home = Path.home().resolve()
    yield from (parent for parent in folder.parents if not home.is_relative_to(parent))


class Projects:
    def __init__(self) -> None:
        self.targets: dict[Path, Target] = {}
        self.visited: list[Path] = []  # the first is where the editor started

    def of(self, folder: Path) -> Path:
        """Its repository or worktree; else the nearest outer folder with a target; else itself."""
        with_target = (parent for parent in _enclosing(folder) if parent in self.targets)
        return repository(folder) or next(with_target, folder)

    def target(self, cwd: Path) -> Session | None:
        target = self.targets.get(self.of(cwd))
        return target.session if target else None

    def chosen(self, cwd: Path) -> bool:
        target = self.targets.get(self.of(cwd))
        return target is not None and target.chosen

    def aim(self, cwd: Path, session: Session | None, chosen: bool = False) -> None:
        if session is None:
            self.targets.pop(self.of(cwd), None)
        elif chosen or session is not self.target(cwd):
            self.targets[self.of(cwd)] = Target(session, chosen)

    def names(self) -> dict[str, str]:
        """The name of each project's target."""
        return {str(root): target.session.name for root, target in self.targets.copy().items()}

    def includes(self, cwd: Path, folder: Path) -> bool:
        """Whether an agent that works in `folder` is one of this project's own."""
        if self.of(folder) == self.of(cwd):
            return True
        return repository(cwd) is None and folder in _enclosing(cwd)

    def knows(self, folder: Path) -> bool:
        """Whether the editor has been in that project."""
        return self.of(folder) in map(self.of, self.visited)

    def moved(self, cwd: Path) -> bool:
        """Whether this is not the project that the editor started in."""
        return bool(self.visited) and self.of(self.visited[0]) != self.of(cwd)

    def serves_another(self, cwd: Path, session: Session) -> bool:
        here = self.of(cwd)
        return any(
            root != here and target.session is session
            for root, target in self.targets.copy().items()
        )

    def left_behind(self, cwd: Path, folder: Path) -> bool:
        """Whether `folder` is in a project that the editor was in before.

        A folder of repositories is none.
        """
        above = repository(folder) is None and cwd.is_relative_to(folder)
        return not above and self.knows(folder)
