"""The picker, and commands through the queue."""

import json

import pytest

from tests.conformance import steps

SKILL = "---\nname: polish\ndescription: Polish it\n---\nMake it shine.\n"
# The picker is Neovim's own. This only notes what it lists, as the list is longer than the screen.
NOTE_LISTS = """local path, select = ..., vim.ui.select
vim.ui.select = function(items, options, done)
  vim.fn.writefile({ vim.json.encode(vim.tbl_map(options.format_item, items)) }, path)
  select(items, options, done)
end"""


@pytest.fixture
def known(world, profile):
    known = profile.commands
    files = {world.project / name: text for name, text in known.files.items()}
    if known.skill:
        files[world.home / known.skill[1] / "skills/polish/SKILL.md"] = SKILL
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return known


def pick(world, editor, name, arguments=None):
    """Choose by real keys. Returns the picker's rows, by name."""
    listed = world.root / "listed"
    listed.write_text("")
    editor.keys(" llmc")
    world.until(lambda: listed.read_text().endswith("\n"))
    rows = {row.split()[0]: row for row in json.loads(listed.read_text())}
    editor.keys(
        f"{list(rows).index(name) + 1}<CR>" + ("" if arguments is None else f"{arguments}<CR>")
    )
    return rows


def wait_received(world, *words):
    """One agent joins the lines of a command's arguments."""
    __tracebackhide__ = True
    world.until(
        lambda: all(
            any(word in " ".join(text.split()) for text in world.received()) for word in words
        )
    )


@pytest.mark.core
def test_commands_go_through_the_queue(world, editor, profile, known):
    editor.lua(NOTE_LISTS, str(world.root / "listed"))

    # Closed: the choice opens the agent.
    rows = pick(world, editor, known.name, "staging [[hold go]]")
    assert rows[known.name].endswith(f"[{known.source}]")
    assert rows[profile.clear].endswith("[built-in]")
    assert rows["explain"].endswith("[library]")
    if known.skill:
        assert rows[known.skill[0]].endswith("Polish it  [user skill]")
    wait_received(world, "staging", known.proof)

    # Busy: a command that starts no turn waits, and then lets the next prompt go.
    editor.wait_state("BUSY")
    editor.keys(f":Llm command {profile.clear[1:]}<CR>:LlmSend {profile.clear}x is no command<CR>")
    editor.wait_state("BUSY", queued=2)
    steps.open_gate(world, "go")
    wait_received(world, f"{profile.clear}x is no command")
    editor.wait_state("READY")
    assert not any(text.strip() == profile.clear for text in world.received())

    # Open: from the picker, and as the first word of the prompt buffer, with more lines than a box
    # shows.
    count = len(world.received())
    pick(world, editor, known.name, "production")
    wait_received(world, "production")
    editor.wait_state("READY")
    editor.keys(
        f" llmoi{known.name} one<CR>two<CR>three<CR>four<CR>five<CR>six<CR>seven<Esc>:wq<CR>"
    )
    wait_received(world, "one two three four five six seven")
    editor.wait_state("READY")
    assert not known.proof or sum(known.proof in text for text in world.received()[count:]) == 2

    # A menu holds the next prompt until it is closed.
    if known.menu:
        editor.keys(f":LlmSend {known.menu}<CR>:LlmSend after the menu<CR>")
        editor.wait_state("WAITING", queued=1)
        editor.keys(":Llm key <lt>Esc><CR>")
        wait_received(world, "after the menu")
        editor.wait_state("READY")

    # Inserted, it stays in the box for the user to submit.
    editor.lua(
        "require('lazy_llm').setup("
        "vim.tbl_extend('force', require('lazy_llm.config').options, ...))",
        {"submit_commands": False},
    )
    pick(world, editor, known.name, "inserted")
    editor.until(lambda: f"{known.name} inserted" in editor.agent_screen())
    editor.wait_state("READY")
    assert not any("inserted" in text for text in world.received())
    steps.type_prompt(editor, "by hand")
    wait_received(world, "inserted by hand")
    assert editor.queue() == []
