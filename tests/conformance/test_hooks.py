"""The user's own hooks, which see a prompt before the agent records it."""

import json

import pytest

from tests.conformance.profile import PROFILES
from tests.harness.commands import Shell

HOOKS = {
    "claude": (".claude/settings.json", "UserPromptSubmit"),
    "codex": (".codex/hooks.json", "UserPromptSubmit"),
    "gemini": (".gemini/settings.json", "BeforeAgent"),
    "qwen": (".qwen/settings.json", "UserPromptSubmit"),
}
GEMINI_LOGIN = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
SCRIPT = """
case $(cat) in
  *password*) echo run >> "$HOME/runs"; echo "that holds a secret" >&2; exit 2;;
  *slowly*) echo run >> "$HOME/runs"; sleep 3;;
esac
"""

pytestmark = [
    pytest.mark.parametrize("backend", ["tmux"]),
    pytest.mark.parametrize(
        "profile", [one for one in PROFILES if one.name in HOOKS], ids=lambda one: one.name
    ),
]


@pytest.fixture
def editor(world, start, profile):
    name, event = HOOKS[profile.name]
    entry = {"type": "command", "command": world.script("hook", SCRIPT)}
    settings = {"hooks": {event: [{"hooks": [entry]}]}}
    (world.home / name).parent.mkdir()
    login = GEMINI_LOGIN if profile.name == "gemini" else {}
    (world.home / name).write_text(json.dumps(settings | login))
    editor = start()
    editor.command("Llm open")
    if profile.name == "codex":
        editor.until(lambda: "Review hooks" in editor.agent_screen())
        # It discards the keys that come just after it has drawn this, so the move is repeated.
        editor.until(lambda: "› 2." in editor.agent_screen() or editor.agent_type("2"))
        editor.agent_type("\r")
    editor.wait_state("READY")
    return editor


def runs(world):
    return len((world.home / "runs").read_text().split())


def test_one_that_blocks_runs_once_and_its_reason_is_shown(world, editor):
    for count in (1, 2):  # as the first prompt, and in a conversation
        editor.send("my password")
        assert "that holds a secret" in editor.wait_kind("unsent.blocked")
        assert editor.ask("harmless") == "Reply to: harmless"
        assert runs(world) == count
    assert editor.queue() == [("unsent", "my password")] * 2
    assert world.received() == ["harmless"] * 2


def test_a_slow_one_only_delays_the_response(world, editor):
    shell = Shell(world)
    for text in ("slowly", "slowly again"):
        response = shell.ok("llm-send", "-t", editor.terminal(), "--wait", text=text)
        assert response == f"Reply to: {text}\n"
    assert (world.received(), runs(world)) == (["slowly", "slowly again"], 2)
