"""The model, and how full its context is."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

from lazy_llm.agents.opencode import config, settings
from lazy_llm.agents.opencode.display import View
from lazy_llm.agents.opencode.session import Usage
from lazy_llm.api import dig, formats

PERCENT = re.compile(r"\d[KM]? \((\d+)%\)")


class Gauge:
    """It knows the providers that the user has set up, and those in OpenCode's own catalogue."""

    def __init__(self, project: Path, env: Mapping[str, str]) -> None:
        catalogue = formats.table(settings.cache_folder(env) / "models.json", json.loads)
        providers = [*config.entries("provider", project, env), *catalogue.items()]
        self._names = {str(dig(entry, "name") or key) for key, entry in providers}
        self._windows: dict[tuple[str, str], float] = {}
        for key, entry in providers:
            models = dig(entry, "models")
            for name, model in models.items() if isinstance(models, dict) else ():
                if isinstance(size := dig(model, "limit", "context"), int | float):
                    self._windows.setdefault((key, name), size)

    def model(self, view: View) -> str | None:
        """Only a colour parts its name from the provider's, which may wrap."""
        _, names, *_variant = f"{view.names[0]}·".split("·")
        words, wrapped = names.split(), len(view.names) > 1
        for at in range(1, len(words)):
            tail = " ".join(words[at:])
            if any(name.startswith(tail) if wrapped else name == tail for name in self._names):
                return " ".join(words[:at])
        return " ".join(words) or None

    def percent(self, view: View, usage: Usage | None) -> int | None:
        """A narrow screen cuts the figure off."""
        if shown := PERCENT.findall(view.hints):
            return int(shown[-1])
        window = self._windows.get((usage.provider, usage.model)) if usage else None
        return int(usage.tokens / window * 100 + 0.5) if usage and window else None
