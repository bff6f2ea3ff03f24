"""What a picker that can preview is given."""

from tests.editor.composing import open_editor

PICKER = """
vim.ui.select = function(items, options, done)
  Picker = { items = items, options = options, done = done }
end
"""
PREVIEW = """
for _, item in ipairs(Picker and Picker.items or {}) do
  if Picker.options.format_item(item):find(..., 1, true) then
    return Picker.options.preview_item(item).buf
  end
end
"""


def preview(editor, command, row):
    editor.lua("Picker = nil\n" + PICKER)
    editor.command(command)
    return editor.nvim.buffers[editor.until(lambda: editor.lua(PREVIEW, row))]


def test_a_command_shows_its_text_and_the_preview_goes_with_the_picker(world):
    (world.project / ".claude/commands").mkdir(parents=True)
    text = "---\ndescription: Ship it\n---\nTag $ARGUMENTS.\nvim: set sw=7:\n"
    (world.project / ".claude/commands/ship.md").write_text(text)
    editor = world.editor(options={"agent": "claude"})
    shown = preview(editor, "Llm command", "/ship")
    assert shown[:] == ["# /ship arguments", "", "Ship it", "", "Tag $ARGUMENTS.", "vim: set sw=7:"]
    assert (shown.options["syntax"], shown.options["filetype"]) == ("markdown", "")
    editor.lua("Picker.done(nil)")
    editor.until(lambda: not shown.valid)


def test_an_agent_shows_its_screen(world, backend):
    editor = open_editor(world, backend=backend)
    editor.ask("a telling word")
    shown = preview(editor, "Llm use", "recorder")
    editor.until(lambda: "Reply 1" in shown[:])
    assert "not running" in preview(editor, "Llm use", "demo")[0]
