"""Loading our plugin into a Claude Code, and why one may be without its hook."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence

from lazy_llm.agents.claude import hooks
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.api import Launch, dig

FOLDERS_VARIABLE = "CLAUDE_CODE_PLUGIN_DIRS"
# Not hooks.PYTHON_VARIABLE, for which the hook in settings.json stands back: a wrapper may lose the
# plugin.
PYTHON_VARIABLE = "LAZY_LLM_PLUGIN_PYTHON"


def launch(command: Sequence[str], env: Mapping[str, str]) -> Launch:
    """The variable survives a wrapper that drops arguments. Old releases know only the argument."""
    plugin = str(hooks.PLUGIN)
    others = [
        one
        for one in os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)
        if one and one != plugin
    ]
    ours = {FOLDERS_VARIABLE: os.pathsep.join([*others, plugin]), PYTHON_VARIABLE: hooks.PYTHON}
    return Launch([*command, "--plugin-dir", plugin], {**env, **ours})


def obstacle(settings: Settings, env: Mapping[str, str]) -> str | None:
    """Why its requests cannot reach us."""
    if settings.value("disableAllHooks") is True:
        return "disableAllHooks is set"
    if settings.value("allowManagedHooksOnly") is True:
        return "allowManagedHooksOnly is set"
    for flag, variable in (
        ("--bare", "CLAUDE_CODE_SIMPLE"),
        ("--safe-mode", "CLAUDE_CODE_SAFE_MODE"),
    ):
        if flag in settings.words or settings.switch(variable):
            return f"{flag} turns its hooks off"
    folders = str(settings.value("env", FOLDERS_VARIABLE) or env.get(FOLDERS_VARIABLE, ""))
    if str(hooks.PLUGIN) in (*settings.option("--plugin-dir"), *folders.split(os.pathsep)):
        return None
    if any(hooks.PYTHON_VARIABLE in json.dumps(dig(layer, "hooks")) for layer in settings.layers()):
        return None
    if PYTHON_VARIABLE in env:
        return f"its wrapper drops our arguments and {FOLDERS_VARIABLE}; run :Llm setup claude"
    return "it was started without our hook; run :Llm setup claude"
