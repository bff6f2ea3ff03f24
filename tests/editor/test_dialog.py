"""LlmAskUserQuestion and its dialog, with real keys on a real screen."""

import os
import signal
import sys
import unicodedata

import pytest

from tests.harness import dialog


def question(text, *labels, **more):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    return {"question": text, "header": text[:-1][:12], "options": options, **more}


COLOUR = question("Colour?", "Red", "Green", "Blue")
TOPPINGS = question("Toppings?", "Ham", "Egg", "Kale", multiSelect=True)


@pytest.fixture
def editor(world):
    return world.editor(screen=True)


def ask(editor, *questions):
    editor.lua(
        "Got = nil; require('lazy_llm').ask(..., function(out) Got = out end)",
        {"questions": questions},
    )
    editor.until(lambda: dialog.focused(editor))


def output(editor):
    return editor.until(lambda: editor.lua("return Got"))


def resize(world, editor, columns, lines):
    world.tmux("resize-window", "-t", editor.pane, "-x", columns, "-y", lines)
    editor.until(
        lambda: (editor.nvim.options["columns"], editor.nvim.options["lines"]) == (columns, lines)
    )


def drawn(world, editor, words):
    """The rows of the float on the real screen, once they show these words."""

    def box():
        rows = [
            row.strip("~ ")
            for row in world.screen(editor.pane).split("\n")
            if set(row) & set("╭│╰")
        ]
        return rows if words in "\n".join(rows) and rows[0][0] + rows[-1][-1] == "╭╯" else None

    return editor.until(box)


def cells(row):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in row)


def test_answers_reach_the_callback_and_the_event(editor):
    editor.scratch(["some code"])
    editor.keys("$")
    ask(editor, COLOUR, TOPPINGS)
    editor.keys("jjjjjk<Up><Down><CR>")
    assert "[✓]" not in dialog.wait(editor, "Toppings 2/2")
    editor.keys("<CR>")
    dialog.wait(editor, "Tick at least 1")
    editor.keys("3 2  1 <BS>")
    dialog.wait(editor, "❯ 3. Blue")
    editor.keys("k<CR>4 figs, 日本<CR><CR>")
    expected = {
        "questions": [COLOUR, TOPPINGS],
        "answers": {"Colour?": "Green", "Toppings?": "Ham, Kale, figs, 日本"},
    }
    assert output(editor) == expected
    assert editor.events("Answer") == [expected]
    assert (editor.lines(), editor.nvim.current.window.cursor, editor.nvim.call("mode")) == (
        ["some code"],
        (1, 8),
        "n",
    )


def test_cancelling_gives_no_partial_answers(editor):
    ask(editor, COLOUR, TOPPINGS)
    editor.keys("4<CR>mauve<Esc>")
    dialog.wait(editor, "mauve")
    editor.keys("1<CR> <Esc>")
    assert output(editor) == {"questions": [COLOUR, TOPPINGS], "answers": {}, "cancelled": True}


@pytest.mark.parametrize("leave", ["q", ":quit<CR>"])
def test_a_hidden_dialog_comes_back_as_it_was(editor, leave):
    ask(editor, COLOUR, TOPPINGS)
    editor.keys("<CR>2 j")
    before = dialog.wait(editor, "❯ 3. [ ] Kale")
    editor.keys(leave)
    dialog.wait_closed(editor)
    editor.keys(":tabnew<CR> llma")
    assert dialog.wait(editor, "Kale") == before
    editor.keys("gt")
    editor.until(
        lambda: not dialog.focused(editor) and len(editor.nvim.current.tabpage.windows) == 2
    )
    editor.keys(":Llm answer<CR><CR>")
    assert output(editor)["answers"] == {"Colour?": "Red", "Toppings?": "Egg"}


def test_a_question_that_interrupts_typing_takes_the_keys_and_a_second_waits(editor):
    editor.keys("ihalf a thought")
    editor.until(lambda: editor.lines() == ["half a thought"])
    ask(editor, COLOUR)
    editor.nvim.call("LlmAskUserQuestion", {"questions": [TOPPINGS]})
    dialog.wait(editor, "+1")
    editor.keys("j<CR> <CR>")
    editor.until(lambda: len(editor.events("Answer")) == 2)
    assert [event["answers"] for event in editor.events("Answer")] == [
        {"Colour?": "Green"},
        {"Toppings?": "Ham"},
    ]
    assert editor.lines() == ["half a thought"]


def test_conditions_bounds_and_patterns(editor):
    shade = question(
        "Shade?", "Light", "Dark", depends_on={"question": "Colour", "answer": ["Green", "Blue"]}
    )
    port = question("Port?", "80", "443", pattern=r"\d+")
    ask(editor, COLOUR, shade, TOPPINGS | {"min": 2, "max": 2}, port)
    editor.keys("2<CR>")
    dialog.wait(editor, "Shade 2/4")
    editor.keys("<CR><BS><BS>1<CR> <CR>")
    dialog.wait(editor, "Tick at least 2")
    editor.keys("j j ")
    dialog.wait(editor, "Tick at most 2")
    editor.keys("<CR>3<CR>80a<CR>")
    dialog.wait(editor, r"It must match \d+")
    editor.until(lambda: editor.nvim.api.get_mode()["mode"] == "i")
    editor.keys("<BS>80<CR>")
    assert output(editor)["answers"] == {"Colour?": "Red", "Toppings?": "Ham, Egg", "Port?": "8080"}


