"""Cases peculiar to Gemini CLI."""

import json
import re

import pytest

from lazy_llm.agents.gemini.adapter import Gemini
from tests.conformance import steps
from tests.conformance.profile import PROFILES
from tests.conformance.profiles.gemini import settings_file
from tests.harness import dialog
from tests.harness.sandbox import reply


@pytest.fixture
def profile():
    return next(profile for profile in PROFILES if profile.name == "gemini")


@pytest.fixture
def backend():
    return "tmux"


def plan(world, name, *calls):
    """A prompt that makes the model call these tools."""
    (world.root / name).write_text(
        json.dumps([{"name": tool, "args": args} for tool, args in calls])
    )
    return f"[[calls {name}]]"


def submit(world, pane, text, outcome):
    """With no editor attached. `steps.type_prompt` says why a space and Right come before Enter."""
    world.type(pane, f" {text} ")
    world.until(lambda: f">  {text}" in world.screen(pane))
    world.type(pane, "\x01 ")
    world.until(lambda: f">   {text}" in world.screen(pane))
    world.type(pane, "\x1b[C\r")
    world.until(outcome)


def say(world, pane, text):
    submit(world, pane, text, lambda: f"Reply to: {text}" in world.screen(pane))
    world.until(lambda: "esc to cancel" not in world.screen(pane))


def by_hand(world, pane):
    """Its box is drawn well before its session is open."""

    def files():
        return set(world.home.glob(".gemini/tmp/*/chats/session-*"))

    before = files()
    world.type(pane, world.typed_command("gemini"))
    world.until(lambda: files() - before and "Type your message" in world.screen(pane))


def sessions(world):
    return list(Gemini.archive(world.project, world.env))


def test_copies_that_were_used_and_cleared_before_we_came_never_cross(world, start):
    panes = [world.shell(), world.shell()]
    for pane in panes:
        by_hand(world, pane)
        say(world, pane, "early")
    submit(world, panes[0], "/clear", lambda: "early" not in world.screen(panes[0]))
    say(world, panes[0], "late")
    headless = world.shell()
    world.type(headless, world.typed_command("gemini", "-p", "headless"))
    world.until(lambda: "Reply to: headless" in world.screen(headless))

    for pane, text in zip(panes, ["late", "early"], strict=True):
        editor = start(env={"AI_PANE": pane})
        assert editor.pull() == f"Reply to: {text}"
        steps.pull_error(editor, "2", "there is 1 response")


def test_a_copy_whose_empty_session_another_deleted_keeps_its_own_history(world, start):
    editor = start(options={"split": {"size": 0.4}})
    editor.command("Llm open")
    editor.wait_state("READY")
    (first,) = sessions(world)
    editor.command("Llm open!")
    editor.until(lambda: editor.is_ready("gemini-2"))
    world.until(lambda: not first.source.exists())
    editor.ask("hi")
    editor.command("Llm use gemini")
    editor.wait_kind("agent.target", naming=" gemini ")
    steps.pull_error(editor, "", "no responses yet")
    editor.ask("for the first")
    assert editor.pull() == "Reply to: for the first"
    steps.pull_error(editor, "2", "there is 1 response")


def test_history_follows_its_resume_menu_and_rewind(world, editor):
    for text in ("one", "two"):
        editor.ask(text)
    steps.command(editor, "/clear")
    editor.ask("elsewhere")
    for keys, expected in (("q", "elsewhere"), ("\x1b[B", "two")):
        steps.command(editor, "/resume")
        editor.until(lambda: "❯ #1" in editor.agent_screen())
        editor.wait_state("WAITING")
        editor.agent_type(keys)
        if keys != "q":
            editor.until(lambda: "❯ #2" in editor.agent_screen())
            editor.agent_type("\r")
        editor.until(lambda expected=expected: f"Reply to: {expected}" in editor.agent_screen())
        editor.wait_state("READY")
        assert editor.pull() == f"Reply to: {expected}"
    editor.ask("three")
    assert editor.pull("3") == "Reply to: one"

    steps.command(editor, "/rewind")
    for before, keys in (
        ("● +Stay at", "\x1b[A"),
        ("● +three", "\r"),
        (r"● 1\. Rewind conversation", "\r"),
    ):
        editor.until(lambda before=before: re.search(before, editor.agent_screen()))
        editor.agent_type(keys)
    editor.until(
        lambda: (
            "Reply to: two" in editor.agent_screen()
            and "Reply to: three" not in editor.agent_screen()
        )
    )
    assert editor.pull() == "Reply to: two"


