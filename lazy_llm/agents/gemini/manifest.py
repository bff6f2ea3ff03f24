"""Gemini CLI."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program="gemini|gemini-cli/dist/index",
    headless=r"-[pvhl]|--(prompt|version|help|list-(extensions|models|sessions)|delete-session"
    r"|(experimental-)?acp)",
    subcommands="mcp extensions extension skills skill hooks hook gemma models",
)
MANIFEST = Manifest("gemini", "Gemini CLI", "0.72.0", PROCESS, lazily(__package__, "Gemini"))
