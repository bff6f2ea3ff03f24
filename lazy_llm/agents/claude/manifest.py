"""Claude Code."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program=r"claude|claude-code/cli|claude/versions/[\d.]+",
    headless=r"-[pvh]|--(print|version|help|(in|out)put-format|bg-pty-host|bg-spare)",
    subcommands="agents auth config daemon doctor install mcp plugin setup-token update",
)
MANIFEST = Manifest("claude", "Claude Code", "2.1.358", PROCESS, lazily(__package__, "Claude"))
