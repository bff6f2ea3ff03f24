"""What is peculiar to Aider: its input modes, its confirms, a history file that copies share."""

import re
import shlex
import subprocess

import pytest

from lazy_llm.agents.aider.adapter import Aider
from tests.conformance import steps
from tests.conformance.profile import PROFILES
from tests.harness import dialog
from tests.harness.sandbox import reply

USUAL = ".aider.chat.history.md"


@pytest.fixture(params=[profile for profile in PROFILES if profile.name == "aider"], ids=["aider"])
def profile(request):
    return request.param


def by_hand(world, editor, backend, *arguments):
    label = editor.shell(backend)
    editor.agent_type(world.typed_command("aider", *arguments), label)
    editor.until(lambda: editor.agent_screen(label).rstrip().endswith("\n>"))
    return label


def converse(editor, label, text):
    """In its own pane, to the end of the turn."""
    before = editor.agent_screen(label).count("Tokens:")
    steps.type_prompt(editor, text, label)
    editor.until(
        lambda: (
            (shown := editor.agent_screen(label)).count("Tokens:") > before
            and shown.rstrip().endswith("\n>")
        )
    )


def use(editor, label):
    name = editor.until(
        lambda: next((a for a in editor.request("list") if a.get("terminal") == label), None)
    )["agent"]
    editor.command(f"Llm use {name}")
    editor.until(lambda: editor.status()["state"] == "READY" and editor.terminal() == label)


def test_a_reply_that_looks_like_the_history_format_is_exact(world, editor):
    assert editor.ask("[[say lookalike]]") == reply("lookalike")
    for text in ("{", "{tag", "#### a heading\n> a quote", "Reply to: #### a heading"):
        editor.ask(text)
        assert world.received()[-1].strip() == text
    assert editor.pull("5") == reply("lookalike")
    steps.command(editor, "/ask why")
    assert editor.wait_responses(6)[-1] == "Reply to: why"
    assert [path.name for path in world.project.glob(".aider.chat.*")] == [USUAL]


@pytest.mark.parametrize(
    "arguments",
    [("--multiline", "--vim"), ("--no-pretty", "--no-stream"), ("--no-fancy-input",)],
    ids="".join,
)
def test_every_input_mode_takes_a_prompt_whole(world, start, arguments):
    editor = start(*arguments, options={"split": {"size": 50}})
    texts = ["!touch x\n\n}\nlast", "[[say lookalike]]"]
    assert [editor.ask(text) for text in texts] == ["Reply to: !touch x", reply("lookalike")]
    steps.command(editor, "/multiline-mode")
    editor.ask("one\ntwo")
    assert [text.strip() for text in world.received()] == [*texts, "one\ntwo"]


@pytest.mark.parametrize("backend", ["tmux"])
@pytest.mark.parametrize("place", ["argument", "variable", "config", "dotenv"])
def test_a_history_file_of_the_users_choice_is_followed(world, start, place):
    files = {"config": (".aider.conf.yml", "chat-history-file: logs/mine.md  # tidy\n")}
    files["dotenv"] = (".env", 'export AIDER_CHAT_HISTORY_FILE="logs/mine.md"\n')
    if place in files:
        (world.project / files[place][0]).write_text(files[place][1])
    variable = {"variable": "logs/mine.md", "argument": "weaker.md", "dotenv": "weaker.md"}.get(
        place
    )
    arguments = ["--chat-history-file=logs/mine.md"] if place == "argument" else []
    editor = start(*arguments, env={"AIDER_CHAT_HISTORY_FILE": variable} if variable else {})
    assert editor.ask("hello") == "Reply to: hello"
    assert "Reply to: hello" in (world.project / "logs/mine.md").read_text()
    assert not (world.project / USUAL).exists()


@pytest.mark.parametrize("backend", ["tmux"])
def test_two_that_we_open_at_once_get_a_file_each(world, editor):
    editor.command("Llm open!")
    editor.command("Llm open!")
    editor.until(
        lambda: [agent["state"] for agent in editor.agents().values()] == ["READY", "READY"]
    )
    assert {path.name for path in world.project.glob(".aider.chat.*")} == {
        USUAL,
        ".aider.chat.history.2.md",
    }


def test_two_that_the_user_started_never_cross(world, start, backend):
    editor = start()
    first, second = by_hand(world, editor, backend), by_hand(world, editor, backend)
    converse(editor, first, "for the first")
    converse(editor, second, "for the second")
    use(editor, first)
    assert editor.pull() == "Reply to: for the first"
    steps.pull_error(editor, "2", "there is 1 response")
    use(editor, second)
    assert editor.pull() == "Reply to: for the second"

    editor.send("slow [[hold go]]")
    world.until(lambda: "slow [[hold go]]" in world.received())
    converse(editor, first, "meanwhile")
    steps.open_gate(world, "go")
    editor.wait_state("READY")
    assert (
        editor.pull("1:2")
        == "Reply to: slow [[hold go]]\n\n--- Response 2 ---\n\nReply to: for the second"
    )
    use(editor, first)
    assert (
        editor.pull("1:2") == "Reply to: meanwhile\n\n--- Response 2 ---\n\nReply to: for the first"
    )


def test_one_that_the_user_starts_beside_ours_does_not_cross(world, editor, backend):
    editor.ask("ours")
    theirs = by_hand(world, editor, backend)
    converse(editor, theirs, "theirs")
    assert editor.pull() == "Reply to: ours"
    converse(editor, theirs, "[[say markers]]")
    assert editor.ask("[[say markers]]") == reply("markers")
    assert editor.pull("2") == "Reply to: ours"
    steps.pull_error(editor, "3", "there are 2 responses")


