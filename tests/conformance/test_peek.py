"""Menus and printouts of an agent that is never shown."""

from typing import NamedTuple

from tests.harness.peeking import peek, wait_closed, wait_peek


class Screens(NamedTuple):
    menu: str  # a command that opens one
    in_menu: str
    leave: str  # keys that end it
    report: str = ""  # a command that prints
    in_report: tuple[str, ...] = ()  # near its top, and near its end


SCREENS = {
    "aider": Screens("/add new.py", "create", "n<CR>", "/tokens", ("context window", "tokens max")),
    "claude": Screens(
        "/model", "Select model", "<Esc>", "/context", ("Context Usage", "Free space")
    ),
    "codex": Screens("/model", "Select Model", "<Esc>", "/status", ("OpenAI Codex", "Token usage")),
    "gemini": Screens("/model", "Select Model", "<Esc>", "/stats", ("Session Stats", "Wall Time")),
    "opencode": Screens("/models", "Select model", "<Esc>"),
}


def test_a_hidden_agents_menus_and_printouts_come_to_the_editor(world, start, profile):
    screens = SCREENS[profile.name]
    editor = start(options={"view": "chat"})
    editor.command("tnoremap <Esc> <C-\\><C-n>")
    editor.ask("first")
    assert not peek(editor)
    if screens.report:
        editor.command(f"LlmSend {screens.report}")
        editor.until(
            lambda: (
                (shown := peek(editor))
                and all(words in shown["whole"] for words in screens.in_report)
            )
        )
        assert "first" not in peek(editor)["whole"]
    editor.command(f"LlmSend {screens.menu}")
    wait_peek(editor, screens.in_menu)
    editor.send("second")
    editor.keys(" llma")
    wait_peek(editor, screens.in_menu, entered=True)
    editor.keys(screens.leave)
    wait_closed(editor)
    editor.wait_responses(2)
    editor.command(f"LlmSend {profile.clear}")
    editor.wait_state("READY")
    assert not peek(editor)
    editor.ask("third")
    assert world.received() == ["first", "second", "third"]
    assert editor.request("hidden", name=profile.name)
