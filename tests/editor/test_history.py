import json

import pytest

from tests.harness import records
from tests.harness.sandbox import reply


@pytest.fixture
def editor(scripted):
    editor = scripted(screen=True)
    for text in ("one", "two\nlines", "three"):
        editor.ask(text)
    editor.scratch(["mine"])
    return editor


def shows(editor, *words):
    __tracebackhide__ = True
    editor.until(lambda: all(word in editor.world.screen(editor.pane) for word in words))


def browse(editor):
    editor.keys(" llmP")
    shows(editor, "mine: 3 responses", "Reply to: three")


def diffed(editor):
    editor.until(lambda: editor.option("diff"))
    return [
        (w.buffer.name.rpartition("/")[2], w.buffer[0], w.options["diff"])
        for w in editor.nvim.current.tabpage.windows
    ]


def test_the_browser_lists_previews_and_pulls(editor):
    browse(editor)
    rows = [(row[:5].strip(), row[25:]) for row in editor.lines()]
    assert rows == [("1", "three"), ("2", "two lines"), ("3", "one")]
    editor.keys("j")
    shows(editor, "Response 2", "Reply to: two")
    editor.keys('"ay')
    editor.until(lambda: editor.nvim.call("getreg", "a") == "Reply to: two\n")
    editor.keys("Vj<CR>")
    editor.until(
        lambda: (
            editor.lines()
            == ["mine", "Reply to: two", "", "--- Response 3 ---", "", "Reply to: one"]
        )
    )
    assert len(editor.nvim.windows) == 1


def test_the_browsers_rows_keep_their_meaning_while_the_conversation_grows(world, editor):
    browse(editor)
    editor.ask("four")
    editor.keys("jr")
    editor.wait_responses(5)
    assert world.received()[-2:] == ["four", "two\nlines"]


@pytest.mark.parametrize("keys", ["dGd", "VGd"])
def test_the_browser_compares_two(editor, keys):
    browse(editor)
    editor.keys(keys)
    assert diffed(editor) == [
        ("mine:3", "Reply to: one", True),
        ("mine:1", "Reply to: three", True),
    ]
    editor.keys("q")
    editor.until(lambda: editor.lines() == ["mine"] and len(editor.nvim.windows) == 1)


def test_the_browser_leaves_no_window_however_it_is_left(editor):
    for keys in ("q", "<Esc>", "<Tab>q", ":q<CR>", "<Tab>:q<CR>", "<C-w>t", ":bwipeout<CR>"):
        browse(editor)
        editor.keys(keys)
        editor.until(
            lambda: (
                len(editor.nvim.windows) == 1
                and "responses" not in editor.world.screen(editor.pane)
            )
        )
        assert (editor.lines(), editor.nvim.vvars["errmsg"]) == (["mine"], "")


def test_the_browser_fits_a_tiny_screen_and_stays_out_of_the_command_line_window(world, editor):
    editor.keys("q:")
    for command in ("history", "diff"):
        editor.keys(f"<Cmd>Llm {command}<CR>")
        editor.wait_kind(f"cmdwin.{command}")
    editor.keys(":q<CR>")
    browse(editor)
    world.tmux("resize-window", "-t", editor.pane, "-x", "40", "-y", "8")
    editor.until(lambda: editor.nvim.current.window.width < 40)
    editor.keys("j<CR>")
    editor.until(lambda: editor.lines() == ["mine", "Reply to: two"])
    assert editor.nvim.vvars["errmsg"] == ""


def test_the_browser_reaches_the_oldest_of_ten_thousand(world, scripted):
    editor = scripted(screen=True)
    editor.ask("first")
    (stored,) = (world.state / "panes").glob("*.json")
    fields = json.loads(stored.read_text())
    older = [
        {"id": -n, "timestamp": "2026-01-02 03:04:05", "prompt": "p", "response": f"old {n}"}
        for n in range(9999)
    ]
    stored.write_text(json.dumps(fields | {"conversations": older + fields["conversations"]}))
    editor.ask("last")
    editor.command("Llm history")
    shows(editor, "mine: 10001 responses ", "Reply to: last")
    editor.keys("G")
    shows(editor, "Response 10001", "old 0")


def test_with_no_history_each_tool_says_so(world):
    editor = world.editor(options={"agent": "demo"})
    for command in ("history", "code", "diff", "export", "handoff claude"):
        editor.command(f"Llm {command}")
        notice = editor.wait_kind("error.LlmError")
        assert notice.startswith("lazy-llm: demo: there are no ")
        assert "not running" in notice
    assert (len(editor.nvim.windows), list(world.project.iterdir())) == (1, [])


