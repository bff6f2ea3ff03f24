"""The remote plugin's entry. A file named lazy_llm.py would shadow the package."""

import sys
from pathlib import Path

# Use the package that came with this Lua: beside it in a checkout, around it in a wheel.
_runtime = Path(__file__).resolve().parents[2]
_home = str(_runtime if (_runtime / "lazy_llm").is_dir() else _runtime.parents[1])
if _home not in sys.path:
    sys.path.insert(0, _home)

from lazy_llm.editor.plugin import LazyLlm  # noqa: E402 - needs the path above

__all__ = ["LazyLlm"]
