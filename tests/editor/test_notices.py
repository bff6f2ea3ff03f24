import pytest

from tests.editor.composing import open_editor
from tests.harness.asker import Asker


def test_long_notices_show_without_a_hit_enter_prompt(world, scripted):
    editor = scripted("terminal", screen=True)
    editor.lua("vim.notify = Seen.built_in_notify")
    editor.keys("ibefore ")
    for level in ("info", "warn", "error"):
        editor.lua(
            "local level, words = ...; require('lazy_llm.notify')[level](words)",
            level,
            "word " * 62 + level,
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


def raise_all(editor, *notices):
    for kind, agent in notices:
        editor.lua("require('lazy_llm.notify').warn(...)", f"{kind} of {agent}", kind, agent)


def test_a_state_gives_way_to_the_next_but_a_failure_stays(world):
    editor = world.editor(screen=True)
    editor.lua("vim.notify = Seen.built_in_notify")
    raise_all(editor, ("held.starting", "a"), ("held.draft", "a"), ("unsent.exited", "a"))
    raise_all(editor, ("held.trust", "b"), ("agent.waiting", "a"), ("agent.finished", "a"))
    screen = world.until(lambda: "agent.finished" in (all := world.screen(editor.pane)) and all)
    shown = [row.split("│")[1].strip() for row in screen.split("\n") if "│" in row]
    assert shown == ["unsent.exited of a", "held.trust of b", "agent.finished of a"]
    assert " lazy-llm " in screen.partition("\n")[0]


def test_a_notifier_gets_a_title_and_replaces_only_what_it_still_shows(world):
    """Like nvim-notify, this one is a table."""
    editor = world.editor()
    editor.lua("""
        Calls = {}
        vim.notify = setmetatable({}, { __call = function(_, message, _, options)
          table.insert(Calls, { message, options.title, options.id, options.replace or 0 })
          Last = options
          return #Calls
        end })
        package.loaded.notify = vim.notify
    """)
    for count, then in enumerate(("Last.on_open()", "Last.on_close()", ""), 1):
        raise_all(editor, ("held.draft", "a" * 40))
        editor.until(lambda count=count: editor.lua("return #Calls") == count)
        editor.lua(then)
    messages, titles, ids, replaced = zip(*editor.lua("return Calls"), strict=True)
    assert messages[0].split("\n") == ["held.draft of", "a" * 28, "a" * 12]
    assert (set(titles), len(set(ids)), replaced) == ({"lazy-llm"}, 1, (0, 1, 0))


def test_a_hold_is_taken_down_once_it_is_over(world):
    editor = open_editor(world, screen=True)
    editor.lua("vim.notify = Seen.built_in_notify; vim.defer_fn = function() end")
    editor.send("hold")
    editor.wait_state("BUSY")
    editor.send("next")
    world.until(lambda: "is held" in world.screen(editor.pane))
    (world.home / "go").touch()
    world.until(lambda: "is held" not in world.screen(editor.pane))


def test_no_notice_doubles_a_dialog(world):
    asker = Asker(world)
    editor = asker.editor
    editor.command("Llm toggle")
    editor.until(lambda: editor.request("hidden", name="asker"))
    editor.lua("vim.defer_fn = function(later) Later = later end")
    asker.ask()
    editor.until(lambda: editor.lua("return Later ~= nil"))
    editor.lua("Later()")
    editor.send("behind it")
    editor.wait_kind("held")
    assert [kind for kind in editor.kinds() if not kind.startswith("held")] == []
