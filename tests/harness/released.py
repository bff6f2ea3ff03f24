"""What the first release wrote."""

import json
import shlex

from tests.harness.world import ROOT


def hook_settings(python):
    python, hook = (
        shlex.quote(str(python)),
        shlex.quote(str(ROOT / "lazy_llm/agents/claude/plugin/hook.py")),
    )
    guards = f'test -z "$LAZY_LLM_HOOK_PYTHON" && test -x {python} && test -f {hook}'
    entry = {
        "type": "command",
        "command": f"{guards} && exec {python} -SI {hook}; exit 0",
        "timeout": 86400,
    }
    return json.dumps({"hooks": {"PermissionRequest": [{"hooks": [entry]}]}}, indent=2) + "\n"
