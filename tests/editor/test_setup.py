"""`:Llm setup` shows what it will write, and keeps the rest."""

import json

import pytest

THEIRS = {
    "theme": "sombre é",
    "hooks": {"PermissionRequest": [{"matcher": "Bash", "hooks": [{"command": "mine"}]}]},
}


@pytest.fixture
def settings(world):
    (world.home / ".claude").mkdir()
    real = world.home / "dotfile.json"
    real.write_text(json.dumps(THEIRS))
    real.chmod(0o640)
    (world.home / ".claude/settings.json").symlink_to(real)
    return real


def preview(editor):
    editor.command("Llm setup claude")
    editor.until(lambda: any(line.startswith("+") and "hook.py" in line for line in editor.lines()))


def test_it_writes_only_after_a_yes_and_keeps_the_users_settings(world, settings):
    editor = world.editor()
    preview(editor)
    editor.keys("q")
    editor.until(lambda: editor.lines() == [""])
    preview(editor)
    assert json.loads(settings.read_text()) == THEIRS
    editor.keys("y")
    assert "settings.json" in editor.wait_kind("setup.written")
    written = json.loads(settings.read_text())
    assert "hook.py" in written["hooks"]["PermissionRequest"].pop()["hooks"][0]["command"]
    assert written == THEIRS
    assert settings.stat().st_mode & 0o777 == 0o640
    for name in ("claude", "demo"):
        editor.command(f"Llm setup {name}")
        assert name in editor.wait_kind("setup.unneeded")


def test_a_file_that_changed_or_is_damaged_is_left_alone(world, settings):
    editor = world.editor()
    preview(editor)
    settings.write_text('{"new": 1}')
    editor.keys("y")
    assert "has changed" in editor.wait_kind("error.LlmError")
    assert settings.read_text() == '{"new": 1}'
    for text in ("{broken", "[]", '{"hooks": 3}'):
        settings.write_text(text)
        editor.command("Llm setup claude")
        assert "left alone" in editor.wait_kind("error.LlmError")
        assert settings.read_text() == text
