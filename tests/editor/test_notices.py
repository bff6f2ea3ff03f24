import pytest


def test_long_notices_show_without_a_hit_enter_prompt(world, scripted):
    editor = scripted("terminal", screen=True)
    editor.lua("vim.notify = Seen.built_in_notify")
    editor.keys("ibefore ")
    for level in ("info", "warn", "error"):
        editor.lua(
            "local level, words = ...; require('lazy_llm.notify')[level](words)",
            level,
            "word " * 60 + level,
        )
    editor.until(
        lambda: all(
            f"word {level}" in world.screen(editor.pane) for level in ("info", "warn", "error")
        )
    )
    assert not editor.nvim.api.get_mode()["blocking"]
    editor.keys("after<Esc>:LlmPull 0<CR>")
    editor.until(lambda: "numbered from 1" in world.screen(editor.pane))
    assert not editor.nvim.api.get_mode()["blocking"]
    assert editor.lines() == ["before after"]
    assert "word error" in editor.nvim.call("execute", "messages")


def test_a_kind_is_matched_whole_or_by_its_first_parts(world):
    editor = world.editor()
    for message, kind in (
        ("one", "heldover"),
        ("two", None),
        ("three", "held.draft"),
        ("four", "held"),
    ):
        editor.lua("require('lazy_llm.host').call('notify', 'warn', { ... })", message, kind)
    assert [editor.wait_kind("held"), editor.wait_kind("held")] == [
        "lazy-llm: three",
        "lazy-llm: four",
    ]
    assert editor.kinds() == ["heldover", "", "held.draft", "held"]


def answer(world, command, reply):
    """Run the command in an editor whose host never speaks, and reply in its place."""
    editor = world.editor(options={"python": world.script("mute", "exec sleep 600")})
    editor.command(command)
    editor.lua("require('lazy_llm.host').reply(1, ...)", reply)
    return editor


@pytest.mark.parametrize(
    "command",
    [
        "Llm interrupt",
        "LlmPull",
        "Llm code",
        "Llm history",
        "Llm search x",
        "call LlmAskUserQuestion({})",
    ],
)
def test_an_error_of_the_host_keeps_its_kind(world, command):
    editor = answer(world, command, {"error": "no", "kind": "error.Some"})
    assert editor.wait_kind("error.Some") == "lazy-llm: no"


def test_where_a_prompt_is_kept_is_added_unless_the_host_has_said(world):
    failure = {"error": "see :Llm queue", "kind": "error.Some"}
    assert answer(world, "LlmSend hi", failure).wait_kind("error.Some").count(":Llm queue") == 2
    assert (
        answer(world, "LlmSend hi", failure | {"kept": True}).wait_kind("error.Some")
        == "lazy-llm: see :Llm queue"
    )
