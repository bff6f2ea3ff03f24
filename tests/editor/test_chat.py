"""What the chat shows, and how it follows."""

import os
import random
import signal
import time

import pytest

from lazy_llm.conversation import code
from lazy_llm.conversation.steps import (
    Edit,
    End,
    Notice,
    NoticeKind,
    Outcome,
    Plan,
    Prompt,
    Text,
    Thinking,
    Todo,
    ToolCall,
    ToolResult,
)
from lazy_llm.questions.request import Permission, ShellCommand
from tests.harness import chat, records
from tests.harness.adapters import editor_with
from tests.harness.chat import Story

DIMMED = """
local buffer, found = vim.fn.bufnr("lazy-llm://chat/"), {}
for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true })) do
  if mark[4].hl_group == "LazyLlmChatWriting" then
    found[#found + 1] = vim.fn.getbufline(buffer, mark[2] + 1)[1]
  end
end
return found
"""


def past(count):
    return [
        [Prompt(f"t{n}", f"ask {n}"), Text(f"t{n}", f"answer {n}"), End(f"t{n}")]
        for n in range(count)
    ]


def opened(world, *turns, **arguments):
    story = Story(world, *turns, **arguments)
    if not arguments.get("screen"):
        story.editor.command("set columns=160 lines=40")
    story.editor.keys(" llmv")
    story.editor.until(lambda: len(chat.rows(story.editor)) > 1)
    return story, story.editor


def run(story, call, command, output=None, ok=True):
    story.add(ToolCall, call, "Bash", command, {"command": command})
    if output is not None:
        story.add(ToolResult, call, ok, output)


def test_a_turn_shows_each_kind_of_step(world):
    story, editor = opened(world)
    assert chat.read(editor)["name"] == "lazy-llm://chat/stepper"
    assert editor.buffer_name() == ""
    story.begin("fix it\nplease")
    story.add(Thinking, "Where is\nthe fault?")
    story.add(Text, "First **a look**.")
    run(story, "1", "pytest -q")
    chat.wait(editor, "• Bash `pytest -q` running")
    editor.until(lambda: editor.status().get("activity") == "Bash: pytest -q")
    story.add(ToolResult, "1", False, "F.\n1 failed, 1 passed\n")
    path = str(world.project / "a.py")
    story.add(ToolCall, "2", "Edit", path, {"file_path": path})
    story.add(ToolResult, "2", True, "The file has been updated")
    story.add(Edit, "2", path, "same\nold\n", "same\nnew\nmore\n")
    story.add(ToolCall, "3", "Agent", "find its callers", {})
    story.add(ToolResult, "3", True, "There are two.")
    story.add(
        Plan, (Todo("Look", "completed"), Todo("Mend", "in_progress"), Todo("Say", "pending"))
    )
    story.add(Notice, NoticeKind.COMPACTION)
    run(story, "4", "sleep 99")
    story.end(Outcome.INTERRUPTED)
    story.begin("again")
    story.add(Notice, NoticeKind.ERROR, "API Error: 529 overloaded")
    story.end(Outcome.FAILED)
    expected = [
        *("# You", "> fix it", "> please", ""),
        *("· Thinking: Where is the fault?", ""),
        *("First **a look**.", ""),
        *("✗ Bash `pytest -q` failed", "  └ (2 lines) 1 failed, 1 passed"),
        *("✓ Edit `a.py` +2 -1", "  └ diff, 4 lines"),
        *("✓ Agent `find its callers`", "  └ There are two.", ""),
        *("- [x] Look", "- [ ] Mend ← now", "- [ ] Say", ""),
        *("· The conversation was compacted", ""),
        *("· Bash `sleep 99` no result", ""),
        *("· Interrupted", ""),
        *("# You", "> again", ""),
        *("✗ Error", "> API Error: 529 overloaded", ""),
    ]
    chat.wait(editor, "overloaded")
    editor.until(lambda: chat.rows(editor) == expected)
    editor.command("wincmd l | normal! zR")
    assert editor.lines()[18:24] == ["```diff", " same", "-old", "+new", "+more", "```"]
    assert (editor.option("filetype"), editor.option("modifiable")) == ("markdown", False)


def test_the_call_that_is_asked_about_waits(world):
    story, editor = opened(world)
    story.begin("go")
    run(story, "1", "ls")
    run(story, "2", "rm x")
    request = Permission("1", "Run", "", command=ShellCommand("rm x", "/"))
    story.tell(state="WAITING", request=request)
    chat.wait(editor, "• Bash `ls` running", "? Bash `rm x` waits for you")


