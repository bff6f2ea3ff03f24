import os

from tests.harness import records


def entries(editor):
    return [
        (entry["module"], entry["lnum"], entry["text"]) for entry in editor.nvim.call("getqflist")
    ]


def test_a_match_opens_at_its_line_and_column(world, scripted):
    editor = scripted(screen=True)
    editor.ask("first\nthé quince")
    editor.ask("Quince")
    editor.command("Llm search quince")
    assert "3 matches in the conversation with mine" in editor.wait_kind("search.finished")
    assert entries(editor) == [
        ("mine response 1", 1, "Reply to: Quince"),
        ("mine prompt 1", 1, "Quince"),
        ("mine prompt 2", 2, "thé quince"),
    ]
    editor.keys("<CR><C-w>jG<CR>")
    editor.until(lambda: editor.lines() == ["first", "thé quince"])
    assert editor.nvim.current.window.cursor == (2, len("thé ".encode()))
    assert (len(editor.nvim.windows), editor.option("modifiable")) == (
        2,
        False,
    )
    editor.command("Llm search medlar")
    assert "no matches" in editor.wait_kind("search.finished")
    editor.command("Llm search a(")
    assert "regular expression" in editor.wait_kind("error.LlmError")
    assert len(entries(editor)) == 3


def test_a_bang_covers_this_project_with_no_agent_running(world):
    (world.project / ".git").mkdir()
    (world.project / "sub").mkdir()
    records.claude(world, "good", [("hello", 'one\nsay "日本語"\nvim: set ft=c:')])
    records.claude(world, "other", [("hello", '"日本語"')], project=world.home)
    records.pane(world.state, "1-999999999-1", [('"日本語"', "")], world.project / "sub")
    records.pane(world.state, "2-999999999-1", [('"日本語"', "")], world.home)
    records.claude(world, "alien", []).write_text(
        '{"uuid": "1", "type": "new", "message": "\\u65E5\\u672C\\u8A9E"}\n'
    )
    editor = world.editor()
    editor.command("cd sub")
    editor.command('Llm search! "日本語"')
    assert "2 matches in a search of 3 conversations" in editor.wait_kind("search.finished")
    assert "alien.jsonl" in editor.wait_kind("search.skipped")
    assert entries(editor) == [
        ("claude 2026-01-02 03:04 response 1", 2, 'say "日本語"'),
        ("marker 2026-01-02 03:04 unanswered prompt", 1, '"日本語"'),
    ]
    editor.command("cfirst")
    assert (editor.nvim.current.line, editor.option("filetype")) == (
        'say "日本語"',
        "markdown",
    )


def test_a_long_search_shows_progress_blocks_no_pull_and_can_be_cancelled(world, scripted):
    endless = records.claude(world, "endless", [])
    os.truncate(endless, 1 << 40)  # sparse
    os.utime(endless, (0, 0))
    records.claude(world, "newer", [("hello", "quince")])
    editor = scripted(screen=True)
    editor.ask("hello")
    editor.command("Llm search! quince")
    editor.until(
        lambda: "conversation 2 of 3, 1 match; :Llm search cancels" in world.screen(editor.pane)
    )
    editor.command("wincmd p")
    assert editor.pull() == "Reply to: hello"
    editor.command("Llm search")
    assert "1 match" in editor.wait_kind("search.cancelled")
    (host,) = [process for process in world.processes() if process.pid == editor.host_pid()]
    editor.until(lambda: str(endless) not in [file.path for file in host.open_files()])
    assert editor.nvim.call("getqflist", {"title": 0})["title"] == ":Llm search! quince"


def test_a_search_stops_at_its_limit_and_says_so(world):
    records.claude(world, "many", [("hello", "pear\n" * 3000)] * 3)
    editor = world.editor()
    editor.command("Llm search! pear")
    assert "5000 matches" in editor.wait_kind("search.cut")


def test_a_runaway_pattern_is_named_and_the_host_lives_on(world):
    records.claude(world, "long", [("hello", "word " * 60)])
    editor = world.editor()
    editor.command(r"Llm search! (\w+\s*)+\d")
    notice = editor.wait_kind("error.Runaway")
    assert "3 s" in notice
    assert "repeat inside a repeat" in notice
    editor.command(r"Llm search! (w\w+ ){60}$")
    assert "1 match" in editor.wait_kind("search.finished")
    assert not [
        process for process in world.processes() if "matcher_child" in " ".join(process.cmdline())
    ]
