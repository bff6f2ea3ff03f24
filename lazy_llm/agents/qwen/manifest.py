"""Qwen Code."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program="qwen|qwen-code/(dist/)?cli(-entry)?",
    headless=r"-[pvhl]|--(prompt|version|help|list-extensions|input-format|(experimental-)?acp)",
    subcommands="auth board channel extensions hooks mcp review sandbox serve sessions update",
)
OWN_FILES = (".qwen/tmp/", ".qwen/worktrees/")
MANIFEST = Manifest(
    "qwen", "Qwen Code", "0.24.4", PROCESS, lazily(__package__, "Qwen"), own_files=OWN_FILES
)
