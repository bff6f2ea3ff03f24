"""Getting plugin/hook.py to run: for one launch, or from the user's settings."""

from __future__ import annotations

import json
import os
import re
import shlex
from pathlib import Path

from lazy_llm.api import LlmError, formats, interpreter

PLUGIN = Path(__file__).resolve().parent / "plugin"
PYTHON = interpreter.lasting()
# An earlier release's launch sets it, and the entry then stands back.
PYTHON_VARIABLE = "LAZY_LLM_HOOK_PYTHON"
TIMEOUT_SECONDS = 86400


def _entry(python: str) -> dict[str, object]:
    python, hook = shlex.quote(python), shlex.quote(str(PLUGIN / "hook.py"))
    guards = f'test -z "${PYTHON_VARIABLE}" && test -x {python} && test -f {hook}'
    command = f"{guards} && exec {python} -SI {hook}; exit 0"
    return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}


def _sound(entry: dict[str, object]) -> bool:
    """Whether it runs this install's hook with a Python that will last, though perhaps not ours."""
    try:
        words = shlex.split(str(entry["command"]))
        python = words[words.index("exec") + 1]
    except (ValueError, IndexError):
        return False
    lasts = os.access(python, os.X_OK) and not interpreter.in_keg(python)
    return entry == _entry(python) and (lasts or python == PYTHON)


def _like(old: str, settings: object) -> str:
    """As JSON, with the old text's byte order mark, indent and line ends."""
    indent = re.search(r'^[ \t]+(?=")', old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    text = text.encode("utf-8", "backslashreplace").decode()  # half a surrogate pair stays escaped
    mark = formats.BOM if old.startswith(formats.BOM) else ""
    return mark + formats.line_ends_like(old, text)


def settings_with_hook(path: Path) -> str:
    """The file's text, with our hook in place of any earlier one of ours."""
    try:
        text = formats.verbatim(path)
        body = text.removeprefix(formats.BOM)
        settings = json.loads(body) if body.strip() else {}
        groups = settings.setdefault("hooks", {}).setdefault("PermissionRequest", [])
        hooks = [hook for group in groups for hook in group["hooks"]]
        earlier = [hook for hook in hooks if PYTHON_VARIABLE in hook.get("command", "")]
        if any(map(_sound, earlier)):
            return text
        if earlier:
            earlier[0].update(_entry(PYTHON))
        else:
            groups.append({"hooks": [_entry(PYTHON)]})
    except ValueError as error:
        raise LlmError(f"{path} is not valid JSON, so it is left alone: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise LlmError(
            f"{path} does not hold settings in the form that is known, so it is left alone"
        ) from None
    return _like(text, settings)
