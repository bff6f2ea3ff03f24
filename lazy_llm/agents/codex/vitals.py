"""Its mode, model and tokens: from the rollout, which begins only with the first prompt."""

from __future__ import annotations

import re
from itertools import islice

from lazy_llm.agents.codex import display, modes
from lazy_llm.agents.codex.records import Kind, Note
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.agents.codex.settings import Settings
from lazy_llm.api import Record, Screen, Vitals, dig

RECENT_RECORDS = 3000  # an old rollout may have neither kind, and must not be read whole
MODEL_CHANGED = re.compile(r"^• Model changed to\s+(\S+)", re.MULTILINE)
STATUS_LINE = re.compile(r"\s*([\w.:/-]+) \w+( \w+)?\s+·")  # the default one: model and effort


class Gauge:
    def __init__(self) -> None:
        self.permissions: str | None = None  # they outlast a conversation
        self._loaded: dict[Kind, tuple[Note, Record]] = {}

    def _latest(self, rollout: Rollout, kind: Kind) -> Record:
        notes = islice(rollout.notes(), RECENT_RECORDS)
        if not (note := next((one for one in notes if one.kind is kind), None)):
            return {}
        if self._loaded.get(kind, (None,))[0] != note:
            self._loaded[kind] = note, rollout.body(note)
        return self._loaded[kind][1]

    def of_record(self, rollout: Rollout) -> Vitals:
        mode = None
        if settings := self._latest(rollout, Kind.SETTINGS).get("thread_settings", {}):
            self.permissions = modes.recorded(settings)
            plans = dig(settings, "collaboration_mode", "mode") == "plan"
            mode = modes.PLAN if plans else self.permissions
        usage = self._latest(rollout, Kind.USAGE).get("info", {})
        tokens = dig(usage, "last_token_usage", "total_tokens")
        window = usage.get("model_context_window")
        percent = min(100, round(100 * tokens / window)) if window and tokens is not None else None
        return Vitals(mode, settings.get("model"), tokens, percent)

    def of_screen(self, screen: Screen, settings: Settings) -> Vitals:
        """One that shows the input box."""
        self.permissions = modes.announced(screen) or self.permissions or modes.configured(settings)
        mode = modes.PLAN if modes.shows_plan(screen) else self.permissions
        line = settings.tui("status_line") is None and STATUS_LINE.match(display.footer(screen))
        names = [settings.value("model"), *MODEL_CHANGED.findall(screen.text)]
        model = names[-1] or (line[1].lower() if line else None)
        empty = 0 if display.history(screen) is None else None
        return Vitals(mode, model and str(model), empty, empty)