def test_output_stays_data(world):
    story, editor = opened(world)
    story.begin("```\nopen")
    run(
        story, "1", "echo `a` ``b``\nrm \x1b[2J", "````\n# no title\n\x1b[31mred\x1b]0;x\x07\x00\r."
    )
    story.add(Text, "```py\ncut off")
    story.add(Text, "<!-- so is this")
    story.add(Text, "```sh\nlast\n```")
    story.end()
    chat.wait(editor, "last", "✓ Bash ``` echo `a` ``b`` rm <1b>[2J ```")
    assert [block.code for block in code.blocks("\n".join(chat.read(editor)["lines"]))] == [
        "open",
        "echo `a` ``b``\nrm <1b>[2J",
        "````\n# no title\nred<1b>]0;x<07><00><0d>.",
        "cut off",
        "last",
    ]


def test_screen_text_is_dimmed_and_gives_way(world):
    story, editor = opened(world)
    story.begin("go")
    story.tell(writing="Plan\n\nThe retry lo")
    editor.until(lambda: editor.lua(DIMMED) == ["Plan", "The retry lo"])
    editor.send("next")
    chat.wait(editor, "# Queued", "> next")
    story.tell(writing="Plan\n\nThe retry loop\nis slow.")
    story.add(Text, "## Plan\n\nThe **retry loop** is slow.")
    editor.until(lambda: "## Plan" in chat.rows(editor) and not editor.lua(DIMMED))
    assert "Plan" not in chat.rows(editor)


def test_it_scrolls_along_only_at_the_end_even_while_the_user_types(world):
    story, editor = opened(world, past(15), screen=True)
    editor.keys("ityping")
    story.begin("go")
    story.add(Text, "\n".join(f"row {n}" for n in range(250)))
    run(story, "1", "ls", "a\nb")
    chat.wait(editor, "row 249", "└ (2 lines) a")
    editor.until(lambda: "└ (2 lines) a" in world.screen(editor.pane))
    editor.keys(" on<Esc>")
    editor.until(lambda: editor.lines() == ["typing on"])
    chat.go(editor, "row 100")
    editor.keys("zz")
    editor.until(lambda: (shown := chat.read(editor))["top"] + 5 < shown["cursor"])
    before = chat.read(editor)
    story.add(Text, "later")
    chat.wait(editor, "later")
    after = chat.read(editor)
    assert (after["top"], after["cursor"]) == (before["top"], before["cursor"])
    editor.keys("G")
    story.add(Text, "\n".join(["filler"] * 60 + ["the last"]))
    editor.until(lambda: "the last" in world.screen(editor.pane))
    editor.keys("<C-w>h")
    for size in (700, 333, 2000):
        story.add(Text, "word " * size + f"end{size}")
        editor.until(lambda n=size: f"end{n}" in world.screen(editor.pane))
        editor.until(lambda: "• Working" in world.screen(editor.pane))


@pytest.mark.parametrize("seed", [1, 2])
def test_folds_stay_as_the_user_left_them(world, seed):
    story, editor = opened(world)
    chance, pending, is_open = random.Random(seed), [], {}
    story.begin("go")
    for number in range(40):
        if pending and chance.random() < 0.5:
            call = pending.pop(chance.randrange(len(pending)))
            story.add(ToolResult, call, True, f"out{call}.\nend{call}.")
            is_open[call] = False
            chat.wait(editor, f"out{call}.")
        else:
            pending.append(call := str(number))
            run(story, call, f"job{call}.")
        if is_open and chance.random() < 0.4:
            call = chance.choice(list(is_open))
            is_open[call] = not is_open[call]
            chat.go(editor, f"job{call}.")
            editor.command("normal za")
    story.end()

    def as_left():
        rows = chat.rows(editor)
        calls = sum(row.endswith(("no result", ".`")) for row in rows)
        found = {call: f"end{call}." in rows for call in is_open if f"out{call}." in "".join(rows)}
        return found == is_open and calls == len(pending) + len(is_open)

    editor.until(as_left)
    editor.command("Llm chat")
    assert chat.rows(editor) == []
    editor.command("Llm chat")
    editor.until(as_left)


def test_older_turns_load_above_what_is_being_read(world):
    _, editor = opened(world, past(300), screen=True)
    chat.wait(editor, "answer 299", "Scroll up")
    assert 10 < sum(row == "# You" for row in chat.rows(editor)) < 60
    oldest = next(row for row in chat.rows(editor) if row.startswith("> ask"))
    editor.keys("<C-w>lgg")
    editor.until(lambda: chat.rows(editor).index(oldest) > 40)
    editor.until(lambda: oldest in world.screen(editor.pane))

    def reaches_the_start():
        editor.keys("gg")
        return chat.rows(editor)[:2] == ["# You", "> ask 0"]

    editor.until(reaches_the_start)
    assert [row for row in chat.rows(editor) if "answer" in row] == [
        f"answer {n}" for n in range(300)
    ]