def test_its_home_variable_is_honoured_and_compressing_doubles_nothing(world, start):
    env = {"GEMINI_CLI_HOME": str(world.root / "elsewhere")}
    editor = start(env=env)
    prompts = ["[[say rich]]", "same", "same", "last"]
    for text in prompts:
        editor.ask(text)
    steps.command(editor, "/compress")
    editor.until(lambda: "compressed from" in editor.agent_screen())
    editor.ask("after")
    (session,) = Gemini.archive(world.project, env)
    assert session.source.read_text().count('"text":"last"') == 2
    assert [turn.prompt for turn in session.turns()] == ["after", *reversed(prompts)]
    assert editor.pull("5") == reply("rich")
    assert len(editor.events("Response")) == 5
    assert not (world.home / ".gemini").exists()


def test_commands_are_its_own_and_run_as_named(world, editor):
    folder = world.project / ".gemini"
    (folder / "commands/git").mkdir(parents=True)
    (folder / "commands/git/my note.toml").write_text(
        'description = "Take a note"\nprompt = "Note {{args}}"\n'
    )
    (folder / "skills/tidy").mkdir(parents=True)
    (folder / "skills/tidy/SKILL.md").write_text(
        "---\nname: tidy\ndescription: Tidy up\n---\nTidy.\n"
    )
    (world.project / "a (b).txt").write_text("content")
    editor.ask(Gemini.reference("a (b).txt", (1, 2)))
    assert "Read 1 file" in editor.agent_screen()

    steps.command(editor, "/help")
    listed = {command.name for command in Gemini.commands(world.project, world.env)}
    assert {"/git:my_note", "/tidy"} < listed

    def helped():
        return set(
            re.findall(
                r"│ +(/\S+) - ", world.tmux("capture-pane", "-p", "-S-", "-t", editor.terminal())
            )
        )

    editor.until(lambda: listed <= helped())
    steps.command(editor, "/git:my_note this")
    assert editor.wait_responses(2)[1] == "Reply to: Note this"
    assert sessions(world)[0].newest().prompt == "/git:my_note this"
    steps.command(editor, "/model")
    editor.wait_state("WAITING")
    assert "/model manage" not in world.tmux("capture-pane", "-p", "-S-", "-t", editor.terminal())


def test_a_command_waits_until_it_is_loaded_and_never_goes_as_text(world, editor):
    folder = world.project / ".gemini/commands"
    folder.mkdir(parents=True)
    (folder / "early.toml").write_text('prompt = "Early {{args}}"\n')
    steps.command(editor, "/early bird")
    editor.wait_responses(1)
    (folder / "late.toml").write_text('prompt = "Late"\n')
    editor.request("send", id="late", parts=["/late"], kind="command")
    assert "not loaded" in editor.wait_kind("unsent.other")
    editor.ask("still ready")
    assert world.received() == ["Early bird", "still ready"]


