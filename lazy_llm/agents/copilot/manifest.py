"""GitHub Copilot CLI."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

OWN = (
    "app login help init config update version workflow sessions memories plugin mcp skill "
    "instruction lsp sandbox completion"
)
AWS = "env svc job task pipeline deploy storage secret run docs"  # its program has the same name

PROCESS = ProcessRule(
    program="copilot|@github/copilot/npm-loader",
    headless=r"-[pvh]|--(prompt|version|help|acp|server|headless|stdio|environment-host)",
    subcommands=f"{OWN} {AWS}",
)
MANIFEST = Manifest("copilot", "Copilot CLI", "1.0.102", PROCESS, lazily(__package__, "Copilot"))
