"""Getting plugin/hook.py to run: for one launch, or from the user's settings."""

from __future__ import annotations

import json
import os
import shlex
import sys
from pathlib import Path

from lazy_llm.errors import LlmError

PLUGIN = Path(__file__).resolve().parent / "plugin"
PYTHON = os.path.realpath(sys.executable)  # not the venv's link, which an upgrade removes
PYTHON_VARIABLE = "LAZY_LLM_HOOK_PYTHON"  # set where the plugin is loaded, so the settings' copy then stands back
TIMEOUT_SECONDS = 86400


def _command() -> str:
    python, hook = shlex.quote(PYTHON), shlex.quote(str(PLUGIN / "hook.py"))
    return f'test -z "${PYTHON_VARIABLE}" && test -x {python} && test -f {hook} && exec {python} -SI {hook}; exit 0'


def settings_with_hook(path: Path) -> str:
    """The file's text, with our hook in place of any earlier one of ours."""
    ours = {"type": "command", "command": _command(), "timeout": TIMEOUT_SECONDS}
    try:
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        settings = json.loads(text) if text.strip() else {}
        groups = settings.setdefault("hooks", {}).setdefault("PermissionRequest", [])
        earlier = [hook for group in groups for hook in group["hooks"] if PYTHON_VARIABLE in hook.get("command", "")]
        if earlier == [ours]:
            return text
        if earlier:
            earlier[0].update(ours)
        else:
            groups.append({"hooks": [ours]})
    except ValueError as error:
        raise LlmError(f"{path} is not valid JSON, so it is left alone: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise LlmError(f"{path} does not hold settings in the form that is known, so it is left alone") from None
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
