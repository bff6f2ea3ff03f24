"""A path that is completed in a subfolder is one that the agent finds."""

import pytest

from tests.editor.test_completion import choose


@pytest.mark.parametrize("backend", ["tmux"])
def test_a_path_completed_from_a_subfolder_is_attached(world, editor):
    (world.project / "src").mkdir()
    (world.project / "src/api.py").write_text("ATTACHED_API\n")
    (world.project / "src/my notes.txt").write_text("ATTACHED_NOTES\n")
    editor.ask("hello")
    editor.command("cd src")
    editor.keys(" llmoi")
    choose(editor, "compare @api.py", "@src/api.py")
    choose(editor, " with @notes", "@src/my notes.txt")
    editor.keys(" please<Esc>:w<CR>")
    editor.wait_responses(2)
    assert {"ATTACHED_API", "ATTACHED_NOTES"} <= set(world.received("attached")[-1].split())
