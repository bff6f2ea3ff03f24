"""Aider."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program=r"aider(\.main)?",
    headless=r"-[mfh]|--(message(-file)?|msg|help|version|gui|browser|exit|commit|lint|test"
    r"|apply(-clipboard-edits)?|upgrade|update|(list-)?models|show-repo-map|show-prompts"
    r"|just-check-update|install-main-branch|shell-completions)",
)
OWN_FILES = (".aider.*.history", ".aider.chat.history*.md", ".aider.tags.cache.*")
MANIFEST = Manifest(
    "aider", "Aider", "0.86.2", PROCESS, lazily(__package__, "Aider"), own_files=OWN_FILES
)
