"""The user's version of a proposed file. It holds the whole file, which may be saved meanwhile."""

from __future__ import annotations

from dataclasses import dataclass

from lazy_llm.changes import merging
from lazy_llm.errors import LlmError
from lazy_llm.questions.proposal import Proposal

OURS, THEIRS = "your version", "on disk"


class Outdated(LlmError):
    pass


@dataclass(frozen=True)
class Amendment:
    lines: list[str]
    base: list[str]  # the file on disk that it was made from

    @property
    def conflicts(self) -> bool:
        return f"<<<<<<< {OURS}" in self.lines

    def rebased(self, proposal: Proposal) -> Amendment:
        """With what has been saved since. Where both have changed, both are kept, in markers."""
        if proposal.before is None or not proposal.before.plain:
            raise Outdated("the file is no longer text, so your version cannot be merged with it")
        if (now := proposal.before.lines) == self.base:
            return self
        return Amendment(merging.marked(self.base, self.lines, now, (OURS, THEIRS)), now)
