"""Codex CLI."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program=r"codex|codex-(x86_64|aarch64)-[\w-]+",
    headless=r"-[hV]|--(help|version|codex-run-as.*)",
    subcommands="a app app-server apply archive cloud completion debug delete doctor e exec "
    "exec-server features help login logout mcp mcp-server migrate-nfs-db migrate-rollouts "
    "plugin queue remote-control review sandbox unarchive update",
    valued=r"-[aCcimps]|--(add-dir|ask-for-approval|cd|config|disable|enable|env|image"
    r"|local-provider|model|profile|remote|remote-auth-token-env|sandbox)",
)
MANIFEST = Manifest("codex", "Codex CLI", "0.177.3", PROCESS, lazily(__package__, "Codex"))
