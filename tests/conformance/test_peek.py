"""Menus and printouts of an agent that is never shown."""

from tests.harness.peeking import peek, wait_closed, wait_peek


def wait_shown(editor, shown, part):
    editor.command(f"LlmSend {shown.command}")
    editor.until(lambda: all(words in (peek(editor) or {}).get(part, "") for words in shown.words))


def test_a_hidden_agents_menus_and_printouts_come_to_the_editor(world, start, profile):
    editor = start(options={"view": "chat"})
    editor.command("tnoremap <Esc> <C-\\><C-n>")
    editor.ask("first")
    assert not peek(editor)
    editor.keys(" llmV")
    wait_peek(editor, "Reply to: first", entered=True)
    editor.keys("qzx")
    wait_peek(editor, "qzx", entered=True)
    editor.keys("<C-u><C-\\><C-n>")
    wait_closed(editor)
    if printout := profile.printout:
        wait_shown(editor, printout, "whole")
        assert "first" not in peek(editor)["whole"]
    if menu := profile.menu:
        wait_shown(editor, menu, "text")
    editor.send("second")
    if menu:
        editor.keys(" llma")
        wait_peek(editor, menu.words[0], entered=True)
        editor.keys("<Esc>")
    editor.wait_responses(2)
    wait_closed(editor)
    editor.command(f"LlmSend {profile.clear}")
    editor.wait_state("READY")
    assert not peek(editor)
    editor.ask("third")
    assert world.received() == ["first", "second", "third"]
    assert editor.request("hidden", name=profile.name)
