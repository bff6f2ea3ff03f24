"""What OpenCode's command line says."""

from __future__ import annotations

from collections.abc import Sequence

from lazy_llm.agents.base import arguments

PROGRAMS = ("opencode", ".opencode", ".opencode-wrapped")
SUBCOMMANDS = {
    *("acp", "agent", "auth", "completion", "console", "db", "debug", "export", "generate", "github", "import", "mcp"),
    *("models", "plug", "plugin", "pr", "providers", "run", "serve", "session", "stats", "uninstall", "upgrade", "web"),
}
HEADLESS_FLAGS = {"-h", "--help", "-v", "--version"}
VALUE_FLAGS = {"-m", "--model", "-s", "--session", "--prompt", "--agent", "--log-level", "--port", "--hostname"}
VALUE_FLAGS |= {"--dir", "-p", "--password", "-u", "--username"}  # of `attach`


def _operands(words: Sequence[str]) -> list[str]:
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if word[0] != "-" and before not in VALUE_FLAGS]


def is_interactive(argv: Sequence[str]) -> bool:
    words = arguments(argv, *PROGRAMS)
    if words is None or HEADLESS_FLAGS & set(words):
        return False
    return SUBCOMMANDS.isdisjoint(_operands(words)[:1])


def server(argv: Sequence[str]) -> str | None:
    """The address in `opencode attach URL`, without any password."""
    match _operands(arguments(argv, *PROGRAMS) or []):
        case ["attach", address, *_]:
            return address.rpartition("@")[2]
    return None