def test_code_is_pulled_or_yanked_and_chosen_among_several(world, scripted):
    (world.root / "blocks.md").write_text(
        "````md\n```\ninner\n```\n````\n\n- item\n\n  ~~~sh\n  ls\n  ~~~"
    )
    (world.root / "block.md").write_text("Here:\n\n```py\nx = 1\n```")
    editor = scripted(screen=True, env={"RIG_REPLIES": str(world.root)})
    for text in ("plain", "[[say blocks]]", "[[say block]]"):
        editor.ask(text)
    editor.command("Llm code")
    editor.until(lambda: editor.lines() == ["", "x = 1"])
    editor.command("Llm code 3")
    assert "response 3 has no fenced" in editor.wait_kind("error.LlmError")
    editor.command("Llm code! 2")
    shows(editor, "1: md, 3 lines: ```", "2: sh, 1 line: ls")
    world.type(editor.pane, "1\r")
    assert "3 lines" in editor.wait_kind("history.yanked")
    assert (editor.nvim.call("getreg", '"'), editor.lines()) == ("```\ninner\n```\n", ["", "x = 1"])


def test_diff_compares_two_agents_and_keeps_the_target(editor):
    editor.command("Llm open demo")
    editor.until(lambda: editor.status()["agent"] == "demo")
    editor.ask("hello")
    editor.command("Llm diff mine:9 1")
    assert "mine: no response 9" in editor.wait_kind("error.LlmError")
    editor.command("Llm diff mine:2 demo:1")
    assert diffed(editor) == [
        ("mine:2", "Reply to: two", True),
        ("demo:1", "## Demo reply 1", True),
    ]
    assert editor.status()["agent"] == "demo"


def test_export_overwrites_only_with_a_bang(world, editor):
    path = world.project / "my notes.json"
    path.write_text("precious")
    editor.command(r"Llm export my\ notes.json")
    assert ":Llm export!" in editor.wait_kind("error.LlmError")
    assert path.read_text() == "precious"
    editor.command("Llm export! my notes.json")
    assert " my notes.json" in editor.wait_kind("export.written")
    assert [turn["prompt"] for turn in json.loads(path.read_text())["turns"]] == world.received()
    editor.command("Llm export %:r.md")
    editor.wait_kind("export.unnamed")
    editor.command("file code.py | Llm export %:r.txt")
    assert " code.txt" in editor.wait_kind("export.written")
    for name in ("missing/out.md", "missing/"):
        editor.command(f"Llm export {name}")
        assert "no folder" in editor.wait_kind("error.LlmError")
    editor.command("Llm export $HOME/")
    assert " ~/mine-" in editor.wait_kind("export.written")
    editor.command("Llm export")
    assert " mine-" in editor.wait_kind("export.written")
    (markdown,) = world.project.glob("mine-*.md")
    assert "\n\ntwo\nlines\n\n## Response 2\n\nReply to: two\n" in markdown.read_text()


def test_a_handoff_reaches_the_other_agent_verbatim(world, scripted):
    editor = scripted(
        options={"agents": {"mine": world.repl(ready=["^>"]), "other": world.repl("osc133")}}
    )
    for text in ("left out", "a {file} b", "[[say markers]]"):
        editor.ask(text)
    editor.command("Llm handoff")
    editor.wait_kind("handoff.usage")
    for line, (kind, words) in {
        "nobody": ("error.UnknownAgent", "nobody"),
        "mine": ("error.LlmError", "own"),
        "other 9": ("error.LlmError", "no response 9"),
    }.items():
        editor.command(f"Llm handoff {line}")
        assert words in editor.wait_kind(kind)
    assert editor.status()["agent"] == "mine"
    editor.command("Llm handoff other 1:2")
    assert "other" in editor.wait_kind("agent.target")
    assert len(world.received()) == 3
    editor.command("write")
    editor.until(lambda: len(editor.events("Response")) == 4)
    assert editor.events("Response")[-1]["agent"] == "other"
    sent = world.received()[-1]
    assert "left out" not in sent
    assert (
        sent.index("\na {file} b\n")
        < sent.index("\nReply to: a {file} b\n")
        < sent.index(reply("markers"))
    )


def test_old_state_goes_by_itself_and_the_rest_when_asked(world, scripted):
    old = records.pane(world.state, "1-999999999-1", age_days=8)
    young = records.pane(world.state, "2-999999999-1", age_days=6)
    editor = scripted(options={"keep_days": 7})
    editor.ask("hello")
    editor.until(lambda: not old.exists())
    assert young.exists()
    editor.command("Llm clean")
    assert "1 pane" in editor.wait_kind("history.cleaned")
    assert (young.exists(), editor.pull()) == (False, "Reply to: hello")
