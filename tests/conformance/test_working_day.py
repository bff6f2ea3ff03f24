"""A working day by real keys, with the agent's pane never shown."""

import json

from tests.harness import chat, dialog
from tests.harness.peeking import wait_closed, wait_peek
from tests.harness.trees import commit
from tests.rig.script import BAD_COMMAND, EDITED, NEW, OLD


def scripted(world, name, request):
    if isinstance(request, str):
        (world.root / f"{name}.md").write_text(request)
        return f"[[say {name}]]"
    (world.root / f"{name}.json").write_text(json.dumps([request]))
    return f"[[call {name}]]"


def write_prompt(editor, text):
    """From the chat, in the prompt buffer beneath it."""
    count = len(editor.world.received())
    editor.keys("<C-w>t<C-w>l")
    editor.until(lambda: editor.buffer_name().startswith("lazy-llm://"))
    editor.keys(f"Gi{text}<Esc>:w<CR>")
    editor.until(lambda: text in "".join(editor.world.received()[count:]))


def allow(editor, words):
    dialog.wait(editor, words)
    chat.wait(editor, "waits for you")
    dialog.wait_settled(editor)
    editor.keys(" llmy")
    editor.until(lambda: words not in dialog.text(editor))


def test_a_working_day_with_the_pane_hidden(world, start, profile):
    day, file = profile.day, world.project / EDITED
    (world.project / "README").write_text("A project\n")
    if day.settings:
        (world.project / day.settings[0]).write_text(day.settings[1])
    commit(world.project)
    file.write_text(OLD + "\n")  # Aider would ask to add a tracked one, and not to edit it
    editor = start(*day.arguments, options={"view": "chat"})
    editor.keys(":LlmSend yesterday's work<CR>")
    chat.wait(editor, "Reply to: yesterday's work")
    editor.wait_state("READY")
    agent = editor.agent_processes()[0]
    editor.keys(":Llm close<CR>")
    editor.until(lambda: not agent.is_running() or agent.status() == "zombie")
    editor.keys(":qall<CR>")
    editor.disconnect()

    editor = start(*day.arguments, options={"view": "chat"})
    editor.keys(" llmv")
    chat.wait(editor, ":Llm resume")
    editor.keys(":Llm resume<CR>")
    editor.until(lambda: "Reply to: yesterday's work" in world.screen(editor.pane))
    editor.keys("<CR>")
    editor.wait_kind("resume.done")
    chat.wait(editor, "> yesterday's work", "Reply to: yesterday's work")

    write_prompt(editor, f"renew it {day.mention}{scripted(world, 'edit', day.edit)}")
    allow(editor, NEW)
    chat.wait(editor, f"`{EDITED}` +1 -1", "└ diff", "Changed 1 file")
    assert file.read_text() == NEW + "\n"
    editor.wait_state("READY")

    write_prompt(editor, f"check it {scripted(world, 'check', day.command)}")
    allow(editor, BAD_COMMAND)
    if profile.name == "aider":
        allow(editor, "Add command output")
    chat.wait(editor, f"{BAD_COMMAND}` failed", "No such file")
    editor.wait_state("READY")

    if day.menu:
        editor.keys(f":LlmSend {day.menu[0]}<CR>")
        wait_peek(editor, day.menu[1])
        editor.keys(" llma")
        wait_peek(editor, day.menu[1], entered=True)
        editor.keys("<Esc>")
        wait_closed(editor)
        editor.wait_state("READY")

    chat.go(editor, "Changed 1 file")
    editor.keys("r")
    editor.until(lambda: editor.option("diff") and editor.lines() == [NEW])
    editor.keys("q")
    editor.until(lambda: len(editor.nvim.tabpages) == 1)
    chat.go(editor, "Changed 1 file")
    editor.keys("u")
    editor.until(lambda: any(f"M {EDITED}" in line for line in editor.lines()))
    editor.keys("y")
    chat.wait(editor, "Changed 1 file · undone")
    assert file.read_text() == OLD + "\n"
    assert editor.request("hidden", name=profile.name)
    assert editor.notices("error", "unsent") == []
    assert len(world.received()) == 3


def test_the_chat_marks_an_interrupt_and_keeps_what_was_drawn(world, start):
    editor = start(options={"view": "chat"})
    # Aider may draw no more than the first piece.
    (world.root / "long.md").write_text("Opening\n\n" + "More follows here.\n\n" * 12)
    editor.send("talk [[say long]] [[hold gate]]")
    chat.wait(editor, "Opening")
    editor.command("Llm interrupt")
    editor.wait_state("READY")
    rows = chat.wait(editor, "· Interrupted", "Opening")
    assert rows.count("Opening") == 1
    editor.send("stall [[stall]]")
    editor.until(lambda: len(world.received()) == 2)
    editor.wait_state("BUSY")
    editor.command("Llm interrupt")
    editor.wait_state("READY")
    editor.until(lambda: "".join(chat.rows(editor)).endswith("· Interrupted"))
