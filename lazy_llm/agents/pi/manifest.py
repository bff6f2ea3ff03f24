"""pi."""

from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily

PROCESS = ProcessRule(
    program="pi|pi-coding-agent/dist/(bundle/)?cli",
    headless=r"-[pvh]|--(print|version|help|mode|export|list-models)",
    subcommands="install remove uninstall update list config auth mcp",
)
MANIFEST = Manifest("pi", "pi", "1.10.0", PROCESS, lazily(__package__, "Pi"), hides_arguments=True)
