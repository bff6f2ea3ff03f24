"""Files in the shapes that other releases wrote, each read as a project's history.

See fixtures/cases/README.md.
"""

import json
import os
import re

import pytest

from lazy_llm.service import archive
from tests.harness.fixtures import FIXTURES

CASES = sorted(path.parent for path in (FIXTURES / "cases").glob("*/expected.json"))


def place(source, project, home, expected):
    """Where its agent would have written it."""
    if source.name == "history.md":
        return project / ".aider.chat.history.md"
    if source.name.startswith("claude"):
        name = re.sub(r"[^A-Za-z0-9]", "-", f"{project.parent}/") + expected["claude_folder_ends"]
        return home / ".claude" / "projects" / name / source.name
    (home / ".gemini").mkdir(parents=True, exist_ok=True)
    (home / ".gemini" / "projects.json").write_text(
        json.dumps({"projects": {str(project): "slug"}})
    )
    return home / ".gemini" / "tmp" / "slug" / "chats" / source.name


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_right_values(tmp_path, monkeypatch, case):
    expected = json.loads((case / "expected.json").read_bytes())
    project, home = tmp_path / expected["project"], tmp_path / "home"
    (project / ".git").mkdir(parents=True)
    monkeypatch.setattr(os, "environ", {"HOME": str(home), "XDG_STATE_HOME": str(home / "state")})
    for source in set(case.iterdir()) - {case / "expected.json"}:
        path = place(source, project, home, expected)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes().replace(b"@ROOT@", os.fsencode(tmp_path)))

    pasts = archive.conversations(project, [], pytest.fail)
    turns = [turn for past in pasts for turn in past.conversation.turns()][::-1]
    assert [turn.response for turn in turns if turn.response] == expected["responses"]
    if "prompts" in expected:
        assert [turn.prompt for turn in turns] == expected["prompts"]
