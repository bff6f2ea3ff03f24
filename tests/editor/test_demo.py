import pytest

from lazy_llm import demo
from tests.harness import chat, dialog


def test_send_and_pull(world, backend):
    editor = world.editor(options={"agent": "demo", "backend": backend})
    for word in ("one", "two"):
        editor.command(f"LlmSend {word}")
    replies = editor.wait_responses(2)
    assert replies[0] == "## Demo reply 1\n\nYou wrote 1 line(s), starting:\n\n```text\none\n```"
    assert editor.pull("1:2") == f"{replies[1]}\n\n--- Response 2 ---\n\n{replies[0]}"


@pytest.fixture
def editor(world, backend):
    (world.project / demo.CODE_FILE).write_text(demo.CODE)
    return world.editor(options={"agent": "demo", "backend": backend}, screen=True)


def code(world):
    return (world.project / demo.CODE_FILE).read_text()


def test_a_patch_is_approved_shown_undone_and_redone(world, editor):
    editor.command("LlmSend fix")
    editor.command("Llm chat")
    chat.wait(editor, "? Edit `demo_cart.py` waits for you")
    assert "amount += PRICES[name] * count" in dialog.enter(editor, "Edit a file")
    assert code(world) == demo.CODE
    editor.keys("1<CR>")
    rows = chat.wait(editor, "✓ Edit `demo_cart.py` +1 -1", "Changed 1 file")
    assert not any("Allow" in row for row in rows)
    (response,) = editor.wait_responses(1)
    assert response.endswith("`:Llm redo`.")
    assert "Allow" not in response
    fixed = demo.CODE.replace("[name]\n", "[name] * count\n")
    assert code(world) == fixed
    editor.command("Llm! undo")
    editor.until(lambda: code(world) == demo.CODE)
    editor.command("Llm redo")
    editor.until(lambda: code(world) == fixed)


def test_a_denial_changes_nothing_even_if_its_reason_is_yes(world, editor):
    editor.command("LlmSend fix")
    dialog.enter(editor, "Edit a file")
    editor.agent_type("y")
    editor.keys("2<CR>")
    assert editor.wait_responses(1)[0].endswith("as it was.")
    editor.command("LlmSend fix")
    dialog.enter(editor, "Edit a file")
    dialog.wait_settled(editor)
    editor.keys("3<CR>yes<CR>")
    assert editor.wait_responses(2)[1].endswith("> yes")
    editor.command("Llm chat")
    chat.wait(editor, "✗ Edit `demo_cart.py` failed")
    assert code(world) == demo.CODE


def test_it_is_answered_or_interrupted_in_its_own_pane_and_prompts_wait(world, editor):
    (world.project / demo.CODE_FILE).unlink()
    editor.command("LlmSend fix")
    dialog.wait(editor, "Create a file")
    editor.command("LlmSend y")
    editor.wait_state("WAITING", queued=1)
    editor.agent_type("\x03")
    assert "You wrote" in editor.wait_responses(2)[1]
    assert not (world.project / demo.CODE_FILE).exists()
    editor.agent_type("fix\r")
    dialog.wait(editor, "Create a file")
    editor.agent_type("y\r")
    dialog.wait_closed(editor)
    assert code(world) == demo.CODE


def test_a_prompt_that_quotes_its_question_opens_no_dialog(world):
    editor = world.editor(options={"agent": "demo"})
    question = "Allow patch 1 of reply 1? y, n, or why not:"
    assert question in editor.ask(f"{question}\n\n{question}")
    assert "WAITING" not in editor.states()


def test_it_leaves_the_users_files_alone(world, monkeypatch):
    monkeypatch.chdir(world.project)
    path, theirs = world.project / demo.CODE_FILE, demo.CODE.replace("Written", "Not written")
    for text in (theirs, ""):
        path.write_text(text)
        assert "not mine" in demo.propose(1, iter("y\r"))
        assert all("Failed" in demo.apply(patch) for patch in demo.PATCHES.values())
        assert path.read_text() == text
    path.unlink()
    for name in (demo.CODE_FILE, demo.FILE):
        (world.project / name).symlink_to("elsewhere")
    assert "not mine" in demo.propose(1, iter("y\r"))
    assert "not mine" in demo.reply(1, "edit")
    assert not (world.project / "elsewhere").exists()


def test_the_chat_stays_beside_a_review_where_there_is_room(world):
    editor = world.editor(options={"agent": "demo", "view": "chat"}, screen=True)

    def resize(columns):
        world.tmux("resize-window", "-t", editor.pane, "-x", columns)
        editor.until(lambda: editor.nvim.options["columns"] == columns)

    def review(command, widths):
        editor.command(command)
        measure = "map(range(1, winnr('$')), {_, n -> win_gettype(n) == '' ? winwidth(n) : 0})"
        editor.until(lambda: list(filter(None, editor.nvim.eval(measure))) == widths)

    resize(140)
    editor.ask("edit")
    chat.wait(editor, "Changed 1 file")
    review("Llm changes", [83, 41, 41, 56])
    editor.until(lambda: editor.buffer_name().endswith("demo.txt"))
    review("Llm chat", [140, 69, 70])
    review("Llm chat", [83, 41, 41, 56])
    editor.ask("still live")
    chat.wait(editor, "still live")
    editor.keys("q")
    editor.until(lambda: len(editor.nvim.tabpages) == 1)
    chat.wait(editor, "still live")
    resize(90)
    review("Llm changes", [90, 44, 45])
