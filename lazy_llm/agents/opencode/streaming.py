"""The text that OpenCode is drawing. It stores a block only once that is whole."""

from __future__ import annotations

import re
from itertools import takewhile
from textwrap import dedent

from lazy_llm.agents.opencode import likeness
from lazy_llm.agents.opencode.display import BAR, RETRY, View

FOOTER = "▣ "
SCROLLBAR = re.compile(r" *[█▀▄]$")
# The first row of a tool call, at the margin, or the heading of some thinking.
TOOL = re.compile(
    r" {5}(?:[→←✱◈⚙%~✓✗\u2800-\u28ff⋯] |│ \S+ Task |[+-] Thought\b|Thought:|.* view subagents\b)"
)


def _is_boxed(row: str) -> bool:
    return row.lstrip().startswith((BAR, FOOTER))


def text(view: View) -> str:
    """Empty unless the reply's footer, which has no time yet, shows that this is its end."""
    rows = [SCROLLBAR.sub("", row) for row in view.above]
    while rows and (not rows[-1] or rows[-1].lstrip().startswith(BAR)):  # queued prompts
        rows.pop()
    footer = rows.pop().strip() if rows else ""
    if not view.busy or not footer.startswith(FOOTER) or likeness.DURATION.search(footer):
        return ""
    rows = [*takewhile(lambda row: not _is_boxed(row), reversed(rows))][::-1]
    tools = [at for at, row in enumerate(rows) if TOOL.match(row)]
    if tools:  # its rows run to the next blank one
        rows = rows[tools[-1] :]
        rows = rows[len(list(takewhile(bool, rows))) :]
    return dedent("\n".join(rows)).strip("\n")


def retry(view: View) -> str:
    """The error of a request that it will repeat, which it never records."""
    found = RETRY.match(view.hints)
    return found[1] if found else ""
