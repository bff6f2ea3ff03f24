"""OpenCode."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program=r"opencode|\.opencode(-wrapped)?",
    headless="-[hv]|--(help|version)",
    subcommands="acp agent auth completion console db debug export generate github import mcp "
    "models plug plugin pr providers run serve session stats uninstall upgrade web",
    valued="-[mspu]|--(model|session|prompt|agent|log-level|port|hostname|dir|password|username)",
)
MANIFEST = Manifest("opencode", "OpenCode", "1.19.5", PROCESS, lazily(__package__, "OpenCode"))