def test_confirms_show_what_they_are_about(world, start):
    name = "a_folder_with_a_long_name/and_a_file_whose_name_wraps.txt"
    (world.project / name).parent.mkdir()
    (world.project / name).write_text("text\n")
    subprocess.run(["git", "add", "."], cwd=world.project, env=world.env, check=True)
    editor = start(options={"split": {"size": 50}})
    editor.send(f"read {name} [[run]]")
    assert "Add file to the chat?" in dialog.enter(editor, name)
    assert world.received() == []
    editor.keys("1<CR>")
    assert "Run shell command?" in dialog.enter(editor, "touch made-by-agent.txt")
    editor.keys("<CR>")
    editor.wait_state("READY")
    assert re.search(r"> Add file to the chat.*: y  \n", (world.project / USUAL).read_text())
    assert not (world.project / "made-by-agent.txt").exists()


@pytest.mark.parametrize("backend", ["tmux"])
def test_the_prompt_of_a_shell_command_is_not_its_own(world, editor):
    editor.ask("first")
    steps.command(editor, "/run read -p '> ' line")
    editor.send("second")
    editor.wait_kind("held.working", naming="shell command")
    editor.agent_type("\r")
    dialog.enter(editor, "command output")
    assert world.received() == ["first"]
    editor.keys("<CR>")
    assert editor.wait_responses(2)[-1] == "Reply to: second"


@pytest.mark.parametrize("backend", ["tmux"])
def test_a_start_up_confirm_holds_the_queue_and_an_edit_shows_its_change(world, start):
    editor = start("--gitignore", options={"split": {"size": 50}})
    editor.send("[[say aider-edit]]")
    dialog.enter(editor, "Add .aider* to .gitignore (recommended)?")
    editor.keys("<CR>")
    shown = dialog.enter(editor, "Create new file?")
    assert all(words in shown for words in ("fresh.txt", "the new line"))
    editor.keys("1<CR>")
    assert editor.wait_responses(1) == [reply("aider-edit")]
    assert (world.project / "fresh.txt").read_text() == "the new line\n"
    assert not (world.project / ".gitignore").exists()


@pytest.mark.parametrize("backend", ["tmux"])
def test_its_commands_are_those_that_it_lists(world, editor):
    steps.command(editor, "/help")
    history = world.project / USUAL
    world.until(lambda: "/help <question>" in history.read_text())
    listed = re.findall(r"^> (/[\w-]+) ", history.read_text(), re.MULTILINE)
    assert [command.name for command in Aider.commands(world.project, world.env)] == listed


@pytest.mark.parametrize("backend", ["tmux"])
@pytest.mark.parametrize("editing", ["--vim", "--no-fancy-input"])
def test_without_a_history_sends_are_confirmed_and_a_pull_says_why(world, start, editing):
    editor = start("--chat-history-file", "/dev/null", editing)
    texts = ["one", "two\nlines", "three"]
    for text in texts:
        editor.send(text)
    world.until(lambda: len(world.received()) == len(texts))
    editor.until(lambda: editor.queue() == [])
    assert [text.strip() for text in world.received()] == texts
    refusal = steps.pull_error(
        editor, "1", "its chat-history-file is /dev/null", "error.Unrecorded"
    )
    assert editor.notices("unsent", "error") == [refusal]


@pytest.mark.parametrize("backend", ["tmux"])
def test_two_behind_a_shell_function_get_a_file_each(world, start):
    (world.home / ".bashrc").write_text(f"mine() {{ {shlex.join(world.command('aider'))}; }}\n")
    editor = start(options={"agents": {"aider": {"cmd": ["bash", "-ic", "mine"]}}})
    assert editor.ask("first") == "Reply to: first"
    editor.command("Llm open!")
    editor.until(
        lambda: [agent["state"] for agent in editor.agents().values()] == ["READY", "READY"]
    )
    editor.send("second")
    second = world.project / ".aider.chat.history.2.md"
    world.until(lambda: "Reply to: second" in second.read_text())
    editor.wait_state("READY")
    assert editor.pull() == "Reply to: second"
    steps.pull_error(editor, "2", "there is 1 response")
    assert "second" not in (world.project / USUAL).read_text().partition("####")[2]


@pytest.mark.parametrize("backend", ["tmux"])
def test_keys_of_the_users_choice_and_a_confirm_in_normal_mode(world, start):
    keys = {"submit": "<C-j>", "interrupt": "<C-c>"}
    editor = start(
        options={"agents": {"aider": {"cmd": world.command("aider", "--vim"), "keys": keys}}}
    )
    editor.send("[[run]]")
    dialog.enter(editor, "touch made-by-agent.txt")
    editor.agent_type("\x1b0")
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)


def test_a_change_of_mode_waits_for_the_turn_and_keeps_the_users_edit_format(world, start):
    editor = start("--vim", "--multiline", "--edit-format", "diff-fenced")
    editor.send("first [[hold gate]]")
    world.until(world.received)
    editor.command("Llm mode ask")
    editor.wait_kind("postponed")
    steps.open_gate(world, "gate")
    editor.wait_kind("mode.set", "ask")
    for mode in ("architect", "code"):
        editor.command(f"Llm mode {mode}")
        editor.wait_kind("mode.set", mode)
    assert editor.agent_screen().rstrip().endswith("diff-fenced multi>")
    assert (editor.status()["mode"], editor.status()["model"]) == ("code", "openai/main")
    assert world.received() == ["first [[hold gate]]"]