def test_a_narrow_pane_still_gives_whole_commands_and_changes(world, start):
    editor = start(options={"split": {"size": 50}})
    long = "touch first\n" + "\n".join(f"touch {'long-' * 12}{n}" for n in range(60))
    editor.send(
        plan(
            world,
            "two",
            ("run_shell_command", {"command": long}),
            ("run_shell_command", {"command": "touch z"}),
        )
    )
    dialog.enter(editor, "touch first")
    assert "hidden" in editor.agent_screen()
    editor.keys("<C-d>" * 10)
    dialog.wait(editor, "long-59")
    editor.keys("1<CR>")
    dialog.enter(editor, "touch z")
    assert not (world.project / "z").exists()
    editor.keys("1<CR>")
    editor.wait_responses(1)
    assert (world.project / "first").exists()
    assert (world.project / "z").exists()

    note = world.project / "note.txt"
    write = ("write_file", {"file_path": "note.txt", "content": "old\n"})
    edit = (
        "replace",
        {"file_path": "note.txt", "old_string": "old", "new_string": "new", "instruction": "Renew"},
    )
    for count, (call, shown, content) in enumerate(
        [(write, "Write a file", "old\n"), (edit, "+new", "new\n")], 2
    ):
        editor.send(plan(world, "file", call))
        assert "note.txt" in dialog.enter(editor, shown)
        editor.keys("1<CR>")
        editor.wait_responses(count)
        assert note.read_text() == content


def test_its_text_and_yes_or_no_questions_are_answered(world, start):
    editor = start(options={"split": {"size": 50}})
    name = {"question": "What is the **name** of it?", "header": "Name", "type": "text"}
    sure = {"question": "Go on?", "header": "Sure", "type": "yesno"}
    editor.send(plan(world, "both", ("ask_user", {"questions": [name, sure]})))
    dialog.enter(editor, "What is the")
    editor.keys("<CR>1 fine name<CR>")
    dialog.wait(editor, "Go on?")
    editor.keys("j<CR>")
    editor.wait_responses(1)
    editor.send(plan(world, "one", ("ask_user", {"questions": [sure]})))
    dialog.enter(editor, "Go on?")
    editor.keys("<CR>")
    editor.wait_responses(2)
    answers = [
        json.loads(json.loads(result)["output"])["answers"]
        for result in world.received("tool_result")
    ]
    assert answers == [{"0": "1 fine name", "1": "No"}, {"0": "Yes"}]


@pytest.mark.parametrize("title", ["✦  Working…", "✋  Action Required"])
def test_a_title_that_a_resize_left_behind_does_not_hold_the_queue(world, editor, title):
    editor.ask("one")
    pane = editor.terminal()
    world.tmux("select-pane", "-t", pane, "-T", title)
    editor.ask("two")
    assert world.received() == ["one", "two"]


def test_code_is_not_rewritten_for_a_file_whose_name_holds_a_decorator(world, editor):
    code = (
        "```python\n@cache\ndef f(m, n):\n    return m@n  # bob@example.com\n\n"
        "@a\ndef g(): pass\n```"
    )
    editor.ask(code)
    (world.project / "cache_config.py").write_text("SIZE = 1\n")
    editor.ask(code)
    assert "@word" in editor.wait_kind("prompt.altered")
    editor.ask(f"see @cache_config.py and\n{code}")
    shielded = code.replace("@", "\\@")
    assert world.received() == [code, shielded, f"see @cache_config.py and\n{shielded}"]


def test_with_model_steering_a_prompt_joins_the_turn_and_outlasts_an_interrupt(world, start):
    for name, text in settings_file(experimental={"modelSteering": True}).items():
        (world.home / name).parent.mkdir(exist_ok=True)
        (world.home / name).write_text(text)
    editor = start()
    first = plan(world, "look", ("glob", {"pattern": "*"})) + " [[hold gate]]"
    editor.send(first)
    editor.until(world.received)
    editor.command("LlmSend! go left")
    editor.until(lambda: "Steering Hint: go left" in editor.agent_screen())
    steps.open_gate(world, "gate")
    editor.until(lambda: editor.events("Response")[1:])
    assert editor.pull() == "Reply to: go left"
    assert world.received("tool_result") == []  # the result came with the hint

    editor.send("slowly [[hold never]]")
    editor.until(lambda: len(world.received()) == 3)
    editor.command("LlmSend! go right")
    editor.until(lambda: "Steering Hint: go right" in editor.agent_screen())
    editor.command("Llm interrupt")
    editor.wait_responses(3)
    editor.wait_state("READY")
    assert world.received() == [first, "go left", "slowly [[hold never]]", "go right"]
    assert editor.queue() == []
    assert not editor.notices("unsent", "warned")