def test_a_runaway_pattern_is_named_and_the_dialog_goes_on(editor):
    ask(editor, question("Name?", "One", "Two", pattern=r"(\w+ ?)+"))
    editor.keys("3<CR>" + "word" * 20 + "!<CR>")
    assert "3 s" in editor.wait_kind("error.Runaway")
    editor.keys("1<CR>")
    assert output(editor)["answers"] == {"Name?": "One"}


def test_a_timeout_counts_down_and_picks_nothing(world):
    editor = world.editor(screen=True, options={"question_timeout": 3})
    ask(editor, COLOUR)
    drawn(world, editor, "s ─")
    assert output(editor) == {
        "questions": [COLOUR],
        "answers": {},
        "cancelled": True,
        "timed_out": True,
    }
    assert not dialog.text(editor)


def test_it_fits_forty_columns_wide_characters_long_text_and_a_resize(world, editor):
    long = "日本語の長い質問です。" * 30 + " then " + "x" * 90 + "\nThe end?"
    ask(editor, question(long, "はい、そうです" * 4, "No", multi_select=True))
    for columns, lines in ((40, 20), (100, 30), (40, 20)):
        resize(world, editor, columns, lines)
        editor.until(
            lambda columns=columns: (
                {*map(cells, drawn(world, editor, "Other"))} == {min(columns, 78)}
            )
        )
    rows = drawn(world, editor, "^D ^U scroll")
    assert "1/1" in rows[0]
    assert all(key in rows[-1] for key in ("Space", "Enter", "Esc"))
    editor.keys("<C-d>" * 9 + " ")
    editor.until(lambda: "[✓] はい" in "\n".join(drawn(world, editor, "The end?")))


def test_single_and_multi_have_their_own_highlights(editor):
    def accents():
        marks = editor.nvim.api.buf_get_extmarks(0, -1, 0, -1, {"details": True})
        return {"LazyLlmSingle", "LazyLlmMulti"} & {mark[3].get("hl_group") for mark in marks}

    ask(editor, COLOUR, TOPPINGS)
    assert accents() == {"LazyLlmSingle"}
    editor.keys("<CR>")
    dialog.wait(editor, "2/2")
    assert accents() == {"LazyLlmMulti"}


def test_the_function_takes_a_funcref_a_name_or_a_lua_function(editor):
    editor.nvim.vars["input"], editor.nvim.vars["got"] = {"questions": [COLOUR]}, []
    editor.nvim.api.exec2(
        "function Keep(output)\n call add(g:got, a:output.answers)\nendfunction", {}
    )
    calls = [
        f"call LlmAskUserQuestion(g:input, {callback})" for callback in ("{o -> Keep(o)}", "'Keep'")
    ]
    calls.append("lua vim.fn.LlmAskUserQuestion(vim.g.input, function(o) vim.fn.Keep(o) end)")
    for number, call in enumerate(calls, 1):
        editor.command(call)
        editor.until(lambda: dialog.focused(editor))
        editor.keys(f"{number}<CR>")
        editor.until(lambda number=number: len(editor.nvim.vars["got"]) == number)
    assert editor.nvim.vars["got"] == [{"Colour?": label} for label in ("Red", "Green", "Blue")]


def test_the_manifest_lists_the_function_and_its_stub_works(world):
    env = {"NVIM_RPLUGIN_MANIFEST": str(world.root / "rplugin.vim")}
    provider = f"let g:python3_host_prog = '{sys.executable}'"
    editor = world.editor(env=env)
    editor.command(f"{provider} | UpdateRemotePlugins")
    assert "'LlmAskUserQuestion'" in (world.root / "rplugin.vim").read_text()
    editor = world.editor(env=env)
    for shared, prelude in enumerate((provider, "delfunction LlmAskUserQuestion")):
        editor.command(f"{prelude} | call LlmAskUserQuestion({{}})")
        assert "questions: field required" in editor.wait_kind("error.LlmError")
        assert editor.nvim.call("remote#host#IsRunning", "python3") == shared


def test_bad_input_and_no_ui_are_errors(world):
    editor = world.editor()
    for given, words in (
        ("{ questions = { ... } }", "no UI is attached"),
        (
            "{ questions = { vim.tbl_extend('force', ..., { header = 'Thirteen long' }) } }",
            "questions[1].header",
        ),
        (
            "{ questions = { vim.tbl_extend('force', ..., { question = 'a\\255' }) } }",
            "questions[1].question",
        ),
        ("{ questions = print }", "plain data"),
        ("nil", "dictionary"),
    ):
        editor.lua(
            f"Got = nil; require('lazy_llm').ask({given}, function(out) Got = out end)", COLOUR
        )
        assert words in output(editor)["error"]
    editor.command("call LlmAskUserQuestion({}, 'Missing')")
    assert '"Missing"' in editor.wait_kind("question.bad_callback")
    editor.command("call LlmAskUserQuestion({}, 'missing#autoload')")
    assert "missing#autoload" in editor.wait_kind("question.callback_failed")
    for call in ("call LlmAskUserQuestion({}, 'Take')", "lua require('lazy_llm').ask({}, 'Take')"):
        editor.lua("Got = nil; function Take(out) Got = out end")
        editor.command(call)
        assert output(editor)["error"]


def test_a_dialog_outlives_a_crash_of_the_host(editor):
    ask(editor, COLOUR)
    # So that a request which fails in silence is still open.
    os.kill(editor.host_pid(), signal.SIGSTOP)
    editor.lua("local host = require('lazy_llm.host'); host.request('list', {}, nil, host.quietly)")
    os.kill(editor.host_pid(), signal.SIGKILL)
    editor.wait_kind("host.crashed")
    editor.keys("<CR>")
    assert output(editor)["answers"] == {"Colour?": "Red"}
