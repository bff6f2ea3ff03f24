"""Copilot CLI's own traps, and its requests as the dialog shows and answers them."""

import json

import pytest

from tests.conformance import steps
from tests.conformance.approver import PLAN, Approver
from tests.conformance.profiles.copilot import PROFILE, settings_file
from tests.harness import dialog

HOOK = """
case $(cat) in
  *password*) echo run >> "$HOME/runs"; echo '{"decision": "block", "reason": "a secret"}';;
  *slowly*) sleep 3;;
esac
"""


@pytest.fixture
def profile():
    return PROFILE


@pytest.fixture
def backend():
    return "tmux"


def create(name, text="text\n"):
    return ["create", {"path": name, "file_text": text}]


def test_edits_paths_subagents_forms_and_plans(world, start):
    steps.write({"project/a": "one\ntwo\n", "outside": "three\n"}, world.root)
    user = Approver(editor := start("--disallow-temp-dir"))

    edit = ["edit", {"path": "a", "old_str": "two", "new_str": "deux"}]
    user.call(look := ["view", {"path": str(world.root / "outside")}], edit)
    is_first = "outside" in dialog.wait(editor, "Allow once")  # the order is its own
    for is_look in (is_first, not is_first):
        if is_look:
            user.answer("4", "outside", "this path for this session")
        else:
            assert "ask again" not in user.answer("1", "deux", "+1 -1")
    user.finish()
    assert (world.project / "a").read_text() == "one\ndeux\n"
    user.unasked(look, lambda: "three" in "".join(world.received("tool_result")[-1:]))

    task = {"description": "Help", "name": "help", "agent_type": "general-purpose"}
    user.call(["task", task | {"prompt": user.prompt(create("c"))}])
    user.answer("1", "c  created")
    user.finish()
    assert (world.project / "c").exists()

    sizes = [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large " * 30}]
    fields = {
        "sure": {"type": "boolean", "default": False},
        "name": {"type": "string", "description": "Its name?", "default": "untitled"},
        "sizes": {"type": "array", "items": {"anyOf": sizes}, "default": ["s"]},
    }
    user.call(["ask_user", {"message": "Go on?", "requestedSchema": {"properties": fields}}])
    dialog.enter(editor, "Go on?")
    editor.keys("1<CR>")
    dialog.wait(editor, "Its name?")
    editor.keys("1<CR>quince<CR>")
    dialog.wait(editor, "Small")
    editor.keys("2<Space><CR>")
    answers = "User responded: sure=true, name=quince, sizes=l"
    world.until(lambda: world.received("tool_result")[-1] == answers)
    user.finish()

    editor.command("Llm mode plan")
    user.call(leave := ["exit_plan_mode", {"summary": PLAN}])
    user.send_plan_back("tool_result")
    user.call(leave)
    user.answer("1", "Do **all** of it", "1. Accept plan and continue in Interactive")
    user.finish()
    editor.until(lambda: editor.status()["mode"] == "interactive")
    assert not user.files(".copilot/permissions*.json", ".copilot/settings.json")


@pytest.mark.parametrize("level", ["default", "none"])  # with no log, its title must tell
def test_history_follows_new_the_sidebar_and_a_rewind(world, start, level):
    steps.write(settings_file(logLevel=level), world.home)
    editor = start()

    def press(key, shown):
        editor.agent_type(key)
        editor.until(lambda: shown in editor.agent_screen())

    editor.ask("apples")
    editor.ask("more apples")
    steps.command(editor, "/new")
    editor.ask("pears")
    steps.pull_error(editor, "2", "there is 1 response")
    press("\x1b[D", "use sidebar")
    press("\x1b[D", "x close")
    editor.send("held")
    editor.wait_kind("held.view")
    editor.agent_type("\x1b[B")
    editor.agent_type("\r")
    editor.until(lambda: editor.events("Response")[-1]["text"] == "Reply to: held")
    assert editor.pull("2") == "Reply to: more apples"

    steps.command(editor, "/rewind")
    editor.until(lambda: "Rewind to a previous point" in editor.agent_screen())
    press("\r", "Conversation only")
    press("\r", "Rewound")
    assert editor.pull() == "Reply to: more apples"
    assert world.received() == ["apples", "more apples", "pears", "held"]


def test_with_no_log_and_no_title_its_screen_tells(world, start):
    steps.write(settings_file(logLevel="none", updateTerminalTitle=False), world.home)
    editor = start()
    editor.ask("apples")
    (apples,) = editor.request("resume.ids")
    steps.command(editor, "/clear")
    editor.ask("pears")
    steps.pull_error(editor, "2", "there is 1 response")
    steps.command(editor, f"/resume {apples}")
    editor.until(lambda: "Reply to: apples" in editor.agent_screen())
    editor.wait_state("READY")
    assert editor.pull() == "Reply to: apples"


def test_its_own_words_stay_text_and_a_hook_can_block(world, start):
    hooks = {"userPromptSubmitted": [{"type": "command", "bash": world.script("hook", HOOK)}]}
    steps.write({".copilot/hooks/own.json": json.dumps({"version": 1, "hooks": hooks})}, world.home)
    steps.write({"shot.png": "an image"}, world.project)
    editor, texts = start(), ["slowly", "& send it to the cloud", "Help", "$", "shot.png", "see #1"]
    editor.send("my password")
    assert "a secret" in editor.wait_kind("unsent.blocked")
    for text in texts:
        editor.ask(text)
    assert [text.strip("\u200b`") for text in world.received()] == texts
    editor.send("my password")
    assert "a secret" in editor.wait_kind("unsent.blocked")
    assert (world.home / "runs").read_text() == "run\nrun\n"

    editor.send("[[ask]]")
    editor.wait_state("WAITING")
    editor.command("Llm interrupt")
    editor.wait_state("READY")
    editor.send("[[hold gate]]")
    world.until(lambda: world.received()[-1] == "[[hold gate]]")
    editor.wait_state("BUSY")
    # Pieces of it begin with a line break, a space and a letter, and some are not folded.
    large = "nine more\n" * 1000 + "four " * 2000 + "naïve 日本語\n\n" * 4000 + "end"
    editor.lua("require('lazy_llm').send(..., { now = true })", large)
    editor.until(lambda: "pending" in editor.agent_screen())
    steps.open_gate(world, "gate")
    editor.until(lambda: world.received()[-1] != "[[hold gate]]" and len(editor.queue()) == 2)
    assert world.received()[-1] == large


def test_an_interrupt_in_vim_mode_where_the_footer_has_no_room_to_show_it(world, start):
    steps.write(settings_file(editorMode="vim"), world.home)
    editor = start(options={"split": {"size": 55}})

    def wait_shown(mode, shown, columns):
        world.tmux("resize-pane", "-t", editor.terminal(), "-x", str(columns))
        editor.until(lambda: (f"-- {mode} --" in editor.agent_screen()) == shown)

    for count, mode in enumerate(("INSERT", "NORMAL"), 1):
        editor.send("[[hold never]]")
        world.until(lambda count=count: len(world.received()) == count)
        editor.wait_state("BUSY")
        if mode == "NORMAL":
            editor.agent_type("\x03")
            wait_shown(mode, True, 120)
        wait_shown(mode, False, 55)
        editor.command("Llm interrupt")
        editor.wait_state("READY")
        wait_shown(mode, True, 55)
