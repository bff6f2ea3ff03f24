import pytest

from tests.conformance.steps import open_gate, pull_error


@pytest.fixture
def editor(scripted):
    made = scripted()
    for word in ("one", "two", "three"):
        made.send(word)
    made.wait_responses(3)
    return made


def test_keys_pull_below_the_cursor_as_one_undo_step(editor):
    editor.scratch(["top", "bottom"])
    editor.keys("gg llmp2:3<CR>")
    pulled = ["Reply to: two", "", "--- Response 3 ---", "", "Reply to: one"]
    editor.until(lambda: editor.lines() == ["top", *pulled, "bottom"])
    marks = editor.nvim.api.buf_get_extmarks(
        0, editor.nvim.api.get_namespaces()["lazy_llm.pulled"], 0, -1, {"details": True}
    )
    assert [(row, details["hl_group"]) for _, row, _, details in marks] == [
        (n, "LazyLlmPulled") for n in range(1, 6)
    ]
    for keys, word in {" llmp<Esc> llmp<CR>": "three", "2 llmp": "two", " llm3": "one"}.items():
        editor.keys("u")
        editor.until(lambda: editor.lines() == ["top", "bottom"])
        editor.keys(f"gg{keys}")
        editor.until(lambda word=word: editor.lines() == ["top", f"Reply to: {word}", "bottom"])


def test_the_question_is_asked_through_vim_ui_input(editor):
    editor.lua("vim.ui.input = function(options, done) Asked = options.prompt; done('2') end")
    editor.keys(" llmp")
    editor.until(lambda: editor.lines() == ["", "Reply to: two"])
    assert editor.lua("return Asked") == "Response(s) [enter=latest, N, or START:END]: "


def test_the_text_goes_to_the_buffer_that_asked(editor):
    editor.scratch(["a", "b"])
    asking = editor.nvim.current.buffer
    editor.lua("vim.cmd('LlmPull'); vim.fn.append(0, 'new'); vim.cmd('new')")
    editor.until(lambda: asking[:] == ["new", "a", "Reply to: three", "b"])
    assert editor.lines() == [""]


def test_pulled_lines_are_left_out_unless_edited(world, editor):
    editor.scratch(["mine"])
    editor.command("LlmPull 1:2")
    editor.until(lambda: len(editor.lines()) == 6)
    editor.keys("u<C-r> llms")
    editor.wait_responses(4)
    editor.keys("2Gobetween<Esc>GA, edited<Esc>2GOReply to: three<Esc> llms")
    editor.wait_responses(5)
    assert world.received()[3:] == ["mine", "mine\nReply to: three\nbetween\nReply to: two, edited"]


def test_bad_selectors_leave_the_buffer_alone(editor):
    for selector, words in {
        "0": "from 1",
        "99": "no response 99",
        "3:1": "backwards",
        "-1": "not a",
    }.items():
        assert "there are 3 responses" in pull_error(editor, selector, words)


def test_a_pull_opens_no_agent(world, scripted):
    assert "not running" in pull_error(scripted(), "", "no responses yet")
    assert len(world.panes()) == 1


def test_a_response_being_written_is_said_to_be_so(world, editor):
    editor.send("slowly [[hold go]]")
    editor.until(lambda: "Reply to: slow" in editor.agent_screen())
    assert "Reply to: slowly [[hold go]]".startswith(editor.pull())
    editor.wait_kind("pull.partial")
    open_gate(world, "go")
    editor.wait_responses(4)
    assert editor.pull() == "Reply to: slowly [[hold go]]"


def test_the_screen_can_be_pulled_marked_as_scraped(editor):
    editor.command("Llm scrape")
    editor.until(lambda: "Reply to: three" in editor.lines())
    assert "Scraped from the screen of mine" in editor.lines()[1]
