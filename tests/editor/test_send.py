import pytest

CODE = ["local héllo = 1", "local b = '```'", "\treturn 日本", "end"]


@pytest.fixture
def sent(world):
    def sent(count=1):
        world.until(lambda: len(world.received()) >= count)
        return world.received()[count - 1]

    return sent


def test_a_file_goes_fenced_after_the_instruction(world, scripted, sent):
    (world.project / "src").mkdir()
    (world.project / "src/a b.py").write_bytes("\r\n".join([*CODE, ""]).encode())
    editor = scripted()
    editor.command(r"edit src/a\ b.py")
    editor.command('2,3LlmSend fix | this "now" %')
    assert (
        sent(1)
        == 'fix | this "now" %\n\n`src/a b.py`, lines 2-3:\n\n````python\n'
        + "\n".join(CODE[1:3])
        + "\n````"
    )
    editor.command("4LlmSend")
    assert sent(2) == "`src/a b.py`, line 4:\n\n```python\nend\n```"
    editor.keys(" llms")
    assert sent(3) == "`src/a b.py`, lines 1-4:\n\n````python\n" + "\n".join(CODE) + "\n````"


def test_each_visual_mode_sends_exactly_the_selection(scripted, sent):
    editor = scripted()
    editor.scratch(["one héllo", "two words here", "three"])
    editor.keys("yiw")
    cases = {
        "ggwve": "héllo",
        "ggwvj": "héllo\ntwo w",
        "GVk": "two words here\nthree",
        "gg0l<C-v>jl": "ne\nwo",
        "gg0w<C-v>jj$": "héllo\nwords here\ne",
    }
    for count, (keys, text) in enumerate(cases.items(), 1):
        editor.keys(f"0{keys} llms")
        assert sent(count) == text
    assert editor.nvim.api.get_mode()["mode"] == "n"
    assert [editor.nvim.call("getreg", name) for name in '"z'] == ["one", ""]


def test_text_stays_text(world, scripted, sent, backend):
    editor = scripted(backend)
    editor.lua(
        r"vim.api.nvim_buf_set_lines(0, 0, -1, false, "
        r"{'!a\27[201~\3\0', '\255 #{pane_id};\r', '/x \\'})"
    )
    editor.keys(" llms")
    assert sent() == "!a␛[201~␃␀\n\\xff #{pane_id};\n/x \\"
    assert "␛" in editor.wait_kind("prompt.altered")


def test_one_megabyte_is_sent_and_more_is_refused(world, scripted, sent, backend):
    editor, text = scripted(backend), ("x" * 63 + "\n") * (2**14 - 1) + "y" * 64
    editor.send(text + "z")
    assert "1048577" in editor.wait_kind("prompt.too_long")
    assert editor.host_pid() is None
    assert editor.ask(text) == "Reply to: " + "x" * 63
    assert sent() == text


@pytest.mark.parametrize("keys", [":LlmSend<CR>", ":LlmSend   <CR>", " llms", "V llms"])
def test_an_empty_prompt_is_an_error(scripted, keys):
    editor = scripted()
    editor.keys(keys)
    editor.wait_kind("prompt.empty")
    assert editor.status()["state"] == "CLOSED"


def test_synchronized_panes_get_nothing(world, scripted, sent):
    editor = scripted()
    world.tmux("set-option", "-w", "-t", editor.pane, "synchronize-panes", "on")
    editor.ask("touch x")
    assert world.screen(editor.pane).strip() == "shell$"
    assert world.tmux("list-buffers") == ""