def test_it_follows_a_rewind_and_another_conversation(world):
    story, editor = opened(world, past(6))
    chat.wait(editor, "answer 5")
    story.tell(turns=[*past(2), [Prompt("other", "anew"), Text("other", "fresh"), End("other")]])
    said = ["answer 0", "answer 1", "fresh"]
    editor.until(lambda: [row for row in chat.rows(editor) if row[:1].isalpha()] == said)
    story.tell(id="b", turns=[])
    editor.until(lambda: chat.rows(editor)[0].startswith("· Nothing yet"))


def test_each_step_is_an_event_with_no_chat_open(world):
    story = Story(world, past(2))
    editor = story.editor
    story.begin("go", now := time.time())
    story.add(ToolCall, "1", "Bash", "ls", {"command": "ls", "big": 10**30})
    story.add(ToolResult, "1", True, "x" * 100_000)
    story.end()
    editor.until(lambda: len(editor.events("Step")) == 4)
    prompt, call, result, end = editor.events("Step")
    assert prompt == {"agent": "stepper", "type": "prompt", "turn": "t2", "text": "go", "time": now}
    assert (call["type"], call["subject"], call["input"]["big"]) == ("tool_call", "ls", str(10**30))
    assert (result["ok"], result["cut"], len(result["output"])) == (True, True, 65536)
    assert (end["type"], end["outcome"]) == ("end", "done")
    assert editor.lua("return package.loaded['lazy_llm.chat']") is None


def test_a_marker_agent_gets_prompts_and_responses(scripted, backend):
    editor = scripted(backend, options={"view": "chat"})
    editor.ask("hello")
    chat.wait(editor, "> hello", "Reply to: hello")
    assert editor.request("hidden", name="mine")
    assert editor.notices("agent.finished") == []


def test_it_follows_the_target_and_outlives_the_host(world, scripted):
    other = world.repl(ready=["^>"])
    editor = scripted(options={"agents": {"mine": other, "other": other}})
    editor.ask("first")
    editor.command("Llm chat")
    chat.wait(editor, "Reply to: first")
    editor.command("Llm open other")
    editor.until(lambda: editor.status()["agent"] == "other")
    editor.ask("second")
    assert "Reply to: first" not in chat.wait(editor, "Reply to: second")
    assert chat.read(editor)["name"] == "lazy-llm://chat/other"
    assert len(editor.nvim.windows) == 2
    os.kill(editor.host_pid(), signal.SIGKILL)
    editor.wait_kind("host.crashed")
    editor.wait_state("READY")
    editor.send("third")
    assert chat.wait(editor, "Reply to: third").count("> second") == 1


def test_with_no_agent_it_points_to_resume(world, scripted):
    records.claude(world, "abcd-1234", [("name a fruit", "A quince.")])
    editor = scripted()
    editor.command("Llm chat")
    chat.wait(editor, "not running", ":Llm resume")
    editor.command("Llm chat nobody")
    assert "nobody" in editor.wait_kind("error.UnknownAgent")


@pytest.mark.parametrize("saved", ["blank,buffers,curdir,folds,winsize", "blank,localoptions"])
def test_a_restored_session_has_its_chat_again(world, saved):
    story = Story(world, past(2))
    story.editor.command("Llm chat")
    chat.wait(story.editor, "answer 1")
    story.editor.command(f"set sessionoptions={saved} | mksession")
    story.editor.kill()
    story.editor = editor = editor_with(world, "stepper")
    editor.command("source Session.vim")
    chat.wait(editor, "answer 1")
    story.begin("go on")
    chat.wait(editor, "go on")
    assert len(editor.nvim.windows) == 2
    assert editor.notices("error") == []


def test_a_renderer_hears_of_changes_while_the_user_is_elsewhere(world):
    story = Story(world)
    editor = story.editor
    editor.command(
        "autocmd FileType markdown autocmd TextChanged <buffer> let g:rendered = getline(1, '$')"
    )
    editor.command("Llm chat")
    story.begin("go")
    story.add(Text, "# Heading")
    story.end()
    editor.until(lambda: "# Heading" in editor.nvim.vars.get("rendered", []))
    assert editor.buffer_name() == ""


def test_its_title_follows_the_state_and_no_notice_covers_it(world):
    story = Story(world, screen=True)
    editor = story.editor
    editor.command("Llm chat")
    story.begin("go")
    editor.until(lambda: "stepper BUSY" in world.screen(editor.pane))
    editor.lua("require('lazy_llm.ui.toast').show(...)", {"id": "", "message": "word " * 30})
    story.end()
    top = editor.until(lambda: "word" in (screen := world.screen(editor.pane)) and screen)
    assert "stepper" in top.partition("\n")[0]
    editor.until(lambda: "stepper READY" in world.screen(editor.pane))
