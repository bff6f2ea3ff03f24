"""What scripts/record.py recorded."""

import json
from dataclasses import replace
from pathlib import Path

from lazy_llm.terminals.base import Screen

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
# In each transcript, newest first.
PROMPTS = ["[[say markers]]", "[[run]]", "slowly [[hold go100]]", "[[say rich]]"]


def screens(agent, name):
    """The screen at each recorded width, as tmux shows it and as a :terminal would."""
    found = []
    for path in sorted((FIXTURES / agent).glob(f"{name}-*.json")):
        fields = json.loads(path.read_text(encoding="utf-8"))
        screen = Screen(**fields | {"cursor": tuple(fields["cursor"])})
        found += [screen, replace(screen, typed=screen.lines, cursor=None)]
    assert found, f"no {name} screen was recorded for {agent}"
    return found
